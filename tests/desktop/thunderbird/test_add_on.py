"""The add-on in a real Thunderbird, with Dovecot and the real service.

It is one test, because Thunderbird takes longer to start than all the steps take together.
"""

import pytest

from gnusmail.core.message_state import MessageState
from gnusmail.storage.state import State
from tests.support.messages import make_message
from tests.support.product import Gnusmail, arrive, eventually, fill_folders, message_id
from tests.support.thunderbird import Thunderbird

ODD_FOLDER = "Küche &amp; Co"


@pytest.mark.timeout(400)
def test_folders_show_keys_file_and_ctrl_z_takes_it_back(tmp_path, imap):
    fill_folders(imap, 20)
    imap.create_folder(ODD_FOLDER)
    mail = {
        subject: arrive(imap, topic, 1000 + number, "S", subject=subject)
        for number, (topic, subject) in enumerate(
            [("travel", "hotel"), ("travel", "flight"), ("alpha", "sprint")]
        )
    }
    # With no Message-ID to be known by, its text has to be handed over, as for mail that has just arrived.
    mail["invoice"] = arrive(imap, "bills", 2000, "S", subject="invoice", headers={"Message-ID": None})
    both = make_message("either", sender="who@else.example", body="flight invoice hotel payment airport due")
    mail["either"] = imap.deliver(both, flags="S")
    mail["trip"] = arrive(imap, "travel", 2001, "S", subject="trip")
    parent = message_id(mail["trip"])
    headers = {"In-Reply-To": parent, "References": parent}
    mail["reply"] = arrive(imap, "travel", 2002, "S", subject="Re: trip", headers=headers)
    gnusmail = Gnusmail(tmp_path).add(imap)
    with Thunderbird(gnusmail, imap) as thunderbird:
        thunderbird.select("sprint")
        eventually(lambda: thunderbird.label() == "gnusmail is not running.")
        thunderbird.press("ctrl+shift+1")
        eventually(lambda: "gnusmail service install" in thunderbird.popup())
        close_popup(thunderbird, "Escape")

        with gnusmail.running():
            the_second_key_takes_the_second_folder(thunderbird, gnusmail, imap, mail["either"])
            one_key_files_and_is_undone(thunderbird, gnusmail, imap, mail["hotel"])
            a_thread_goes_as_one_move(thunderbird, imap, mail)
            several_go_to_their_own_folders(thunderbird, imap, mail)
            the_popup_explains_dismisses_and_finds(thunderbird, gnusmail, imap, mail["sprint"])


def the_second_key_takes_the_second_folder(thunderbird, gnusmail, imap, raw):
    second, before = gnusmail.suggestion(raw)["folders"][1]["name"], gnusmail.learned()
    thunderbird.select("either")
    eventually(lambda: f"② {second}" in thunderbird.label())
    thunderbird.press("ctrl+shift+2")
    eventually(lambda: imap.where(raw) == [second])
    eventually(lambda: gnusmail.learned()[second] == before[second] + 1)


def one_key_files_and_is_undone(thunderbird, gnusmail, imap, raw):
    before = gnusmail.learned()
    thunderbird.select("hotel")
    eventually(lambda: thunderbird.label().startswith("① Travel"))
    thunderbird.press("ctrl+shift+1")
    eventually(lambda: imap.where(raw) == ["Travel"])
    eventually(lambda: gnusmail.learned() == before | {"Travel": before["Travel"] + 1})

    thunderbird.press("ctrl+z")
    eventually(lambda: imap.where(raw) == ["INBOX"])
    eventually(lambda: gnusmail.learned() == before)
    eventually(lambda: lessons_of(gnusmail, raw) == (MessageState.PUT_BACK, 0))  # nor one for the inbox
    thunderbird.select("sprint")
    eventually(lambda: thunderbird.label().startswith("① Projects/Alpha"))
    thunderbird.select("hotel")
    eventually(lambda: thunderbird.label().startswith("① Travel"))


def a_thread_goes_as_one_move(thunderbird, imap, mail):
    thunderbird.script("pane.commandController.doCommand('cmd_expandAllThreads')")
    thunderbird.select("trip")
    thunderbird.press("ctrl+shift+5")
    eventually(lambda: imap.where(mail["trip"]) == imap.where(mail["reply"]) == ["Travel"])
    thunderbird.press("ctrl+z")
    eventually(lambda: imap.where(mail["trip"]) == imap.where(mail["reply"]) == ["INBOX"])


def several_go_to_their_own_folders(thunderbird, imap, mail):
    thunderbird.select("flight", "invoice")
    eventually(lambda: "2 of 2 to 2 folders" in thunderbird.toolbar_label())
    thunderbird.press("ctrl+shift+1")
    eventually(lambda: (imap.where(mail["flight"]), imap.where(mail["invoice"])) == (["Travel"], ["Bills"]))


def the_popup_explains_dismisses_and_finds(thunderbird, gnusmail, imap, raw):
    thunderbird.select("sprint")
    eventually(lambda: thunderbird.label().startswith("① Projects/Alpha"))
    thunderbird.press("ctrl+shift+4")
    eventually(lambda: "went here" in thunderbird.popup())
    close_popup(thunderbird, "Down", "Down", "Down", "Return")
    assert gnusmail.suggestion(raw) is None
    assert imap.where(raw) == ["INBOX"]
    eventually(lambda: thunderbird.label() == "")

    thunderbird.press("ctrl+shift+4")
    eventually(lambda: "You chose to leave it" in thunderbird.popup())
    thunderbird.type("kuch")
    eventually(lambda: ODD_FOLDER in thunderbird.popup())  # as text
    close_popup(thunderbird, "Return")
    eventually(lambda: imap.where(raw) == [ODD_FOLDER])


def lessons_of(gnusmail, raw):
    """The message's state, and how many lessons it is."""
    with State.read(gnusmail.home, "test") as state:
        (message,) = state.messages.find_by_name(message_id(raw))
        return message.state, len(state.lessons.of(message.number))


def close_popup(thunderbird, *keys):
    thunderbird.press(*keys)
    eventually(lambda: not thunderbird.has_popup())
