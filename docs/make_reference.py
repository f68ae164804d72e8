"""Writes reference.md from the commands and settings themselves. Run it with `make reference`."""

import json
from dataclasses import MISSING, fields
from pathlib import Path

from gnusmail.cli.app import COMMANDS, build_app
from gnusmail.core.account import Account
from gnusmail.core.rule import Rule
from gnusmail.storage.settings import DigestSettings, Notifications, UserSettings

PAGE = Path(__file__).with_name("reference.md")

OPENING = """# Commands and settings

This page is generated from the code by `make reference`.

- A command exits with 0 when done, 1 when it could not, and 2 on wrong usage. An error goes to standard
  error, as its cause and its remedy. `GNUSMAIL_DEBUG=1` shows the traceback of an unexpected one.
- `--json` prints one JSON document and nothing else. Progress is drawn only on a terminal.
- Every command works whether or not the service is running, except a second `run`.
- A folder is named as your mail program shows it, with `/` between levels.
- `GNUSMAIL_HOME=DIR` puts settings, state and logs under one folder, instead of the system's usual ones.
"""

SETTINGS = """## Settings

Settings are in `config.toml`: in `~/.config/gnusmail` on Linux, `~/Library/Application Support/gnusmail` on
macOS and `%LOCALAPPDATA%\\gnusmail` on Windows. The running service notices changes by itself.
"""

ACCOUNTS = """### `[accounts.NAME]`

The keys are {keys}. `gnusmail folders` writes `exclude` and `include`, which are lists of folders.
`learner` names [another learner](lab/replay.md#filing-with-another-learner) than the default.
`gnusmail account add` writes the others from the flags of the same names.
"""


def command_section(words, command):
    subcommands = [name for name in command if not name.startswith("-")]
    if command.default_command:
        arguments = [each for each in command.assemble_argument_collection(parse_docstring=True) if each.show]
        usage = [placeholder(each) for each in arguments if is_positional(each)]
        yield f"### `{' '.join(['gnusmail', *words, *usage])}`\n"
        yield " ".join(command.help.partition("Parameters\n")[0].split()) + "\n"
        if arguments:
            yield "| | |\n|---|---|"
            yield from (f"| `{placeholder(each)}` | {description(each)} |" for each in arguments)
            yield ""
    for name in subcommands:
        yield from command_section([*words, name], command[name])


def is_positional(argument):
    return argument.field_info.kind.name in ("POSITIONAL_ONLY", "VAR_POSITIONAL")


def placeholder(argument):
    if is_positional(argument):
        return argument.field_info.name.upper() + ("…" if argument.is_var_positional() else "")
    choices = argument.get_choices()
    value = "" if argument.is_flag() else " " + ("\\|".join(choices) if choices else "…")
    return argument.name + value


def description(argument):
    text = " ".join((argument.parameter.help or "").split()).replace("|", "\\|")
    default = argument.field_info.default
    is_telling = isinstance(default, int | float | str) and not isinstance(default, bool)
    return f"{text} Default: `{default}`." if is_telling else text


def settings_section(title, kind):
    yield f"### {title}\n\n| key | default | |\n|---|---|---|"
    for field in fields(kind):
        if "help" in field.metadata:
            default = "" if field.default in (None, MISSING, ()) else f"`{json.dumps(field.default)}`"
            yield f"| `{field.name}` | {default} | {field.metadata['help']} |"
    yield ""


def reference():
    app, lines = build_app(), [OPENING]
    for title, commands in COMMANDS.items():
        lines.append(f"## {title}\n")
        for name in commands:
            lines += command_section([name], app[name])
    lines.append(SETTINGS)
    lines += settings_section("At the top", UserSettings)
    keys = ", ".join(f"`{field.name}`" for field in fields(Account)[1:])
    lines.append(ACCOUNTS.format(keys=keys))
    lines += settings_section("`[notifications]`", Notifications)
    lines += settings_section("`[digest]`", DigestSettings)
    lines += settings_section("`[[rules]]`", Rule)
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
