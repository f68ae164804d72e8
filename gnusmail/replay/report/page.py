"""Assembles the report's HTML page from its cards."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from statistics import fmean
from typing import NamedTuple

from gnusmail.core.markup import Content, Markup, tag
from gnusmail.replay.measures import macro_f1
from gnusmail.replay.report import curves, folders
from gnusmail.replay.report.folders import Keywords
from gnusmail.replay.report.markup import card, share, table
from gnusmail.replay.results import Grid, ReplayResult

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


class ComparisonCards(NamedTuple):
    """The cards that set several learners against each other."""

    overview: Markup
    mailboxes: Sequence[Markup]


def render(
    title: str,
    method: str,
    grid: Grid,
    keywords: Sequence[Keywords],
    comparison: ComparisonCards | None = None,
    opening: Content = "",
) -> str:
    """`method` says how the results came about, and `keywords` has an entry for each mailbox."""
    head = (
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("title", f"{title} · gnusmail"),
        tag("style", Markup(files(__package__).joinpath("report.css").read_text(encoding="utf-8"))),
    )
    brand = tag("p", "gnusmail", class_="brand")
    header = tag("header", brand, opening, tag("h1", title), tag("p", method, class_="note"))
    links = (tag("a", results[0].mailbox, href=f"#{_anchor(place)}") for place, results in enumerate(grid))
    navigation = tag("nav", tag("a", "Overview", href="#"), links) if len(grid) > 1 else ""
    mailboxes = (
        _mailbox(
            results,
            words,
            comparison.mailboxes[place] if comparison else "",
            _anchor(place),
            titled=len(grid) > 1,
        )
        for place, (results, words) in enumerate(zip(grid, keywords, strict=True))
    )
    overview = _mailboxes_card(grid) if len(grid) > 1 else "", comparison.overview if comparison else ""
    body = tag("body", navigation, tag("main", header, tag("div", overview, class_="cards"), mailboxes))
    return f"<!doctype html>\n{tag('html', tag('head', head), body, lang='en')}\n"


def _mailboxes_card(grid: Grid) -> Markup:
    accuracies = [[result.accuracy() for result in results] for results in grid]

    def bars(row: Sequence[float]) -> Iterator[Markup]:
        for series, accuracy in enumerate(row):
            is_best = len(row) > 1 and accuracy == max(row)
            yield tag("b" if is_best else "span", share(accuracy, series))

    rows: list[list[Content]] = [
        [
            tag("a", first.mailbox, href=f"#{_anchor(place)}"),
            f"{len(first.filed):,}",
            f"{len(first.folders):,}",
            *bars(row),
        ]
        for place, ((first, *_), row) in enumerate(zip(grid, accuracies, strict=True))
    ]
    rows.append(
        [tag("b", "Mean"), "", "", *bars([fmean(column) for column in zip(*accuracies, strict=True)])]
    )
    headings = ["Mailbox", "Messages", "Folders", *(result.learner for result in grid[0])]
    return card(
        "Across mailboxes", "How often the first suggestion was right.", table(headings, rows), wide=True
    )


def _mailbox(
    results: Sequence[ReplayResult], keywords: Keywords, comparison: Content, anchor: str, titled: bool
) -> Markup:
    cards = (
        _figures_card(results) if len(results) > 1 else _tiles(results[0]),
        curves.accuracy_card(results, anchor),
        comparison,
        curves.calibration_card(results),
        curves.coverage_card(results),
        folders.folders_card(results, keywords),
        folders.confusions_card(results),
        folders.matrix_card(results),
        folders.clouds_card(results[0], keywords),
    )
    heading = tag("h2", results[0].mailbox) if titled else ""
    return tag("article", heading, tag("div", cards, class_="cards"), id=anchor)


def _figures(result: ReplayResult) -> dict[str, float]:
    return {
        "Right first time": result.accuracy(1),
        "In the first three": result.accuracy(3),
        "Macro F1": macro_f1(result.filed),
        "Calibration error": result.calibration_error(),
    }


def _tiles(result: ReplayResult) -> Markup:
    shown = {name: f"{figure:.1%}" for name, figure in _figures(result).items()}
    shown |= {"Filed messages": f"{len(result.filed):,}", "Folders": f"{_folder_count(result):,}"}
    tiles = (tag("div", tag("dt", name), tag("dd", figure), class_="card") for name, figure in shown.items())
    return tag("dl", tiles, class_="tiles wide")


def _figures_card(results: Sequence[ReplayResult]) -> Markup:
    figures = [_figures(result) for result in results]
    rows = [
        [
            result.learner,
            *(share(figure, series) for figure in figures[series].values()),
            str(len(result.drifts)),
        ]
        for series, result in enumerate(results)
    ]
    note = f"Filed messages: {len(results[0].filed):,}. Folders: {_folder_count(results[0]):,}."
    return card("In figures", note, table(["Learner", *figures[0], "Drifts"], rows), wide=True)


def _folder_count(result: ReplayResult) -> int:
    return len({outcome.label for outcome in result.filed})


def _anchor(place: int) -> str:
    return f"mailbox-{place + 1}"
