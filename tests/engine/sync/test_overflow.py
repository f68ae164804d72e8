"""More mail may be filed at once than is read of a folder at one time."""

import pytest

from gnusmail.core.learner import UNFILED
from gnusmail.engine.sync import scanning
from gnusmail.storage.lessons import Lessons
from tests.support.messages import message_about
from tests.support.product import Gnusmail, fill_folders


@pytest.fixture
def gnusmail(tmp_path, program, monkeypatch):
    fill_folders(program, 1, {"Travel": "travel", "Bills": "bills"})
    gnusmail = Gnusmail(tmp_path / "home").add(program)
    gnusmail.catch_up()
    monkeypatch.setattr(scanning, "FOLDER_LIMIT", 3)
    return gnusmail


@pytest.mark.parametrize("copied_first", [False, True])
def test_mail_filed_in_bulk_is_never_learned_as_not_filed(gnusmail, program, monkeypatch, copied_first):
    def change(lessons, message, old, new, method=Lessons.change, **options):
        assert UNFILED not in new
        method(lessons, message, old, new, **options)

    mail = [
        (program.deliver(message_about(folder.lower(), 10 + number)), folder)
        for folder, count in (("Travel", 9), ("Bills", 5))
        for number in range(count)
    ]
    gnusmail.catch_up()
    monkeypatch.setattr(Lessons, "change", change)
    for raw, folder in mail:
        program.copy(raw, "INBOX", folder)
    if copied_first:
        gnusmail.catch_up()
    for raw, _ in mail:
        program.delete(raw, "INBOX")
    gnusmail.catch_up()
    assert gnusmail.learned() == {"Travel": 10, "Bills": 6}


def test_the_limit_still_holds_for_mail_that_was_never_known(gnusmail, program):
    for number in range(8):
        program.deliver(message_about("travel", 10 + number), "Travel", "S")
    gnusmail.catch_up()
    assert gnusmail.learned()["Travel"] == 4
    assert gnusmail.account()["synced"]
