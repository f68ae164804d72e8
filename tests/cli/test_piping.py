import re
import time
from unittest import mock

import pytest

from tests.support.messages import make_message, message_about
from tests.support.product import with_filed_mail

DATE = time.time() - 3600


def without(header, raw):
    return re.sub(rb"(?m)^%s: .*\n" % header, b"", raw)


ALTERATIONS = {
    "none": lambda raw: raw,
    "as mbox": lambda raw: b"From ann Mon Jan  1 00:00:00 2024\nStatus: RO\n" + raw.replace(b"\r\n", b"\n"),
    "decoded": lambda raw: b"X-Mailer: other\n" + raw + b"[-- Attachment #2 --]\n",
    "headers weeded": lambda raw: without(b"Message-ID", raw) + b"\n--\n",
}


@pytest.fixture
def gnusmail(tmp_path, maildir):
    return with_filed_mail(tmp_path, maildir, each=3)


@pytest.fixture
def pipe(gnusmail, tmp_path):
    def pipe(raw, *arguments):
        (file := tmp_path / "piped").write_bytes(raw)
        with file.open() as stream, mock.patch("sys.stdin", stream):
            return gnusmail.attempt(*arguments)

    return pipe


@pytest.mark.parametrize("has_id", [True, False])
@pytest.mark.parametrize("alteration", ALTERATIONS)
def test_the_piped_message_is_the_one_meant(pipe, maildir, alteration, has_id):
    other, meant = (make_message("Report", date=DATE + minutes * 60) for minutes in (0, 5))
    other, meant = (maildir.deliver(raw if has_id else without(b"Message-ID", raw)) for raw in (other, meant))
    piped = ALTERATIONS[alteration](meant)
    assert "Report" in pipe(piped, "explain", "-").out
    for folder in ("Bills", "Travel"):
        assert pipe(piped, "accept", "-", "--folder", folder).status == 0
        assert maildir.where(other) + maildir.where(meant) == ["INBOX", folder]


def test_nothing_moves_if_it_is_unknown_or_could_be_either_of_two(pipe, maildir):
    one, _ = (maildir.deliver(make_message("Report", date=DATE, body=body)) for body in "ab")
    before = maildir.snapshot()
    for raw, said in (
        (without(b"Message-ID", one), "any of several"),
        (make_message("Report", date=DATE), "not in your inbox"),
        (b"Only a body.", "not in your inbox"),
        (b"", "still lists after it has been filed"),  # which is what NeoMutt pipes for it
    ):
        assert said in pipe(raw, "accept", "-", "--folder", "Bills").err
    assert maildir.snapshot() == before


def test_classify_prints_names_alone(pipe):
    names = pipe(message_about("bills", 50), "classify", "-", "--plain").out.splitlines()
    assert (names[0], set(names)) == ("Bills", {"Bills", "Travel", "Projects/Alpha"})
