import pytest

from tests.support.product import Gnusmail, arrive, fill_folders, message_id


@pytest.fixture
def filed(program):
    return fill_folders(program, each=3)


@pytest.fixture
def gnusmail(program, filed, tmp_path):
    gnusmail = Gnusmail(tmp_path / "home").add(program)
    gnusmail.catch_up()
    return gnusmail


def test_mail_that_was_never_in_the_inbox_is_refiled_and_put_back(gnusmail, program, filed):
    raw, before = filed["Bills"][0], gnusmail.learned()
    assert "Filed in Travel" in gnusmail("accept", message_id(raw), "--folder", "Travel")
    assert program.where(raw) == ["Travel"]
    assert gnusmail.learned() == before | {"Bills": 2, "Travel": 4}
    (move,) = gnusmail.json("history")
    assert (move["source"], move["now_in"], move["batch"], move["probability"]) == (
        "Bills",
        "Travel",
        None,
        None,
    )

    assert "Back in Bills" in gnusmail("undo")
    assert (program.where(raw), gnusmail.learned()) == (["Bills"], before)


def test_refiling_corrects_an_automatic_move(gnusmail, program):
    gnusmail.configure('[[rules]]\ndomain = "travel.example"\nfolder = "Travel"')
    gnusmail("auto", "on", "--when", "arrival", "--after", "0")
    raw, before = arrive(program, "travel"), gnusmail.learned()
    gnusmail.catch_up()
    gnusmail("accept", message_id(raw), "--folder", "Bills")
    assert (program.where(raw), gnusmail.learned()) == (["Bills"], before | {"Bills": 4})

    gnusmail("undo")
    assert (program.where(raw), gnusmail.learned()) == (["Travel"], before)
    gnusmail("accept", message_id(raw), "--folder", "Bills")
    assert "Back in INBOX" in gnusmail("undo", "--since", "1h")
    assert (program.where(raw), gnusmail.learned()) == (["INBOX"], before)


def test_what_cannot_be_refiled_is_left_alone(gnusmail, program, filed):
    there, twice, deleted = filed["Bills"]
    program.copy(twice, "Bills", "Projects/Alpha")
    program.delete(deleted, "Bills")
    before = program.snapshot()
    for raw, folder, said in (
        (there, "Bills", "already in"),
        (twice, "Travel", " and "),
        (deleted, "Travel", "no longer"),
    ):
        ran = gnusmail.attempt("accept", message_id(raw), "--folder", folder)
        assert (ran.status, said in ran.err) == (1, True)
    assert gnusmail.attempt("accept", message_id(there)).status == 1
    assert program.snapshot() == before
