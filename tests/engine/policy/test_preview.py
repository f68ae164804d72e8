import random
import time

from tests.support.messages import make_message, message_about
from tests.support.product import DAY, FOLDERS, Gnusmail, fill_folders


def preview_of(maildir, tmp_path):
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    printed = gnusmail.catch_up()
    return gnusmail.account()["preview"], printed


def test_the_first_sync_says_how_well_it_would_have_done(maildir, tmp_path):
    fill_folders(maildir, each=60)
    preview, printed = preview_of(maildir, tmp_path)
    assert preview["messages"] == 177  # on the first day there was nothing to suggest
    assert preview["top1"] > 0.9
    assert preview["coverage"] > 0
    assert preview["precision"] == 1
    assert "would have been right" in printed


def test_past_mail_that_is_all_of_one_day_is_judged_fairly(maildir, tmp_path):
    for folder, topic in FOLDERS.items():
        maildir.create_folder(folder)
        for number in range(25):
            maildir.deliver(message_about(topic, number, date=1_700_000_000), folder, flags="S")
    assert preview_of(maildir, tmp_path)[0]["top1"] > 0.9


def test_a_folder_that_a_rule_fills_does_not_flatter_it(maildir, tmp_path):
    rng = random.Random(1)
    for folder in ("Heads", "Tails", "List"):
        maildir.create_folder(folder)
    for day in range(60):
        date = time.time() - (70 - day) * DAY
        maildir.deliver(message_about("travel", day, date=date), rng.choice(("Heads", "Tails")), flags="S")
        for number in range(4):
            posting = message_about(
                "choir", 4 * day + number, date=date, headers={"List-Id": "<choir.example>"}
            )
            maildir.deliver(posting, "List", flags="S")
    preview, printed = preview_of(maildir, tmp_path)
    assert (preview["messages"], preview["left_out"]) == (59, ["List"])
    assert preview["top1"] < 0.7
    assert "taken for" in printed


def test_a_label_is_not_used_before_the_next_day(maildir, tmp_path):
    rng = random.Random(2)
    folders = ("A", "B", "C", "D")
    for folder in folders:
        maildir.create_folder(folder)
    for day in range(30):
        noon, folder = (time.time() // DAY - 40 + day + 0.5) * DAY, rng.choice(folders)
        for number in range(5):
            raw = make_message(f"Matter {day}", sender=f"p{day}@d{day}.example", date=noon + number)
            maildir.deliver(raw, folder, flags="S")
    assert preview_of(maildir, tmp_path)[0]["top1"] < 0.5
