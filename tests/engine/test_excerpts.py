"""The start of a message, fetched on demand."""

from dataclasses import replace
from email.message import EmailMessage

import pytest

from gnusmail.core.errors import GnusmailError
from gnusmail.views.excerpts import facts
from tests.support.dovecot import PASSWORD
from tests.support.product import Gnusmail, arrive, fill_folders


def start(tmp_path, program, raw):
    """Gives gnusmail, and a function that asks it for this message's excerpt."""
    fill_folders(program, 2)
    gnusmail = Gnusmail(tmp_path / "home").add(program)
    gnusmail.catch_up()
    name = gnusmail.suggestion(raw)["id"]
    return gnusmail, lambda: gnusmail.client.operations(program.account.name).excerpt(message=name)


def test_it_is_plain_text_and_is_neither_stored_nor_marked_read(tmp_path, program):
    letter = EmailMessage()
    letter["From"], letter["Subject"], letter["Message-ID"] = "ann@example.org", "Plans", "<1@example.org>"
    letter["To"], letter["Cc"] = "Bo Ek <bo@example.org>, cy@example.org", "di@example.org"
    letter.set_content("<p>Meet &amp; greet \x1b[31mat noon</p><p>Bring <b>the keys</b></p>", subtype="html")
    letter.add_attachment(b"%PDF", maintype="application", subtype="pdf", filename="map.pdf")
    program.deliver(raw := letter.as_bytes().replace(b"\n", b"\r\n"), flags="F")
    gnusmail, ask = start(tmp_path, program, raw)
    before = program.snapshot()
    excerpt = ask()
    assert excerpt["lines"] == ["Meet & greet [31mat noon", "Bring the keys"]
    assert facts(excerpt) == [
        "Unread · Flagged · To Bo Ek, cy@example.org · Cc di@example.org",
        "Attached: map.pdf",
    ]
    assert program.snapshot() == before
    assert not any(
        b"Bring the keys" in each.read_bytes() for each in gnusmail.root.rglob("*") if each.is_file()
    )


def test_wrapped_lines_are_joined_to_suit_any_width(tmp_path, maildir):
    wrapped = "The hall is booked for the whole of Saturday, so that we can rehearse"
    _, ask = start(tmp_path, maildir, arrive(maildir, "choir", body=f"Hi,\n{wrapped}\nin peace.\n\nAnn"))
    assert ask()["lines"] == ["Hi,", f"{wrapped} in peace.", "Ann"]


def test_a_message_that_has_gone_says_so(tmp_path, maildir):
    _, ask = start(tmp_path, maildir, raw := arrive(maildir, "bills"))
    maildir.delete(raw, "INBOX")
    with pytest.raises(GnusmailError, match="no longer where it was"):
        ask()


def test_a_refused_password_is_not_tried_again_for_each_message(tmp_path, imap, relay_for):
    relay = relay_for(imap)
    (password := tmp_path / "password").write_text(PASSWORD)
    imap.account = replace(imap.account, password_command=f"cat {password}")
    _, ask = start(tmp_path, imap, arrive(imap, "bills"))
    password.write_text("wrong")
    before = relay.accepted
    for _ in range(3):
        with pytest.raises(GnusmailError, match="refused the password"):
            ask()
    assert relay.accepted == before + 1
