"""`gnusmail rules`: the user's rules, without editing `config.toml`."""

from typing import Annotated

from cyclopts import App, Parameter

from gnusmail.cli.connection import report_failures
from gnusmail.cli.options import Json
from gnusmail.cli.output import print_json, print_table, say, warn
from gnusmail.core.figures import count
from gnusmail.storage.home import Home
from gnusmail.views.rules import RECENT_DAYS, RuleView

app = App(name="rules", help="List, add and remove the rules that come before what is learned.")


@app.default
def rules(*, as_json: Json = False) -> int:
    """List the rules, with how much recent mail each matches. The first to match wins."""
    from gnusmail.daemon.rules import list_rules

    found, failures = list_rules(Home.find())
    if as_json:
        print_json(found)
    elif found:
        print_table(("No.", "Rule", f"Last {RECENT_DAYS} days"), map(_row, found), {0})
    else:
        say("There are no rules. To add one: gnusmail rules add --sender ADDRESS --folder NAME")
    return report_failures(failures)


@app.command
def add(
    *,
    sender: tuple[str, ...] = (),
    domain: tuple[str, ...] = (),
    receiver: tuple[str, ...] = (),
    mailing_list: Annotated[tuple[str, ...], Parameter(name="--list")] = (),
    subject: tuple[str, ...] = (),
    folder: str | None = None,
    never_move: bool = False,
    account: str | None = None,
    as_json: Json = False,
) -> None:
    """Add a rule after the others. All its conditions must hold. Repeat a flag for alternatives.

    Parameters
    ----------
    sender
        The sender's address, or *@ and a domain.
    domain
        The sender's domain, or one above it.
    receiver
        An address that the mail was sent to, or *@ and a domain.
    mailing_list
        A mailing list's id or address.
    subject
        Text that the subject contains.
    folder
        Always file such mail here.
    never_move
        Leave such mail in the inbox.
    account
        The one account that the rule is for.
    """
    from gnusmail.daemon.rules import add_rule, list_rules, make_rule, rule_caveats

    home = Home.find()
    conditions = {
        "sender": sender,
        "domain": domain,
        "receiver": receiver,
        "list": mailing_list,
        "subject": subject,
    }
    rule = make_rule(conditions, folder=folder, never_move=never_move, account=account)
    number, replaced = add_rule(home, rule)
    view = list_rules(home)[0][number - 1]
    if as_json:
        print_json(view)
    else:
        say(f"Rule {number} is {'now ' if replaced else ''}{rule}.")
        say(f"It matches {count(view['matches'], 'message')} of the last {RECENT_DAYS} days.")
    for caveat in rule_caveats(home, rule, view):
        (warn if as_json else say)(caveat)


@app.command
def remove(number: int, /, *, as_json: Json = False) -> None:
    """Remove a rule. Those after it move up by one.

    Parameters
    ----------
    number
        Its number, from "gnusmail rules".
    """
    from gnusmail.daemon.rules import remove_rule

    rule = remove_rule(Home.find(), number)
    if as_json:
        print_json({"number": number, "text": str(rule)})
    else:
        say(f"Removed rule {number}, {rule}.")


def _row(rule: RuleView) -> tuple[int, str, str]:
    lost = rule["matches"] - rule["decides"]
    matches = count(rule["matches"], "message") + (f", {lost:,} taken by an earlier rule" if lost else "")
    return rule["number"], rule["text"] + (f" (in {rule['account']})" if rule["account"] else ""), matches
