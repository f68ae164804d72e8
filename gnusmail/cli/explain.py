"""`gnusmail explain`: prints the reasons for a suggestion."""

from typing import TYPE_CHECKING

from gnusmail.cli.connection import client
from gnusmail.cli.message_input import PIPED, find_piped
from gnusmail.cli.options import AccountName, Json
from gnusmail.cli.output import print_json, say
from gnusmail.cli.suggestions import NOTHING_LEARNED
from gnusmail.core.figures import percent
from gnusmail.core.hold import held_notice
from gnusmail.views.suggestion_wording import LEAST_OFFERED, doubt

if TYPE_CHECKING:
    from gnusmail.views.suggestions import Explanation


def explain(message: str, /, *, account: AccountName = None, as_json: Json = False) -> None:
    """Say why these folders were suggested.

    Parameters
    ----------
    message
        An id from "gnusmail suggestions", a Message-ID, or - for the message on standard input.
    """
    if message == PIPED:
        account, message = find_piped(account)
    explanation = client().explain(message, account=account)
    if as_json:
        print_json(explanation)
    else:
        print_explanation(explanation)


def print_explanation(explanation: "Explanation") -> None:
    say(explanation["subject"] or "(no subject)", bold=True)
    say(f"From {explanation['from'] or 'nobody named'}")
    if explanation["held"]:
        say(held_notice(explanation["held"]), bold=True)
    if explanation["keywords"]:
        say(f"Keywords: {', '.join(explanation['keywords'])}")
    say()
    if note := doubt(explanation):
        say(note)
        say()
    for place, folder in enumerate(explanation["folders"]):
        if place == 0 or folder["probability"] >= LEAST_OFFERED:
            say(f"{folder['name']} ({percent(folder['probability'])})", bold=True)
            for reason in folder["reasons"]:
                say(reason, lead="  - ")
    if explanation["rule"]:
        say(f"The rule: {explanation['rule']}")
    elif not explanation["folders"]:
        say(NOTHING_LEARNED)
