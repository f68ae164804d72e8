"""`gnusmail thunderbird`: installs or removes the helper of the Thunderbird add-on."""

from cyclopts import App

from gnusmail.cli.dialogue import agrees, heading
from gnusmail.cli.output import say

app = App(name="thunderbird", help="Show the likely folders in Thunderbird, and file with one key.")


@app.command
def install() -> None:
    """Register the helper that the add-on talks to, and say how to add the add-on."""
    from gnusmail.desktop.thunderbird import installation

    add_on = installation.install()
    say("The helper is registered. Now add the add-on in Thunderbird:")
    say("Open Tools > Add-ons and Themes.", lead="  1. ")
    say('Click the gear, and choose "Install Add-on From File".', lead="  2. ")
    say("Choose this file:", lead="  3. ")
    print(f"     {add_on}")  # on one line, so that it can be copied
    say("Each message in the inbox then shows its likely folders, and Ctrl+Shift+1 files it in the first.")


@app.command
def uninstall() -> None:
    """Remove the helper. The add-on itself is removed in Thunderbird."""
    from gnusmail.desktop.thunderbird import installation

    was_installed = installation.is_installed()
    installation.uninstall()
    if was_installed:
        say("The helper is removed. Remove the add-on in Thunderbird, under Tools > Add-ons and Themes.")
    else:
        say("The helper was not registered.")


def offer() -> None:
    """The step of `setup`, for someone who has Thunderbird but not yet the helper."""
    from gnusmail.desktop.thunderbird import installation

    if installation.has_thunderbird() and not installation.is_installed():
        heading("Thunderbird")
        say("An add-on shows each message's likely folders in Thunderbird, and files it with one key.")
        if agrees("Set it up?", default=True):
            install()
