"""The `replay` command."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from gnusmail.cli.options import Json, fraction, output_file
from gnusmail.cli.output import print_json, print_table, progress, say, warn
from gnusmail.cli.replay_results import report_left_out, write_predictions
from gnusmail.cli.report import checked_page
from gnusmail.core.errors import UsageError

if TYPE_CHECKING:
    from gnusmail.engine.model.prequential import Delay
    from gnusmail.replay.results import ReplayResult
    from gnusmail.replay.run import ReplayPlan

_COUNTS = {"messages": "Messages", "folders": "Folders"}
_SHARES = {
    "top1": "Top 1",
    "top3": "Top 3",
    "macro_f1": "Macro F1",
    "calibration_error": "Calibration error",
    "precision": "Precision",
    "coverage": "Coverage",
    "unfiled_moved": "Unfiled moved",
}


def replay(
    paths: list[Path],
    /,
    *,
    learner: tuple[str, ...] = ("default",),
    selector: str | None = None,
    delay: str | None = None,
    min_folder_size: int = 3,
    with_unfiled: bool = False,
    auto: float | None = None,
    user: Literal["diligent", "relaxed", "hands-off", "absent"] | None = None,
    keep_one_folder: bool = False,
    multi_label: bool = False,
    method: tuple[str, ...] = (),
    predictions: Path | None = None,
    report: Path | None = None,
    as_json: Json = False,
) -> None:
    """Measure how well filed mail could have been predicted. It only reads.

    Parameters
    ----------
    paths
        Each is one person's mail: a Maildir, a tree of mbox files, or an Enron-style tree.
    learner
        The learner to measure. Repeat the flag to compare several.
    selector
        Add features mined from earlier mail: substrings, phrases or phrases-mi.
    delay
        When labels arrive: 0 (at once, the default), after each N messages, or day (at midnight UTC).
    min_folder_size
        Leave out folders with fewer messages.
    with_unfiled
        Also replay mail that was never filed.
    auto
        Try automatic filing at this precision, such as 0.95. Implies --with-unfiled --delay day.
    user
        With --auto, the simulated user's habit. The default is diligent. The others begin halfway.
    keep_one_folder
        With --auto, take the newest 2,400 filed messages, keep one folder's in the inbox, and begin halfway.
    multi_label
        Predict the set of folders that hold a copy of each message.
    method
        How: stack (the default), binary-relevance, label-powerset, rakel, clr, ppt or eppt. Repeatable.
    predictions
        Write a JSON line for each message to this file.
    report
        Write charts and tables to this HTML file.
    """
    from gnusmail.lab.mined_features import mined_features
    from gnusmail.replay.run import ReplayPlan
    from gnusmail.storage.home import Home
    from gnusmail.storage.settings import load_settings

    if min_folder_size < 1:
        raise UsageError(f"--min-folder-size cannot be {min_folder_size}.", "Give 1 or more.")
    if (user or keep_one_folder) and auto is None:
        raise UsageError("--user and --keep-one-folder are about automatic filing.", "Add --auto 0.95.")
    predictions = predictions and output_file(predictions, "predictions")
    plan = ReplayPlan(
        learners=tuple(dict.fromkeys(learner)),
        delay=_delay(delay or ("day" if auto else "0")),
        min_folder_size=min_folder_size,
        with_unfiled=with_unfiled or auto is not None,
        precision=None if auto is None else fraction(auto, "--auto", below_one=True),
        habit=user or "diligent",
        keeps_one_folder=keep_one_folder,
        disabled_filters=tuple(load_settings(Home.find()).disabled_filters),
        added_features=mined_features(selector) if selector else None,
    )
    if multi_label or method:
        from gnusmail.cli.multi_label import replay_multi_label

        if plan.delay or plan.with_unfiled or selector or report:
            raise UsageError(
                "--multi-label replays filed mail with its labels at once, and draws no report.",
                "Leave out --delay, --with-unfiled, --auto, --selector and --report.",
            )
        replay_multi_label(paths, plan, method, predictions, as_json)
        return
    results = _run(paths, plan, predictions, checked_page(report) if report else None)
    _print_results(results, plan, as_json)


def _print_results(results: list["ReplayResult"], plan: "ReplayPlan", as_json: bool) -> None:
    from gnusmail.lab.comparison import compare
    from gnusmail.replay.results import grid_of, summary

    grid = grid_of(results)
    summaries = [summary(column, plan.precision is not None) for column in zip(*grid, strict=True)]
    comparison = compare(grid) if len(summaries) > 1 else None
    if as_json:
        print_json(
            summaries[0] | ({"learners": summaries, "comparison": asdict(comparison)} if comparison else {})
        )
        return
    for figures in summaries:
        _print_summary(figures)
        if comparison:
            say()
    if comparison:
        headings, rows = comparison.table()
        print_table(headings, rows, right=range(1, len(headings)))
        for line in comparison.conclusion():
            say(line)


def _delay(text: str) -> "Delay":
    if text.lower() == "day":
        return "day"
    if not text.isdecimal() or len(text) > 9:
        raise UsageError(f'--delay cannot be "{text}".', "Give 0, a number of messages, or day.")
    return int(text)


def _run(
    paths: list[Path], plan: "ReplayPlan", predictions: Path | None, report: Path | None
) -> list["ReplayResult"]:
    from gnusmail.lab.report_cards import comparison_cards
    from gnusmail.mail.archives import find_archives
    from gnusmail.replay.report.sources import replay_report
    from gnusmail.replay.results import grid_of
    from gnusmail.replay.run import replay_all
    from gnusmail.storage.home import replace_text

    archives = find_archives(paths)
    with progress("Replaying") as advance:
        results = list(replay_all(archives, plan, advance))
    report_left_out((one.name for one in archives), {one.mailbox for one in results}, plan.min_folder_size)
    if predictions:
        write_predictions(predictions, (line for result in results for line in result.predictions()))
    if report:
        with progress("Finding keywords") as advance:
            comparison = comparison_cards(grid_of(results))
            replace_text(report, replay_report(archives, plan, results, comparison, advance))
        warn(f"Wrote {report}")
    return results


def _print_summary(figures: dict[str, Any]) -> None:
    mailboxes, mean = figures["mailboxes"], figures["mean"]
    shares = [key for key in _SHARES if key in mean]
    rows = [
        [
            mailbox["name"],
            *(f"{mailbox[key]:,}" for key in _COUNTS),
            *(_share(mailbox[key]) for key in shares),
        ]
        for mailbox in mailboxes
    ]
    if len(mailboxes) > 1:
        rows.append(["Overall", *("" for _ in _COUNTS), *(_share(mean[key]) for key in shares)])
    headings = ["Mailbox", *_COUNTS.values(), *(_SHARES[key] for key in shares)]
    say(f"Learner: {figures['learner']}")
    print_table(headings, rows, right=range(1, len(headings)))


def _share(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
