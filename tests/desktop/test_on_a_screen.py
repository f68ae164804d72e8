"""`gnusmail tray` as a process, on a real screen, with the real service and Dovecot."""

import subprocess
import sys
from contextlib import closing

import pytest

from gnusmail.desktop.launch import stop_desktop
from gnusmail.desktop.notifier import Notice, Notifier
from tests.support.product import COMMAND, Gnusmail, arrive, eventually, fill_folders
from tests.support.screen import Screen
from tests.support.view_models import view_model_at


def test_a_notification_files_new_mail_and_the_window_undoes_it(tmp_path, imap):
    fill_folders(imap, 20)
    gnusmail = Gnusmail(tmp_path).add(imap)
    with Screen() as screen, gnusmail.running(), screen.tray(gnusmail) as tray:
        (icon,) = eventually(screen.tray_icons)
        raw = arrive(imap, "travel", subject="<b>flight</b> & hotel \x1b[31m\u202ebooking")
        (bubble,) = eventually(screen.bubbles)
        ((_, body, buttons),) = eventually(screen.notices)
        assert body.startswith("&lt;b&gt;flight&lt;/b&gt; &amp; hotel")
        assert not {"\x1b", "\u202e"} & set(body)
        assert buttons == ["Travel", "Leave"]

        *_, width, height = screen.area(bubble)
        screen.click(bubble, width // 2, height - 30)
        eventually(lambda: gnusmail.json("history"))
        assert imap.where(raw) == ["Travel"]
        eventually(lambda: not screen.bubbles())

        screen.click(icon, 10, 10)
        (window,) = eventually(screen.review_windows)

        def undone():
            screen.press(window, "ctrl+2", "Return")  # keys are lost until the window has the focus
            return gnusmail.json("history")[0]["undone"]

        eventually(undone)
        assert imap.where(raw) == ["INBOX"]
        screen.press(window, "ctrl+w")
        eventually(lambda: not screen.review_windows())
        assert tray.poll() is None


def test_without_a_tray_it_notifies_withdraws_and_opens_its_window(tmp_path, maildir):
    fill_folders(maildir, 20)
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    with Screen(has_tray=False) as screen, gnusmail.running(), screen.tray(gnusmail) as tray:
        eventually(lambda: "shows no tray" in tray.said())
        gnusmail("tray", "--window")
        eventually(screen.review_windows)
        raw = arrive(maildir, "bills")
        eventually(screen.bubbles)
        maildir.move(raw, "INBOX", "Bills")
        eventually(screen.has_been_asked_to_withdraw)

        with screen.tray(gnusmail) as second:
            second.wait(30)
            assert "already running" in second.said()
        stop_desktop(gnusmail.home)
        assert tray.wait(30) == 0

        with screen.tray(gnusmail, "--window") as alone:
            (window,) = eventually(screen.review_windows)
            eventually(lambda: screen.press(window, "ctrl+w") or alone.poll() == 0)


def test_without_a_notification_daemon_it_says_so_in_one_line(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={tmp_path}/no-bus")
    with view_model_at(Gnusmail(tmp_path).home), closing(Notifier(tmp_path / "icon", print)) as notifier:
        notifier.show(Notice("Title", "Body"))
    assert capfd.readouterr().err.startswith("A notification could not be shown.")


@pytest.mark.parametrize(
    ("missing", "advice"), [("PySide6", '".[desktop]"'), ("PySide6.QtWidgets", "apt install libegl1")]
)
def test_it_says_what_to_install(tmp_path, monkeypatch, missing, advice):
    monkeypatch.setitem(sys.modules, missing, None)
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    ran = Gnusmail(tmp_path).attempt("tray")
    assert ran.status == 1
    assert advice in "".join(ran.err.splitlines())


@pytest.mark.parametrize("display", ["", "not a display"])
def test_without_a_display_it_says_what_to_do(tmp_path, display):
    environment = {"GNUSMAIL_HOME": str(tmp_path), "DISPLAY": display}
    ran = subprocess.run((*COMMAND, "tray"), env=environment, capture_output=True, text=True)
    assert ran.returncode == 1
    assert "display" in ran.stderr
    assert "gnusmail review" in ran.stderr
