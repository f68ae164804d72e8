"""Real mbsync and offlineimap, each keeping a Maildir in step with a user of the test Dovecot."""

import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from gnusmail.core.account import Account
from tests.support.dovecot import PASSWORD, program

_MBSYNC = """
IMAPStore far
Host 127.0.0.1
Port {imap.server.port}
User {imap.user}
PassCmd "{imap.account.password_command}"
SSLType None
AuthMechs LOGIN

MaildirStore near
{store}

Channel all
Far :far:
Near :near:
Patterns {patterns}
Create {create}
Expunge Both
{channel}
"""
_STORES = {
    "Maildir++": "Inbox {root}\nSubFolders Maildir++",
    "Verbatim": "Path {root}/\nInbox {root}/INBOX\nSubFolders Verbatim",
    "Legacy": "Path {root}/\nInbox {root}/INBOX\nSubFolders Legacy",
    "Flatten": "Path {root}/\nInbox {root}/INBOX\nFlatten .",
}
_OFFLINEIMAP = """
[general]
accounts = mail
fsync = no

[Account mail]
localrepository = near
remoterepository = far

[Repository near]
type = Maildir
localfolders = {root}
{local}

[Repository far]
type = IMAP
remotehost = 127.0.0.1
remoteport = {imap.server.port}
remoteuser = {imap.user}
remotepass = {password}
ssl = no
starttls = no
auth_mechanisms = PLAIN
createfolders = {create}
"""


class RealSynchroniser:
    """Its settings and state lie under `home`, and its Maildir is `root`."""

    def __init__(self, imap, home):
        self.imap, self.home, self.root = imap, home, home / "Mail"
        self.account = Account("test", maildir=str(self.root))
        self.root.mkdir(parents=True)
        (home / "kept").mkdir()  # for a state that is not in its usual place

    def files(self):
        """The directory of each message's file, relative to the root."""
        files = (*self.root.rglob("cur/*"), *self.root.rglob("new/*"))
        return sorted(file.parent.parent.relative_to(self.root).as_posix() for file in files)

    @contextmanager
    def out_of_sight(self, hide=True, keep=""):
        """Takes its settings and state away for a while, as if they were kept in an unusual place."""
        hidden = [path for path in self.home.iterdir() if hide and path != self.root and path.name != keep]
        away = Path(tempfile.mkdtemp(dir=self.home.parent))
        for path in hidden:
            path.rename(away / path.name)
        yield
        for path in hidden:
            (away / path.name).rename(path)

    def _run(self, *command):
        """A folder that cannot be synchronised is an error to both programs, and the rest go on."""
        environment = {"HOME": str(self.home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=90)


def mbsync_settings(imap, root, style="Verbatim", store="", channel="", create="Near", patterns="*"):
    """The text of an mbsyncrc. `store` and `channel` are more lines for those sections."""
    store = f"{_STORES[style].format(root=root)}\n{store}"
    return _MBSYNC.format(imap=imap, store=store, channel=channel, create=create, patterns=patterns)


def age_folders(root):
    """mbsync waits for a folder that has changed within this second."""
    for directory in (*root.rglob("cur"), *root.rglob("new")):
        os.utime(directory, (time.time() - 5,) * 2)


class RealMbsync(RealSynchroniser):
    """`store` and `channel` are more lines for those sections."""

    def __init__(self, imap, home, style="Verbatim", store="", channel=""):
        super().__init__(imap, home)
        self._sections = style, store, channel

    def sync(self, create_on_server=False, patterns="*"):
        create = "Both" if create_on_server else "Near"
        settings = mbsync_settings(self.imap, self.root, *self._sections, create, patterns)
        (self.home / ".mbsyncrc").write_text(settings)
        return self.sync_as_configured()

    def sync_as_configured(self):
        age_folders(self.root)
        return self._run(program("mbsync"), "-qq", "-a")


class RealOfflineimap(RealSynchroniser):
    """`local` is more lines for the Maildir's section."""

    def __init__(self, imap, home, local=""):
        super().__init__(imap, home)
        self._local = local

    def sync(self, create_on_server=False):
        settings = _OFFLINEIMAP.format(
            imap=self.imap, root=self.root, local=self._local, password=PASSWORD, create=create_on_server
        )
        (self.home / ".offlineimaprc").write_text(settings)
        return self._run(program("offlineimap"), "-o", "-u", "quiet")
