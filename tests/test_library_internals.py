"""The private parts of imapclient and nltk that gnusmail uses. Run these before raising an upper bound."""

import imaplib
import sys
from pathlib import Path

import pytest
from imapclient.datetime_util import parse_to_datetime
from imapclient.response_parser import parse_response

from gnusmail.core import snowball


def test_imapclient_still_wraps_imaplib_and_has_its_parsers(imap):
    changed = "imapclient's internals have changed: see mail/imap/connection.py and authentication.py"
    inner = getattr(imap.client, "_imap", None)
    assert isinstance(inner, imaplib.IMAP4), changed
    used = "_command _simple_command _get_tagged_response _quote _encoding untagged_responses state debug"
    assert [name for name in used.split() if not hasattr(inner, name)] == [], changed
    assert inner._get_tagged_response(inner._command("NOOP"))[0] == "OK", changed
    assert parse_response([b'1 (UID 7 X "y")']) == (1, (b"UID", 7, b"X", b"y")), changed
    assert parse_to_datetime(b"01-Jan-1970 01:00:00 +0100", normalise=False).timestamp() == 0, changed


def test_nltks_stemmers_still_load_without_the_rest_of_nltk(monkeypatch):
    monkeypatch.setitem(sys.modules, "nltk.stem", None)  # an ordinary import of it now fails
    snowball._alone.cache_clear()
    try:
        stem = snowball.stemmer.__wrapped__("german")
    except ImportError as error:
        pytest.fail(f"nltk's layout has changed: see core/{Path(snowball.__file__).name}. {error}")
    assert stem("rechnungen") == "rechnung"
