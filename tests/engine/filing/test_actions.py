import io
import time

import pytest

from tests.support.mail_programs import MaildirProgram
from tests.support.messages import make_message, message_about
from tests.support.product import DAY, Gnusmail, arrive, fill_folders, message_id, with_filed_mail


@pytest.fixture
def gnusmail(tmp_path, maildir):
    return with_filed_mail(tmp_path, maildir, each=30, synced=False)


def test_accept_files_and_teaches_and_undo_takes_both_back(program, tmp_path):
    fill_folders(program)
    raw = arrive(program, "travel")
    gnusmail = Gnusmail(tmp_path / "home").add(program)
    gnusmail.catch_up()
    (waiting,) = gnusmail.json("suggestions")
    assert waiting["folders"][0]["name"] == "Travel"

    gnusmail("accept", waiting["id"])
    assert (program.where(raw), gnusmail.learned()["Travel"]) == (["Travel"], 9)
    assert gnusmail.json("suggestions") == []

    gnusmail("undo")
    assert (program.where(raw), gnusmail.learned()["Travel"]) == (["INBOX"], 8)
    (move,) = gnusmail.json("history")
    assert (move["id"], move["source"], move["folder"], move["undone"]) == (
        waiting["id"],
        "INBOX",
        "Travel",
        True,
    )
    assert gnusmail.suggestion(raw)["id"] == waiting["id"]


def test_a_message_id_names_mail_that_has_not_been_seen_yet(gnusmail, maildir):
    raw = arrive(maildir, "bills")
    gnusmail("accept", message_id(raw))
    assert maildir.where(raw) == ["Bills"]


def test_a_folder_is_made_only_when_asked_for(gnusmail, maildir):
    raw = arrive(maildir, "garden")
    ran = gnusmail.attempt("accept", message_id(raw), "--folder", "travle")
    assert ran.status == 1
    assert 'Did you mean "Travel"?' in ran.err
    assert gnusmail.attempt("accept", message_id(raw), "--folder", "Drafts", "--create").status == 1
    assert "Drafts" not in maildir.folders()
    gnusmail("accept", message_id(raw), "--folder", "Home/Garden", "--create")
    assert maildir.where(raw) == ["Home/Garden"]


def test_one_refusal_does_not_stop_the_others(gnusmail, maildir):
    raw = arrive(maildir, "bills")
    gnusmail.catch_up()
    ran = gnusmail.attempt("accept", "nosuch", message_id(raw))
    assert (ran.status, maildir.where(raw)) == (1, ["Bills"])
    assert "nosuch" in ran.err


def test_a_lesson_updates_what_is_waiting(gnusmail, maildir):
    first, second = (arrive(maildir, "garden", n, sender="ivy@garden.example") for n in (1, 2))
    maildir.create_folder("Garden")
    gnusmail("accept", message_id(first), "--folder", "Garden")
    assert gnusmail.suggestion(second)["folders"][0]["name"] == "Garden"


def test_a_dismissed_message_waits_no_more_unless_that_is_undone(gnusmail, maildir):
    raw = arrive(maildir, "bills")
    gnusmail("dismiss", message_id(raw))
    gnusmail.catch_up()
    assert gnusmail.suggestion(raw) is None
    gnusmail("undo", message_id(raw))
    assert gnusmail.suggestion(raw)


def test_old_mail_is_listed_only_with_all(gnusmail, maildir):
    maildir.deliver(message_about("bills", 99), received=time.time() - 31 * DAY)
    gnusmail.catch_up()
    assert (len(gnusmail.json("suggestions")), len(gnusmail.json("suggestions", "--all"))) == (0, 1)
    assert gnusmail.account()["waiting"] == 0


