"""The recipes of docs/mail-programs.md, in the real mail programs, by their keys."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.dovecot import PASSWORD, program
from tests.support.mail_programs import MaildirProgram
from tests.support.messages import reply_to
from tests.support.product import Gnusmail, arrive, eventually, fill_folders

RECIPES = Path(__file__).parents[2] / "docs" / "mail-programs.md"
SUBJECT = "boarding flight hotel"
EMACS = "(setq inhibit-startup-screen t native-comp-deferred-compilation nil)"


def recipe(heading, language):
    section = RECIPES.read_text().partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return "".join(re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL))


class Terminal:
    """A user's home with a message in the inbox, and a tmux of its own to run a mail program in."""

    def __init__(self, home, mail):
        self.home, self.mail = home, mail
        fill_folders(mail, 4)
        self.message = arrive(mail, "travel", subject=SUBJECT, flags="S")
        self.gnusmail = Gnusmail(home / "gnusmail").add(mail)
        self.gnusmail.catch_up()
        path = os.pathsep.join([str(home), str(Path(sys.executable).parent), os.environ["PATH"]])
        inherited = {name: value for name, value in self.gnusmail.environment.items() if "XDG_" not in name}
        self._environment = inherited | {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8"}

    def write(self, name, text):
        (file := self.home / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        file.chmod(0o700)

    def run(self, name, *arguments, check=True):
        return subprocess.run(
            [program(name), *arguments],
            env=self._environment,
            cwd=self.home,
            capture_output=True,
            text=True,
            check=check,
        ).stdout

    def tmux(self, *arguments, check=True):
        return self.run("tmux", "-S", "tmux", *arguments, check=check)

    def open(self, name, *arguments, showing=SUBJECT):
        self.tmux("new-session", "-d", "-x", "150", "-y", "30", "env", program(name), *arguments)
        self.wait_for(showing)

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def wait_for(self, text):
        try:
            eventually(lambda: text in self.screen())
        except AssertionError:
            pytest.fail(f"{text!r} never showed in:\n{self.screen()}")

    def check_filed(self):
        self.wait_for("Filed in Travel")
        assert self.mail.where(self.message) == ["Travel"]


@pytest.fixture
def terminal(request, tmp_path):
    is_imap = getattr(request, "param", None) == "imap"
    mail = request.getfixturevalue("imap") if is_imap else MaildirProgram(tmp_path / "Mail", "plain")
    yield (terminal := Terminal(tmp_path, mail))
    terminal.tmux("kill-server", check=False)


def test_neomutt_shows_the_folder_before_it_files(terminal):
    terminal.write("confirm-filing", recipe("mutt and NeoMutt", "sh"))
    terminal.write("muttrc", "set folder=~/Mail\n" + recipe("mutt and NeoMutt", "muttrc"))
    terminal.open("neomutt", "-n", "-F", "muttrc", "-f", "Mail/INBOX")
    terminal.press("A")
    terminal.wait_for("File in Travel?")
    assert terminal.mail.where(terminal.message) == ["INBOX"]
    terminal.press("Enter")
    terminal.check_filed()


def test_aerc_files_a_thread(terminal):
    answer = terminal.mail.deliver(reply_to(terminal.message, sender="desk@travel.example"), flags="S")
    terminal.write(".config/aerc/aerc.conf", "")
    terminal.write(".config/aerc/binds.conf", recipe("aerc", "ini"))
    terminal.write(".config/aerc/accounts.conf", "[me]\nsource = maildir://~/Mail\nfrom = me@example.org\n")
    terminal.open("aerc")
    terminal.press("W")
    eventually(lambda: terminal.mail.where(answer) == terminal.mail.where(terminal.message) == ["Travel"])


def test_mu4e_files_the_message_at_point(terminal):
    terminal.run("mu", "init", "--maildir", str(terminal.mail.root))
    terminal.run("mu", "index")
    start = """(setq mu4e-sent-folder "/Bills" mu4e-drafts-folder "/Bills" mu4e-trash-folder "/Bills")
        (require 'mu4e) (mu4e t) (mu4e-search "maildir:/INBOX")"""
    terminal.write("init.el", f"{EMACS} {recipe('mu4e', 'elisp')} {start}")
    terminal.open("emacs", "-q", "-l", "init.el")
    terminal.press("C-c", "f")
    eventually(lambda: SUBJECT in terminal.run("mu", "find", "maildir:/Travel", check=False))
    assert terminal.mail.where(terminal.message) == ["Travel"]


@pytest.mark.parametrize("terminal", ["imap"], indirect=True)
def test_gnus_files_the_article_at_point(terminal):
    mail = terminal.mail
    terminal.write(".authinfo", f"machine 127.0.0.1 login {mail.user} password {PASSWORD}\n")
    start = f"""(setq gnus-select-method
          '(nnimap "127.0.0.1" (nnimap-server-port {mail.server.tls_port}) (nnimap-stream tls)))
        (gnus) (gnus-summary-read-group "INBOX" t t)"""
    terminal.write("init.el", f"{EMACS} {recipe('Gnus', 'elisp')} {start}")
    terminal.open("emacs", "-q", "-l", "init.el", showing="Continue connecting?")  # to a self-signed Dovecot
    terminal.press("s")
    terminal.wait_for(SUBJECT)
    terminal.press("C-c", "f")
    terminal.check_filed()


def test_notmuch_files_what_is_tagged_and_hears_of_it(terminal):
    terminal.write(".notmuch-config", f"[database]\npath={terminal.mail.root}\n")
    terminal.gnusmail.configure(recipe("notmuch", "toml"))
    terminal.run("notmuch", "new")
    terminal.run("notmuch", "tag", "+file", "+mine", "folder:INBOX")
    terminal.run("sh", "-c", recipe("notmuch", "sh"))
    assert SUBJECT in terminal.run("notmuch", "search", "folder:Travel and tag:mine and not tag:file")
