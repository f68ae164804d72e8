import time
from unittest import mock

import pytest

from tests.support.messages import message_about
from tests.support.product import DAY, Gnusmail, arrive, fill_folders, message_id


@pytest.fixture
def gnusmail(maildir, tmp_path):
    fill_folders(maildir)
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    gnusmail.catch_up()
    return gnusmail


def test_a_move_keeps_the_figure_that_was_shown_and_follows_its_message(gnusmail, maildir):
    raw = arrive(maildir, "bills")
    gnusmail.catch_up()
    shown = gnusmail.suggestion(raw)
    gnusmail("accept", shown["id"])
    maildir.move(raw, "Bills", "Travel")
    gnusmail.catch_up()
    (move,) = gnusmail.json("history")
    assert (move["from"], move["probability"]) == (shown["from"], shown["folders"][0]["probability"])
    assert (move["now_in"], move["runner_up"]) == ("Travel", shown["folders"][1]["name"])
    assert "now in Travel" in gnusmail("history")
    maildir.delete(raw, "Travel")
    gnusmail.catch_up()
    assert gnusmail.json("history")[0]["now_in"] is None


def test_the_flags_narrow_the_list(gnusmail, maildir):
    def folders(*flags):
        return [move["folder"] for move in gnusmail.json("history", *flags)]

    gnusmail.configure('[[rules]]\ndomain = "travel.example"\nfolder = "Travel"')
    gnusmail("auto", "on", "--when", "arrival", "--after", "0")
    arrive(maildir, "travel")
    gnusmail.catch_up()
    gnusmail("accept", message_id(arrive(maildir, "bills")))
    assert folders() == folders("--since", "1h") == ["Bills", "Travel"]
    assert folders("--automatic", "--limit", "1") == folders("--folder", "Travel") == ["Travel"]
    assert folders("--limit", "1") == ["Bills"]
    with mock.patch("time.time", return_value=time.time() + 2 * DAY):
        assert folders("--since", "1d") == []
    assert "no folder" in gnusmail.attempt("history", "--folder", "Travle").err
    assert gnusmail.attempt("history", "--limit", "0").status == 2


def test_a_single_run_tells_of_its_own_moves_and_so_does_the_caution(gnusmail, maildir):
    gnusmail.configure('[[rules]]\ndomain = "travel.example"\nfolder = "Travel"')
    gnusmail("auto", "on", "--when", "arrival")
    arrive(maildir, "travel")
    assert "Filed 1 message automatically. See where: gnusmail history" in gnusmail.catch_up()
    assert "Filed" not in gnusmail.catch_up()
    with mock.patch("time.time", return_value=time.time() + 20 * DAY):
        gnusmail.catch_up()
    assert "the last automatic move. So gnusmail learns nothing from it," in gnusmail.account()["caution"]


def test_a_missing_subject_is_named_as_on_other_screens(gnusmail, maildir):
    raw = arrive(maildir, "bills", subject=" ")
    gnusmail.catch_up()
    assert "(no subject)" in gnusmail("suggestions")
    gnusmail("accept", gnusmail.suggestion(raw)["id"])
    assert "(no subject)" in gnusmail("history")


def test_the_caution_waits_until_there_was_time_to_look_and_ends_with_automatic_filing(gnusmail, maildir):
    def caution_on(day):
        with mock.patch("time.time", return_value=began + day * DAY):
            gnusmail.catch_up()
        return gnusmail.account()["caution"]

    gnusmail.configure('[[rules]]\ndomain = "travel.example"\nfolder = "Travel"')
    gnusmail("auto", "on", "--when", "arrival")
    began = time.time()
    raw = maildir.deliver(message_about("travel", 1000, date=began + 10 * DAY), received=began + 10 * DAY)
    assert (caution_on(10), caution_on(11), maildir.where(raw)) == (None, None, ["Travel"])
    assert "Nobody seems to have looked" in caution_on(18)
    gnusmail("auto", "off")
    assert caution_on(19) is None
