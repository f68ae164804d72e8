"""`gnusmail demo`: runs real commands on a sample mailbox."""

import sys
import time

from gnusmail.cli.dialogue import interrupt_on_termination
from gnusmail.cli.output import say
from gnusmail.core import shell
from gnusmail.core.errors import GnusmailError

_STEP_PAUSE = 0.7  # seconds between steps, for the eye to follow


def demo(*, desktop: bool = False) -> None:
    """See it all work on a made-up mailbox. Your own mail and settings are not touched.

    Parameters
    ----------
    desktop
        Open the review window on that mailbox instead.
    """
    from gnusmail.desktop.launch import check_desktop, run_desktop
    from gnusmail.onboarding.demo import FIRST_STEP, running_service, sample_home, tour

    if desktop:
        check_desktop()
    say("This is gnusmail at work on a made-up mailbox, in a scratch folder that is deleted at the end.")
    with interrupt_on_termination(), sample_home() as (home, sample):
        _step(*FIRST_STEP)
        with running_service(home):
            if desktop:
                say()
                say("Opening the review window. Close it, or press Ctrl-C here, to end the demo.")
                run_desktop(home, window=True)
            else:
                for step in tour(home, sample):
                    _step(*step)
    say()
    say("The scratch folder is gone. To use it on your own mail: gnusmail setup")


def _step(caption: str, *command: str) -> None:
    from gnusmail.cli.app import build_app

    if sys.stdout.isatty():
        time.sleep(_STEP_PAUSE)
    say()
    say(caption, lead="# ")
    say(f"$ gnusmail {shell.join(command)}", bold=True)
    if build_app()(command, exit_on_error=False):
        raise GnusmailError("The demo stopped, as that command failed.", "Please report what it printed.")
