"""`replay --multi-label`."""

from itertools import chain, product
from pathlib import Path
from typing import Any

from gnusmail.cli.output import print_json, print_table, progress, say
from gnusmail.cli.replay_results import report_left_out, write_predictions
from gnusmail.core.errors import UsageError, did_you_mean
from gnusmail.lab.multi_label.run import METHODS, SetResult, replay_sets, summary
from gnusmail.lab.multi_label.stream import load_labelled
from gnusmail.mail.archives import find_archives
from gnusmail.replay.run import ReplayPlan

_MEASURES = {
    "accuracy": "Accuracy",
    "hamming_loss": "Hamming loss",
    "precision": "Precision",
    "recall": "Recall",
    "micro_f1": "Micro F1",
    "macro_f1": "Macro F1",
}


def replay_multi_label(
    paths: list[Path], plan: ReplayPlan, methods: tuple[str, ...], predictions: Path | None, as_json: bool
) -> None:
    for method in methods:
        if method not in METHODS:
            raise UsageError(f'There is no method called "{method}".', did_you_mean(method, METHODS))
    runs = _run(paths, plan, methods or ("stack",))
    if predictions:
        results = chain.from_iterable(runs)
        write_predictions(predictions, (line for result in results for line in result.predictions()))
    summaries = [summary(results) for results in runs]
    if as_json:
        print_json(summaries[0] | ({"methods": summaries} if len(summaries) > 1 else {}))
        return
    for place, figures in enumerate(summaries):
        if place:
            say()
        _print_summary(figures)


def _run(paths: list[Path], plan: ReplayPlan, methods: tuple[str, ...]) -> list[list[SetResult]]:
    """For each method around each learner, a result for each mailbox."""
    runs: dict[tuple[str, str], list[SetResult]] = {pair: [] for pair in product(methods, plan.learners)}
    archives = find_archives(paths)
    with progress("Replaying") as advance:
        for archive in archives:
            if messages := load_labelled(archive, plan.min_folder_size):
                for (method, learner), results in runs.items():
                    advance(0, len(messages), f"{archive.name}: {method}")
                    results.append(
                        replay_sets(archive.name, messages, method, learner, plan.disabled_filters, advance)
                    )
    replayed = {result.mailbox for result in chain.from_iterable(runs.values())}
    report_left_out((archive.name for archive in archives), replayed, plan.min_folder_size)
    return list(runs.values())


def _print_summary(figures: dict[str, Any]) -> None:
    rows = [
        [mailbox["name"], f"{mailbox['messages']:,}", mailbox["labels"], *_shown(mailbox)]
        for mailbox in figures["mailboxes"]
    ]
    if len(rows) > 1:
        rows.append(["Overall", "", "", *_shown(figures["mean"])])
    headings = ["Mailbox", "Messages", "Labels", *_MEASURES.values()]
    say(f"Method: {figures['method']}. Learner: {figures['learner']}")
    print_table(headings, rows, right=range(1, len(headings)))


def _shown(measures: dict[str, float]) -> list[str]:
    return [f"{measures[key]:.3f}" for key in _MEASURES]
