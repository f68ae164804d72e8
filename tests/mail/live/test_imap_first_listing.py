"""The first listing of a small folder, which takes few commands and misses nothing."""

import pytest

from tests.support.dovecot import EXTENSIONS
from tests.support.messages import make_message
from tests.support.product import Gnusmail


def test_a_first_sync_takes_four_commands_a_folder(imap, tmp_path):
    for number in range(30):
        imap.deliver(make_message(), f"Folder {number}", flags="S")
    gnusmail = Gnusmail(tmp_path / "home").add(imap)
    gnusmail.catch_up()
    assert sum(gnusmail.learned().values()) == 30
    assert len(imap.commands()) <= 4 * 30 + 12


@pytest.mark.parametrize("hide", [(), EXTENSIONS], ids=["modern", "bare"])
def test_it_agrees_with_later_listings(imap_user, opened, hide):
    user = imap_user(hide=hide)
    for flags in ("", "S", "SF", "R", "T"):
        user.deliver(make_message(), flags=flags)
    mailbox = opened(user.account)
    first = mailbox.changes("INBOX", None)
    assert mailbox.changed({"INBOX": first.stamp}) == []
    later = mailbox.changes("INBOX", first.stamp)
    assert (len(first.keys), later.keys, later.renumbered) == (4, first.keys, False)
    assert later.flags.items() <= first.flags.items()


def test_mail_that_comes_between_the_poll_and_the_listing_is_listed(imap, opened):
    mailbox = opened(imap.account)
    assert mailbox.changed({"INBOX": None}) == ["INBOX"]
    imap.deliver(make_message())
    first = mailbox.changes("INBOX", None)
    later = mailbox.changes("INBOX", first.stamp)
    assert (len(first.keys), later.keys, later.renumbered) == (1, first.keys, False)
