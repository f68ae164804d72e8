"""The helper's answers, given what Thunderbird would send, with the real service behind it."""

import io
from dataclasses import replace
from email import message_from_bytes
from types import SimpleNamespace

import pytest

from gnusmail.core.errors import GnusmailError
from gnusmail.core.figures import percent
from gnusmail.desktop.thunderbird.display import Advice, for_one
from gnusmail.desktop.thunderbird.helper import MOST_SELECTED, PROTOCOL, Helper
from gnusmail.desktop.thunderbird.matching import match_account
from gnusmail.desktop.thunderbird.native_messaging import encode_frame, read_frames, serve
from gnusmail.mail.digests import with_digest_id
from tests.support.mail_programs import MaildirProgram
from tests.support.messages import make_message, message_about
from tests.support.product import FOLDERS, Gnusmail, arrive, fill_folders, message_id

PATHS = ("/INBOX", "/Travel", "/Bills", "/Projects", "/Projects/Alpha")


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    root = tmp_path_factory.mktemp("helper")
    fill_folders(maildir := MaildirProgram(root / "Maildir"), 20)
    mail = SimpleNamespace(
        travel=arrive(maildir, "travel"),
        bills=arrive(maildir, "bills"),
        spam=arrive(maildir, "bills", 1001, headers={"X-Spam-Flag": "YES"}),
        nameless=arrive(maildir, "alpha", headers={"Message-ID": None}),
    )
    gnusmail = Gnusmail(root / "home").add(maildir)
    with gnusmail.running():
        yield Helper(gnusmail.home), mail, gnusmail


def account(paths=PATHS, address="me@example.org"):
    return {"addresses": [address], "folders": {path: f"id:{path}" for path in paths}}


def selection(*mail, in_inbox=True, theirs=None):
    messages = [
        {
            "id": number,
            "account": "account1",
            "message_id": (each["Message-ID"] or "md5:made up").strip("<>"),
            "author": each["From"],
            "in_inbox": in_inbox,
            "size": len(mail[number]),
        }
        for number, each in enumerate(map(message_from_bytes, mail))
    ]
    return {"messages": messages, "accounts": {"account1": theirs or account()}}


def suggest(helper, *mail, **details):
    """Sends the text that the helper asks for, as the add-on does. Gives the display and the selection."""
    answer = helper.suggest(selected := selection(*mail, **details))
    for number in answer.get("wanted", ()):
        selected["messages"][number]["start"] = mail[number].decode("latin-1")
    return helper.suggest(selected), selected


def test_known_mail_shows_the_figure_of_every_other_screen_without_a_download(running):
    helper, mail, gnusmail = running
    display = helper.suggest(selection(mail.travel))
    first = gnusmail.suggestion(mail.travel)["folders"][0]
    assert display["label"] == f"① Travel {percent(first['probability'])}"
    assert [(each["command"], each["moves"]) for each in display["options"]] == [
        ("file-1", {"id:/Travel": [0]})
    ]


def test_mail_that_the_service_has_not_seen_is_classified(running):
    assert suggest(running[0], message_about("bills", 77))[0]["label"].startswith("① Bills")


def test_a_copied_message_id_does_not_borrow_the_suggestion(running):
    helper, mail, _ = running
    copy = message_about("bills", 78, headers={"Message-ID": message_id(mail.travel)})
    assert suggest(helper, copy)[0]["label"].startswith("① Bills")


def test_nothing_shows_for_a_digest_or_outside_the_inbox(running):
    helper, mail, _ = running
    digest = with_digest_id(message_about("travel", 79, headers={"Message-ID": None}))
    for display, _ in (suggest(helper, digest), suggest(helper, mail.travel, in_inbox=False)):
        assert (display["label"], display["options"], display["can_dismiss"]) == ("", [], False)


def test_nothing_shows_for_a_guess_too_weak_to_suggest(running):
    _, mail, gnusmail = running
    view = gnusmail.suggestion(mail.travel) | {"suggested": False}
    display = for_one(Advice.of(0, match_account(gnusmail.home, account()), view))
    assert (display["label"], display["options"]) == ("", [])


def test_suspect_mail_says_why_and_no_key_files_it(running):
    helper, mail, _ = running
    display, _ = suggest(helper, mail.spam)
    assert "spam or phishing" in display["label"]
    assert {option["command"] for option in display["options"]} == {None}
    (apart,) = suggest(helper, mail.travel, mail.spam)[0]["options"]
    assert apart["moves"] == {"id:/Travel": [0]}


def test_several_go_apart_or_together(running):
    helper, mail, _ = running
    apart, together, _ = suggest(helper, mail.travel, mail.bills)[0]["options"]
    assert apart["moves"] == {"id:/Travel": [0], "id:/Bills": [1]}
    assert (together["title"], together["moves"]) == ("All to Travel", {"id:/Travel": [0, 1]})
    assert "at most" in helper.suggest(selection(*[mail.travel] * (MOST_SELECTED + 1)))["notice"]


def test_a_folder_that_thunderbird_lacks_has_no_key(running):
    helper, mail, _ = running
    first = suggest(helper, mail.bills, theirs=account(set(PATHS) - {"/Bills"}))[0]["options"][0]
    assert (first["command"], first["moves"]) == (None, {})
    assert "Subscribe" in first["notes"][0]


def test_mail_without_a_message_id_is_explained_and_dismissed(running):
    helper, mail, _ = running
    _, selected = suggest(helper, mail.nameless)
    assert helper.reasons(selected)["Projects/Alpha"]
    helper.dismiss(selected)
    assert suggest(helper, mail.nameless)[0]["options"] == []


@pytest.mark.parametrize("theirs", [account(address="other@example.net"), account(("/INBOX", "/Recipes"))])
def test_another_account_is_unknown_even_if_it_holds_the_same_message(running, theirs):
    helper, mail, _ = running
    with pytest.raises(GnusmailError, match="gnusmail setup"):
        helper.suggest(selection(mail.travel, theirs=theirs))


def test_accounts_are_told_apart_and_folders_found_as_the_server_spells_them(tmp_path, imap, maildir):
    fill_folders(imap, 1, FOLDERS | {"Küche & Co": "garden"})
    maildir.account = replace(maildir.account, name="home")
    maildir.deliver(make_message(headers={"To": "me@home.example"}), "Travel")
    gnusmail = Gnusmail(tmp_path / "home").add(imap).add(maildir)
    gnusmail.catch_up()
    paths = [f"/INBOX{path}" for path in (*PATHS[1:], "/K&APw-che &- Co")]
    assert match_account(gnusmail.home, account(paths, "Me@Home.example")).name == "home"
    name, folders = match_account(gnusmail.home, account(paths))
    assert (name, folders["Küche & Co"]) == ("test", "id:/INBOX/K&APw-che &- Co")


def test_each_request_gets_its_answer_or_a_cause_and_a_remedy(running):
    helper, mail, _ = running
    find = {"operation": "find", "arguments": {"selection": selection(mail.travel), "typed": "alp"}}
    requests = ({"id": 1, "protocol": PROTOCOL, **find}, {"id": 2, "protocol": PROTOCOL + 1, **find})
    serve(helper.answer, io.BytesIO(b"".join(map(encode_frame, requests))), written := io.BytesIO())
    replies = {reply["id"]: reply for reply in read_frames(io.BytesIO(written.getvalue()))}
    assert [option["moves"] for option in replies[1]["answer"]] == [{"id:/Projects/Alpha": [0]}]
    assert "gnusmail thunderbird install" in replies[2]["error"][1]
