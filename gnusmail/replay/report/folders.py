"""The report's cards about the folders of one mailbox: scores, confusions and word clouds."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from gnusmail.core.learner import Label
from gnusmail.core.markup import Content, Markup, tag
from gnusmail.replay.cloud import Weighted, word_clouds
from gnusmail.replay.measures import confusions, folder_scores
from gnusmail.replay.report.markup import card, share, table
from gnusmail.replay.results import ReplayResult

Keywords: TypeAlias = Mapping[str, Weighted]  # by the folder's name

WORDS_IN_CLOUD = 30
_WORDS_IN_TABLE = 3
_CLOUDS = 12
_CONFUSIONS = 12
_MATRIX_SIZE = 14


def folders_card(results: Sequence[ReplayResult], keywords: Keywords) -> Markup:
    first, *others = (folder_scores(result.filed) for result in results)
    rows: list[list[Content]] = []
    for label, score in first.items():
        name = results[0].folders[label]
        words = ", ".join(word for word, _ in keywords.get(name, ())[:_WORDS_IN_TABLE])
        figures = [f"{score.messages:,}", share(score.recall, 0), share(score.precision), share(score.f1)]
        rivals = [share(other[label].f1, series) for series, other in enumerate(others, 1)]
        rows.append([[name, tag("small", words)], *figures, *rivals])
    headings = [
        "Folder",
        "Messages",
        "Recall",
        "Precision",
        "F1",
        *(f"F1 of {r.learner}" for r in results[1:]),
    ]
    note = (
        "Recall is how much of a folder's mail was recognised; precision, how often suggesting it was right."
    )
    return card(_titled("Each folder", results), note, table(headings, rows), wide=True)


def confusions_card(results: Sequence[ReplayResult]) -> Markup:
    names, scores = results[0].folders, folder_scores(results[0].filed)
    rows = [
        [names[label], names[other], f"{count:,}", share(count / scores[label].messages)]
        for (label, other), count in confusions(results[0].filed).most_common(_CONFUSIONS)
    ]
    listed = table(["Filed in", "Suggested", "Messages", "Of folder"], rows, text_columns=(0, 1))
    note = "The commonest mistakes." if rows else "No folder was mistaken for another."
    return card(_titled("What is confused with what", results), note, listed if rows else "")


def matrix_card(results: Sequence[ReplayResult]) -> Markup:
    names, scores = results[0].folders, folder_scores(results[0].filed)
    counts = confusions(results[0].filed)
    counts.update({(label, label): score.right for label, score in scores.items()})
    shown = list(scores)[:_MATRIX_SIZE]

    def cell(label: Label, other: Label) -> Markup:
        count = counts[label, other]
        strength = (count / scores[label].messages) ** 0.5
        tip = f"{count:,} of {names[label]} had the suggestion {names[other]}"
        return tag(
            "td", title=tip, class_="right" if label == other else "wrong", style=f"--share:{strength:.0%}"
        )

    head = tag(
        "tr", tag("td"), (tag("th", str(place), title=names[label]) for place, label in enumerate(shown, 1))
    )
    rows = (
        tag(
            "tr",
            tag("th", f"{place}. {names[label]}", title=names[label], scope="row"),
            (cell(label, other) for other in shown),
        )
        for place, label in enumerate(shown, 1)
    )
    note = "A row is a folder's mail, and a column is what was suggested for it."
    if len(shown) < len(scores):
        note += f" These are the {len(shown)} largest."
    return card(_titled("Confusion matrix", results), note, tag("table", head, rows, class_="matrix"))


def clouds_card(result: ReplayResult, keywords: Keywords) -> Markup:
    by_size = (result.folders[label] for label in folder_scores(result.filed))
    names = [name for name in by_size if keywords.get(name)][:_CLOUDS]
    if not names:
        return Markup()
    clouds = (Markup(word_clouds({name: keywords[name][:WORDS_IN_CLOUD]})) for name in names)
    return card(
        "Word clouds", "What the largest folders are about.", tag("div", clouds, class_="clouds"), wide=True
    )


def _titled(title: str, results: Sequence[ReplayResult]) -> str:
    return f"{title}, by {results[0].learner}" if len(results) > 1 else title
