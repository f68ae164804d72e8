"""The `learners` command."""

from importlib.metadata import EntryPoint

from gnusmail.cli.options import Json
from gnusmail.cli.output import print_json, print_table, say, summary_line
from gnusmail.core.errors import GnusmailError


def learners(*, as_json: Json = False) -> None:
    """List the learners that replay can measure. An account can use any that can save itself."""
    from gnusmail.engine.model.learners import installed_learners, installed_wrappers

    installed = sorted(installed_learners().values(), key=lambda entry: (entry.name != "default", entry.name))
    plain = {entry.name: _describe(entry) for entry in installed}
    wrappers = {f"{name}:LEARNER": _describe(entry) for name, entry in installed_wrappers().items()}
    if as_json:
        listed = (plain | wrappers).items()
        print_json([{"name": name, "description": text, "wraps": name in wrappers} for name, text in listed])
        return
    print_table(("Learner", "What it is"), plain.items())
    say()
    print_table(("Around any learner", "What it adds"), wrappers.items())
    say()
    say("To compare two: gnusmail replay PATH --learner default --learner ddm:oza-bag:nnge")
    say('To file with one that can save itself, put learner = "abc-dynf" in the account\'s table.')
    say("What comes from river needs the lab extra.")


def _describe(entry: EntryPoint) -> str:
    from gnusmail.engine.model.learners import load_learner

    try:
        return summary_line(load_learner(entry))
    except GnusmailError as error:
        return error.cause
