import logging

from gnusmail.daemon import logs
from gnusmail.storage.home import Home
from tests.support.product import arrive


def test_logs_rotate_stay_private_and_leave_out_what_libraries_say(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "LOG_SIZE", 1000)
    logs.log_to_file(home := Home.under(tmp_path))
    for number in range(200):
        logging.getLogger("gnusmail.engine").info("line %d", number)
    logging.getLogger("imapclient").error("the text of a message")
    files = list(home.log_dir.iterdir())
    assert len(files) == logs.LOGS_KEPT + 1
    assert all(file.stat().st_size <= 1000 and file.stat().st_mode & 0o777 == 0o600 for file in files)
    assert home.log_file.read_text().endswith("line 199\n")


def test_each_move_is_logged_without_its_subject(filing, maildir):
    gnusmail = filing(maildir)
    arrive(maildir, "travel", subject="A private matter")
    gnusmail.catch_up()
    (move,) = gnusmail.json("history")
    gnusmail("undo")
    text = gnusmail.home.log_file.read_text()
    assert text.count(f'Moved {move["id"]} from "INBOX" to "Travel" (automatic)') == 1
    assert text.count(f'Moved {move["id"]} from "Travel" to "INBOX" (undone)') == 1
    assert "private" not in text


def test_an_outage_is_logged_from_start_to_end_across_restarts(filing, maildir, tmp_path):
    gnusmail = filing(maildir)
    maildir.root.rename(tmp_path / "unmounted")
    began = {gnusmail.attempt("run", "--once") and gnusmail.account()["failing_since"] for _ in range(2)}
    assert len(began - {None}) == len(began) == 1
    (tmp_path / "unmounted").rename(maildir.root)
    gnusmail.catch_up()
    gnusmail.catch_up()
    text = gnusmail.home.log_file.read_text()
    assert "There is no Maildir inbox" in text
    assert all(line[:4].isdigit() for line in text.splitlines())  # each starts with its date
    assert (text.count("works again, after an outage of 0:00:"), gnusmail.account()["failing_since"]) == (
        1,
        None,
    )
