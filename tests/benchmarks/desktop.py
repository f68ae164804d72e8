"""How quick and how light the desktop is, on made-up mail. Linux only.

python -m tests.benchmarks.desktop [WAITING]
"""

import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import median

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gnusmail.desktop.window.review_window import ReviewWindow
from tests.support.dovecot import Dovecot
from tests.support.mail_programs import ImapProgram, MaildirProgram
from tests.support.messages import TOPICS, message_about
from tests.support.product import Gnusmail, arrive, eventually, fill_folders
from tests.support.screen import Screen
from tests.support.view_models import outcome_of, view_model_at

ROUNDS = 5
IDLE_SECONDS = 20


def main(waiting):
    with tempfile.TemporaryDirectory() as scratch, Dovecot() as server, closing(ImapProgram(server)) as imap:
        fill_folders(imap, 20)
        crowded = MaildirProgram(Path(scratch, "Maildir"))
        crowded.account = replace(crowded.account, name="crowded")
        fill_folders(crowded, 20, {topic.title(): topic for topic in TOPICS})
        for number in range(waiting):
            crowded.deliver(message_about(TOPICS[number % len(TOPICS)], 100 + number))
        gnusmail = Gnusmail(Path(scratch, "home")).add(imap).add(crowded)
        gnusmail.catch_up()
        print(f"{len(gnusmail.client.overview().suggestions()):,} waiting")
        with gnusmail.running():
            with Screen() as screen, screen.tray(gnusmail) as tray:
                on_the_screen(screen, tray, imap)
            at_the_keys(gnusmail)


def on_the_screen(screen, tray, imap):
    (icon,) = eventually(screen.tray_icons)
    delays = []
    for number in range(ROUNDS):
        raw = arrive(imap, "travel", 1000 + number)
        delays.append(seconds(lambda: eventually(screen.bubbles)))
        imap.move(raw, "INBOX", "Travel")
        eventually(lambda: not screen.bubbles())
    show("from arrival in Dovecot to the notification", delays)

    time.sleep(3)
    before = cpu_seconds(tray.pid)
    time.sleep(IDLE_SECONDS)
    print(
        f"idle for {IDLE_SECONDS} s: {cpu_seconds(tray.pid) - before:.4f} s of CPU, {megabytes(tray.pid)} MB"
    )

    delays = []
    for _ in range(ROUNDS):
        delays.append(seconds(lambda: screen.click(icon, 10, 10) or eventually(screen.review_windows)))
        (window,) = screen.review_windows()
        eventually(lambda window=window: screen.press(window, "ctrl+w") or not screen.review_windows())
    show(f"from a click to the window ({megabytes(tray.pid)} MB after)", delays)


def at_the_keys(gnusmail):
    with view_model_at(gnusmail.home) as view_model:
        window = ReviewWindow(view_model)
        show("building and painting the window", [seconds(lambda: window.present() or window.repaint())])

        def press(key):
            QTest.keyClick(window.waiting.rows, key)
            window.repaint()

        painted, filed = [], []
        for _ in range(ROUNDS):
            filed.append(
                seconds(lambda: outcome_of(view_model, lambda: painted.append(seconds(lambda: press("1")))))
            )
            QApplication.processEvents()
        show("from the key 1 to the next message", painted)
        show("from the key 1 to word that it is filed", filed)


def seconds(act):
    start = time.perf_counter()
    act()
    return time.perf_counter() - start


def show(what, times):
    print(f"{what}: median {median(times):.3f} s, worst {max(times):.3f} s")


def cpu_seconds(pid):
    return (
        sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9
    )


def megabytes(pid):
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmRSS:")[2].split()[0]) // 1024


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
