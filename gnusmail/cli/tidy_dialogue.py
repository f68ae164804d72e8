"""`gnusmail tidy` at a terminal: one pile after another, with a running record above it."""

from functools import partial

from gnusmail.cli.connection import client, report_failures
from gnusmail.cli.dialogue import agrees, heading
from gnusmail.cli.output import print_error, progress, say
from gnusmail.cli.review_excerpts import ExcerptFetcher
from gnusmail.cli.screen_parts import discard_typed_keys, pick_folder, read_last_key
from gnusmail.cli.tidy_screen import PileScreen
from gnusmail.core.errors import GnusmailError
from gnusmail.core.figures import count
from gnusmail.core.plain import plain
from gnusmail.daemon.tidy_session import TidyOutcome, TidySession
from gnusmail.storage.home import Home
from gnusmail.views.pile_wording import HELD_HINT, inbox_change, pile_title

_BAR_WIDTH = 16


class TidyDialogue:
    """Turns keys into the decisions of a `TidySession`. It sorts the inbox when it is made."""

    def __init__(self, account: str | None) -> None:
        self.session = TidySession(Home.find(), account)
        self._has_accounts = len(client().overview(account).accounts) > 1
        self._excerpts = ExcerptFetcher(lambda owner, name: client().operations(owner).excerpt(message=name))
        self._screen: PileScreen | None = None
        self._refresh()

    def run(self) -> int:
        """Returns the exit status."""
        session, key = self.session, "" if self.session.piles else "q"
        while key != "q":
            screen = self._first_pile()
            key = screen.read_key(self._position()) if screen else read_last_key("That was the last pile.")
            if key != "q":
                self._carry_out(key, screen)
        title, details = session.summary()
        heading(title)
        if details:
            say(f"{details} {HELD_HINT}" if session.held else details)
        if offer := session.keep_offer():
            say()
            say(offer)
            if agrees("Keep doing this?", default=False):
                say(session.keep_filing().text)
        return report_failures(session.failures)

    def _first_pile(self) -> PileScreen | None:
        for pile in self.session.piles:
            if self._screen and self._screen.selection.pile == pile:
                return self._screen
            if (selection := self.session.select(pile)).rows():  # or its mail has gone meanwhile
                self._screen = PileScreen(selection, partial(self._excerpts.request, pile["account"]))
                return self._screen
        return None

    def _carry_out(self, key: str, screen: PileScreen | None) -> None:
        try:
            outcome = self.session.undo() if key == "u" or not screen else self._decide(key, screen)
        except GnusmailError as error:
            outcome = TidyOutcome("", error)
        if not outcome:
            return
        if outcome.text:
            say(outcome.text)
        if outcome.failure:
            print_error(outcome.failure)
        if key != "s":
            self._refresh()
            discard_typed_keys()

    def _decide(self, key: str, screen: PileScreen) -> TidyOutcome | None:
        """None if the user backs out."""
        pile, folder = screen.selection.pile, None
        out, only = screen.selection.scope(screen.row if key == "m" else None)
        if key == "s":
            return self.session.skip(pile)
        if key == "l":
            with progress("Leaving"):
                return self.session.leave(pile, without=out)
        if key in "fm":
            what = f"File {screen.row.description} in…" if key == "m" else f"{pile_title(pile)}: file in…"
            if not (folder := pick_folder([("bold", f"\n{plain(what)}")], self.session.folders(pile))):
                return None
        with progress("Filing") as advance:
            return self.session.file(
                pile,
                folder=folder,
                without=out,
                only=only,
                archive=key == "a",
                keep=key == "k",
                on_progress=advance,
            )

    def _refresh(self) -> None:
        with progress("Sorting the inbox"):
            self.session.refresh()

    def _position(self) -> str:
        session = self.session
        done = round(_BAR_WIDTH * (1 - session.inbox / max(session.inbox_before, 1)))
        account = f" · {session.piles[0]['account']}" if self._has_accounts else ""
        return (
            f"{'█' * done}{'░' * (_BAR_WIDTH - done)}  {inbox_change(session.inbox_before, session.inbox)}"
            f" · {count(len(session.piles), 'pile')} to go{account}"
        )
