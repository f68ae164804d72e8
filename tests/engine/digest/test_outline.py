from gnusmail.engine.digest.outline import sections
from gnusmail.storage.state import State
from gnusmail.views.digest import Digest, digest
from tests.support.product import Gnusmail, arrive, fill_folders


def test_the_unread_and_the_least_sure_lead_and_the_caution_is_passed_on(maildir, tmp_path):
    fill_folders(maildir, each=2)
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    gnusmail.configure('[[rules]]\ndomain = "travel.example"\nfolder = "Travel"')
    gnusmail.catch_up()
    gnusmail("auto", "on", "--when", "arrival")
    moves = {"doubtful": (0.7, "S"), "unread": (0.99, ""), "likely": (0.95, "S"), "sure": (0.98, "S")}
    mail = {
        subject: arrive(maildir, "travel", subject=subject, flags=moves.get(subject, (0, ""))[1])
        for subject in ("undone", "corrected", *sorted(moves))
    }
    gnusmail.catch_up()
    maildir.move(mail["undone"], "Travel", "INBOX")
    maildir.move(mail["corrected"], "Travel", "Bills")
    gnusmail.catch_up()

    with State.own(gnusmail.home, maildir.account.name) as state:
        state.metadata.set("caution", "Nobody is looking.")
        state.db.executemany(
            "UPDATE moves SET probability = ? WHERE message IN (SELECT number FROM messages WHERE subject=?)",
            [(probability, subject) for subject, (probability, _) in moves.items()],
        )
        caution, filed, *_ = sections(digest(state, since=0))
    assert caution.lead == "Nobody is looking."
    assert [entry.title for entry in filed.entries] == [*moves, "corrected"]
    assert filed.entries[0].details[-1] == "To Travel · 70% sure"
    assert "now in Bills" in filed.entries[-1].details[-1]


def test_waiting_mail_is_counted_once_if_all_of_it_is_older():
    (waiting,) = sections(Digest("test", 0, 1, [], [], 36, [], None))
    assert waiting.lead == "36 messages to review from before."
