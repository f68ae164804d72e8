"""Printing. Whatever passes through here is shown as text, never obeyed by the terminal."""

import inspect
import json
import os
import shutil
import sys
import textwrap
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from gnusmail.core.errors import GnusmailError
from gnusmail.core.plain import plain

_GAP = "  "
_NARROWEST = 6
_WIDEST = 100
_MOST_PADDED = 45  # in a pipe, if the rows would otherwise be wider than _WIDEST


class Advance(Protocol):
    """Updates a progress bar."""

    def __call__(self, done: int, total: int | None = None, description: str | None = None) -> None: ...


def print_json(document: object) -> None:
    print(json.dumps(document))


def say(text: str = "", *, lead: str = "", bold: bool = False) -> None:
    """On a terminal, breaks lines between words and hangs them after `lead`. Paths stay whole."""
    lines = [lead + text]
    if sys.stdout.isatty():
        width = min(shutil.get_terminal_size().columns, _WIDEST)
        wrapper = textwrap.TextWrapper(
            width, lead, " " * len(lead), break_long_words=False, break_on_hyphens=False
        )
        lines = wrapper.wrap(plain(text)) or lines
    for line in lines:
        _print_line(line, bold=bold)


def _print_line(text: str, *, bold: bool) -> None:
    styled = (
        bold and sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )
    print(f"\x1b[1m{plain(text)}\x1b[0m" if styled else plain(text))


def warn(text: str) -> None:
    print(plain(text), file=sys.stderr)


def print_error(error: GnusmailError) -> None:
    warn(error.cause)
    warn(error.remedy)


def summary_line(documented: object) -> str:
    """The first line of its docstring."""
    return (inspect.getdoc(documented) or "").partition("\n")[0]


def abridged_list(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], right: Collection[int] = ()
) -> None:
    """Aligns the columns numbered in `right` to the right. On a terminal, the widest give way to fit.

    In a pipe nothing is cut, and a very long cell runs over rather than widen every row.
    rich's tables take seconds for a backlog of thousands.
    """
    from rich.cells import cell_len, set_cell_size

    def width(cell: str) -> int:
        return len(cell) if cell.isascii() else cell_len(cell)

    lines = [[plain(str(cell)) for cell in row] for row in (headings, *rows)]
    widths = [max(map(width, column)) for column in zip(*lines, strict=True)]
    if is_terminal := sys.stdout.isatty():
        widths = _shrunk(widths, shutil.get_terminal_size().columns - len(_GAP) * (len(widths) - 1))
    elif sum(widths) > _WIDEST:
        widths = [min(each, _MOST_PADDED) for each in widths]

    def fit(cell: str, column: int) -> str:
        spare = widths[column] - width(cell)
        if spare < 0 and is_terminal:
            return set_cell_size(cell, widths[column] - 1) + "…"
        return " " * spare + cell if column in right else cell + " " * spare

    for number, line in enumerate(lines):
        _print_line(
            _GAP.join(fit(cell, column) for column, cell in enumerate(line)).rstrip(), bold=number == 0
        )


def _shrunk(widths: list[int], room: int) -> list[int]:
    limit = min(max(widths), room)
    while limit > _NARROWEST and sum(min(width, limit) for width in widths) > room:
        limit -= 1
    return [min(width, limit) for width in widths]


@contextmanager
def progress(description: str) -> Iterator[Advance]:
    """Gives `advance(done, total)`, which draws a bar on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total=None, description=None: None
        return
    with progress_bars() as show:
        shown = description

        def advance(done: int, total: int | None = None, description: str | None = None) -> None:
            nonlocal shown
            shown = description or shown
            show("", (shown, done, total))

        advance(0)
        yield advance


@contextmanager
def progress_bars() -> Iterator[Callable[[str, tuple[str, int, int | None] | None], None]]:
    """Gives `show(key, (description, done, total))`: one bar a key, until it is shown None."""
    if not sys.stderr.isatty():
        yield lambda key, state: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    bars = Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
    )
    tasks: dict[str, TaskID] = {}

    def show(key: str, state: tuple[str, int, int | None] | None) -> None:
        if state:
            description, done, total = state
            if key not in tasks:
                tasks[key] = bars.add_task("", total=None)
            bars.update(tasks[key], description=plain(description), completed=done, total=total)
            bars.start()
        elif key in tasks:
            bars.remove_task(tasks.pop(key))
            if not tasks:
                bars.stop()  # a live display keeps redrawing, which an idle service must not

    try:
        yield show
    finally:
        bars.stop()