def test_a_backlog_is_cleared_after_asking_teaches_nothing_and_undoes_as_one(gnusmail, maildir, monkeypatch):
    likely = [arrive(maildir, topic, flags="S") for topic in ("bills", "travel")]
    staying = [arrive(maildir, "bills", 1001), arrive(maildir, "bills", 1002, flags="FS")]
    staying.append(make_message("Lunch?", sender="zed@elsewhere.example", body="Fancy it?"))
    maildir.deliver(staying[-1], flags="S")
    gnusmail.catch_up()
    before, learned = maildir.snapshot(), gnusmail.learned()

    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    assert "Travel" in gnusmail("accept", "--above", "0.9")
    unanswered = gnusmail.attempt("accept", "--above", "0.9")
    assert (unanswered.status, "--yes" in unanswered.err) == (1, True)
    assert maildir.snapshot() == before

    gnusmail("accept", "--above", "0.9", "--yes")
    assert [maildir.where(raw) for raw in likely + staying] == [["Bills"], ["Travel"]] + [["INBOX"]] * 3
    assert gnusmail.learned() == learned

    gnusmail("undo")
    assert [maildir.where(raw) for raw in likely] == [["INBOX"]] * 2


def test_a_backlog_cleared_in_two_accounts_undoes_as_one(gnusmail, maildir, tmp_path):
    fill_folders(other := MaildirProgram(tmp_path / "other"), each=30)
    gnusmail.configure(f"[accounts.other]\nmaildir = '{other.root}'")
    mail = [(program, arrive(program, "bills", flags="S")) for program in (maildir, other)]
    gnusmail("accept", "--above", "0.9", "--yes")
    assert [program.where(raw) for program, raw in mail] == [["Bills"]] * 2
    gnusmail("undo")
    assert [program.where(raw) for program, raw in mail] == [["INBOX"]] * 2


def test_undo_since_takes_back_every_recent_move(gnusmail, maildir):
    filed = [arrive(maildir, topic) for topic in ("bills", "travel", "alpha")]
    for raw in filed:
        gnusmail("accept", message_id(raw))
    gnusmail("undo")
    assert [maildir.where(raw) for raw in filed] == [["Bills"], ["Travel"], ["INBOX"]]
    gnusmail("undo", "--since", "2h")
    assert [maildir.where(raw) for raw in filed] == [["INBOX"]] * 3
    assert gnusmail.attempt("undo").status == 1


def test_a_failing_account_does_not_hide_new_mail_in_another(gnusmail, maildir, tmp_path):
    gnusmail.configure(f"[accounts.away]\nmaildir = '{tmp_path}/unmounted'")
    gnusmail("accept", message_id(raw := arrive(maildir, "bills")))
    assert maildir.where(raw) == ["Bills"]
    assert "unmounted" in gnusmail.attempt("accept", "<unknown@example.org>").err


def test_after_move_runs_once_a_batch(gnusmail, maildir, tmp_path):
    gnusmail.configure(f"after_move = 'echo ran >> \"{tmp_path}/trace\"'")
    names = [message_id(arrive(maildir, topic)) for topic in ("bills", "travel")]
    gnusmail.catch_up()
    gnusmail("accept", *names)
    assert (tmp_path / "trace").read_text() == "ran\n"


def test_classify_changes_nothing(gnusmail, maildir, tmp_path):
    gnusmail.catch_up()
    before = gnusmail.account(), maildir.snapshot()
    (tmp_path / "one.eml").write_bytes(message_about("alpha", 99))
    answer = gnusmail.json("classify", tmp_path / "one.eml")
    assert (answer["id"], answer["folders"][0]["name"]) == (None, "Projects/Alpha")
    assert (gnusmail.account(), maildir.snapshot()) == before


def test_explain_counts_the_senders_mail_and_names_the_thread(gnusmail, maildir):
    opening = make_message("Rota for May", sender="ivy@elsewhere.example", date=time.time() - DAY)
    maildir.deliver(opening, "Bills", flags="S")
    reply = make_message("Swap?", sender="zed@other.example", headers={"References": message_id(opening)})
    maildir.deliver(reply)
    usual = arrive(maildir, "travel")
    assert 'same thread as "Rota for May"' in gnusmail("explain", message_id(reply))
    explanation = gnusmail.json("explain", message_id(usual))
    assert any("from this sender went here" in reason for reason in explanation["folders"][0]["reasons"])
    assert explanation["keywords"]
