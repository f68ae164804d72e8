"""The `gnusmail` command."""

import io
import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Group, Parameter, UnusedCliTokensError

from gnusmail.cli.options import check_argument
from gnusmail.cli.output import print_error
from gnusmail.core.errors import GnusmailError, UsageError
from gnusmail.core.interpreter import tune_interpreter
from gnusmail.storage.errors import to_user_error

# Each is "module:name" under gnusmail.cli, and is imported only when it is run or listed.
COMMANDS = {
    "Getting started": {
        "setup": "setup:setup",
        "demo": "demo:demo",
        "account": "account:app",
        "folders": "folders:app",
        "completion": "completion:completion",
    },
    "Filing": {
        "tidy": "tidy:app",
        "suggestions": "suggestions:suggestions",
        "review": "review:review",
        "accept": "filing:accept",
        "dismiss": "filing:dismiss",
        "explain": "explain:explain",
        "history": "history:history",
        "digest": "digest:digest",
        "undo": "history:undo",
        "auto": "auto:app",
        "rules": "rules:app",
        "classify": "suggestions:classify",
    },
    "The service": {
        "run": "run:run",
        "status": "status:status",
        "pause": "run:pause",
        "resume": "run:resume",
        "service": "service:app",
        "tray": "tray:tray",
        "thunderbird": "thunderbird:app",
        "doctor": "doctor:doctor",
    },
    "Reading a mailbox": {
        "search": "search:search",
        "keywords": "keywords:keywords",
        "phrases": "phrases:phrases",
        "propose": "propose:propose",
    },
    "The lab": {
        "replay": "replay:replay",
        "report": "report:report",
        "learners": "learners:learners",
        "filters": "filters:filters",
    },
}


def build_app(wanted: str | None = None) -> App:
    """Given the command that is `wanted`, it has only that one, which starts sooner."""
    app = App(
        name="gnusmail",
        help="Learns how you file your email, then does it for you. Start with: gnusmail setup",
        help_format="plaintext",
        version=_version,
        default_parameter=Parameter(negative=(), validator=check_argument),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    is_known = any(wanted in commands for commands in COMMANDS.values())
    for title, commands in COMMANDS.items():
        group = Group.create_ordered(title)
        for place, (name, target) in enumerate(commands.items()):
            if name == wanted or not is_known:
                app.command(f"gnusmail.cli.{target}", name=name)
                app[name].group, app[name].sort_key = group, place
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    tune_interpreter()
    _set_encodings()
    try:
        arguments = sys.argv[1:] if arguments is None else arguments
        status = build_app(*arguments[:1])(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except CycloptsError as error:
        command = " ".join(("gnusmail", *(error.command_chain or ())))
        cause = " ".join(str(error).split())
        if isinstance(error, UnusedCliTokensError):
            cause = f'"{command}" does not take: {" ".join(error.unused_tokens or ())}'
        return _fail(UsageError(cause, f"See: {command} --help"))
    except GnusmailError as error:
        return _fail(error)
    except BrokenPipeError:
        # The reader has what it wanted. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if os.environ.get("GNUSMAIL_DEBUG"):
            raise
        return _fail(to_user_error(error))
    return status if isinstance(status, int) else 0


def _set_encodings() -> None:
    """Windows gives pipes and files its ANSI code page, which lacks most of the world's letters."""
    if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING"):
        # PowerShell may start what it pipes with a byte-order mark.
        for stream, encoding in ((sys.stdin, "utf-8-sig"), (sys.stdout, "utf-8"), (sys.stderr, "utf-8")):
            if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
                stream.reconfigure(encoding=encoding, errors=stream.errors)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


def _fail(error: GnusmailError) -> int:
    print_error(error)
    return 2 if isinstance(error, UsageError) else 1


def _version() -> str:
    from importlib.metadata import version

    return version("gnusmail")
