"""Each command here has an engine of its own, which has not seen the words that an earlier one read."""

from unittest import mock

import pytest

from gnusmail.core.errors import UnreachableError
from gnusmail.engine.model import spelling
from tests.support.product import arrive, message_id, with_filed_mail


@pytest.fixture
def gnusmail(tmp_path, maildir):
    return with_filed_mail(tmp_path, maildir)


def waiting(gnusmail, maildir, total):
    mail = [arrive(maildir, "travel", 100 + n, subject="Zeppelins", body="Moorings") for n in range(total)]
    gnusmail.catch_up()
    return list(map(message_id, mail))


@pytest.mark.parametrize("total", [1, 40])  # of which the second brings a backtest
def test_filed_mail_spells_its_keywords_and_little_of_it_is_read_again(gnusmail, maildir, total):
    names = waiting(gnusmail, maildir, total)
    with mock.patch.object(spelling, "parse", wraps=spelling.parse) as parse:
        gnusmail("accept", *names, "--folder", "Airships", "--create")
    assert "zeppelins" in gnusmail("keywords", "Airships")
    assert parse.call_count == 1


def test_mail_is_filed_although_its_keywords_cannot_be_read(gnusmail, maildir):
    (name,) = waiting(gnusmail, maildir, 1)
    with mock.patch.object(spelling, "parse", side_effect=UnreachableError("It has gone.", "")):
        gnusmail("accept", name, "--folder", "Travel")
    assert gnusmail.learned()["Travel"] == 9
    assert "zeppelins" not in gnusmail("keywords")
