"""Prompts for commands that ask questions at a terminal."""

import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from gnusmail.cli.output import say
from gnusmail.core.errors import GnusmailError
from gnusmail.core.plain import plain

T = TypeVar("T")


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def need_terminal(command: str, instead: str) -> None:
    if not has_terminal():
        raise GnusmailError(f"gnusmail {command} asks questions, so it needs a terminal.", instead)


@contextmanager
def interrupt_on_termination() -> Iterator[None]:
    """Takes being terminated, or the terminal being closed, for Ctrl-C."""
    endings = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]
    earlier = {number: signal.signal(number, signal.default_int_handler) for number in endings}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def heading(text: str) -> None:
    say()
    say(text, bold=True)


def ask(question: str, default: str | None = None) -> str:
    """Without a default, asks until there is an answer. Ctrl-D leaves as Ctrl-C does."""
    while True:
        try:
            answer = input(plain(f"{question} [{default}]: " if default else f"{question}: ")).strip()
        except EOFError:
            raise KeyboardInterrupt from None
        if answer or default is not None:
            return answer or default or ""


def agrees(question: str, *, default: bool) -> bool:
    """Takes a slip of the finger for neither yes nor no."""
    answers = {"": default, "y": True, "yes": True, "n": False, "no": False}
    while (answer := ask(f"{question} [{'Y/n' if default else 'y/N'}]", "").lower()) not in answers:
        say("Type y or n.")
    return answers[answer]


def choose(question: str, options: Mapping[str, T]) -> T:
    """Enter takes the first."""
    numbered = {str(number): option for number, option in enumerate(options, 1)}
    for number, option in numbered.items():
        say(option, lead=f"  {number}  ")
    while (answer := ask(question, "1")) not in numbered:
        say(f"Type a number from 1 to {len(numbered)}.")
    return options[numbered[answer]]
