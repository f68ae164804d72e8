"""The whole product on the scripted providers."""

import pytest

from tests.support.messages import message_about
from tests.support.product import Gnusmail
from tests.support.providers import Gmail, ICloud, Microsoft, ProtonBridge, Yahoo


def started(server, tmp_path, each=8):
    for number in range(each):
        for topic in ("travel", "bills"):
            server.deliver(message_about(topic, number), f"Folders/{topic}", [r"\Seen"])
    gnusmail = Gnusmail(tmp_path / "home").add(server)
    gnusmail.catch_up()
    return gnusmail


@pytest.mark.parametrize("provider", [Gmail, Microsoft, ICloud, Yahoo, ProtonBridge])
def test_new_mail_is_filed_and_brought_back(provider, tmp_path):
    with provider(tmp_path) as server:
        gnusmail = started(server, tmp_path)
        message = server.deliver(message_about("travel", 100))
        before = server.where(message.raw)
        gnusmail.catch_up()
        gnusmail("accept", gnusmail.suggestion(message.raw)["id"])
        assert set(server.where(message.raw)) - {Gmail.all_mail} == {"Folders/travel"}
        assert gnusmail.learned() == {"Folders/travel": 9, "Folders/bills": 8}
        gnusmail("undo")
        assert server.where(message.raw) == before
        assert gnusmail.learned() == {"Folders/travel": 8, "Folders/bills": 8}


def test_gmail_mail_teaches_each_of_its_labels_and_is_downloaded_once(tmp_path):
    with Gmail(tmp_path) as gmail:
        gnusmail = started(gmail, tmp_path)
        gmail.commands.clear()
        gmail.put(gmail.folders["Folders/travel"].messages[1], "Folders/bills")
        gnusmail.catch_up()
        assert gnusmail.learned() == {"Folders/travel": 8, "Folders/bills": 9}
        assert not any("BODY" in command for command in gmail.commands)


def test_yahoo_mail_that_drops_out_of_view_keeps_what_it_taught(tmp_path):
    with Yahoo(tmp_path) as yahoo:
        gnusmail = started(yahoo, tmp_path, each=10)
        newest = yahoo.deliver(message_about("travel", 100), "Folders/travel", [r"\Seen"])
        gnusmail.catch_up()
        assert gnusmail.learned()["Folders/travel"] == 11
        yahoo.take(newest, "Folders/travel")  # which brings the oldest back into view
        gnusmail.catch_up()
        assert gnusmail.learned()["Folders/travel"] == 11
