"""A real Dovecot 2.3 in a temporary folder, on loopback. Any user signs in with PASSWORD."""

import grp
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from gnusmail.core.account import Account

PASSWORD = "sécret-word"
MAIL_PROGRAM = "a mail program"  # how the user's own sessions name themselves in the rawlog

_CAPABILITIES = """IMAP4rev1 SASL-IR LITERAL+ ID ENABLE IDLE NAMESPACE UNSELECT CHILDREN UIDPLUS LIST-EXTENDED
    CONDSTORE ESEARCH LIST-STATUS MOVE SPECIAL-USE"""
EXTENSIONS = tuple(_CAPABILITIES.split()[1:])

_CONFIGURATION = """
base_dir = {root}/run
state_dir = {root}/run
log_path = {root}/log
protocols = imap
listen = 127.0.0.1
default_login_user = {login}
default_internal_user = {internal}
default_internal_group = {group}
first_valid_uid = 1
auth_failure_delay = 0
auth_mechanisms = plain xoauth2
mail_location = maildir:~/Maildir{layout}
mail_fsync = never
ssl_cert = <{root}/cert.pem
ssl_key = <{root}/key.pem
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={owner.pw_uid} gid={owner.pw_gid} home={root}/home/%u
}}
namespace inbox {{
  inbox = yes
  prefix = {prefix}
  separator = {separator}
  mailbox Postkorb {{
    special_use = \\Sent
  }}
}}
protocol imap {{
  rawlog_dir = {root}/home/%u
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
"""
COMPRESSING = (
    "mail_plugins = $mail_plugins zlib\nprotocol imap {\n  mail_plugins = $mail_plugins imap_zlib\n}\n"
)
_QUOTA = """
mail_plugins = quota
plugin {{
  quota = count:User
  quota_vsizes = yes
  quota_rule = *:messages={}
}}
"""


class Dovecot:
    """`hide` names capabilities to leave out, `quota` is a number of messages, and `extra` is more settings.

    A folder called Postkorb has the attribute \\Sent.
    """

    def __init__(self, *, hide=(), prefix="", separator=".", quota=None, extra=""):
        self.prefix, self.separator = prefix, separator
        self.root = Path(tempfile.mkdtemp(prefix="dovecot"))  # short, for it holds Unix sockets
        self.cafile = self.root / "cert.pem"
        self._settings = self.root / "dovecot.conf"
        self._owner = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
        shown = " ".join(name for name in _CAPABILITIES.split() if name not in hide)
        self._extra = f"imap_capability = {shown}\n" * bool(hide) + _QUOTA.format(quota) * bool(quota) + extra
        self.root.chmod(0o755)
        (self.root / "home").mkdir()
        self.hand_over(self.root / "home")
        make_certificate(self.root)
        for _ in range(5):  # another test may take a port first
            self.port, self.tls_port = free_port(), free_port()
            self._configure()
            if self.start():
                return
        raise RuntimeError(f"Dovecot did not start: {(self.root / 'stderr').read_text()}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.root, ignore_errors=True)

    def start(self):
        with (self.root / "stderr").open("w") as errors:
            command = [program("dovecot"), "-F", "-c", self._settings]
            self._process = subprocess.Popen(command, stderr=errors, start_new_session=True)
        while self._process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), timeout=5) as probe:
                if b"Dovecot" in probe.recv(1000) and (self.root / "run/master.pid").exists():
                    return True
            time.sleep(0.02)
        return False

    def stop(self):
        """Ends its sessions too, and at once."""
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        (self.root / "run/master.pid").unlink(missing_ok=True)

    def account(self, user, *, name="test", port=None, **changes):
        """`port` is that of a relay, if there is one in between."""
        usual = {
            "imap": f"127.0.0.1:{port or (self.port if changes.get('starttls') else self.tls_port)}",
            "user": user,
            "cafile": str(self.cafile),
            "password_command": f"cat {self.root / 'password'}",
        }
        return Account(name, **usual | changes)

    def maildir(self, user):
        return self.root / "home" / user / "Maildir"

    def hand_over(self, folder):
        """Gives the server files that a test has written, for mail cannot belong to root."""
        subprocess.run(["chown", "-R", str(self._owner.pw_uid), folder], check=True)

    def doveadm(self, *arguments):
        subprocess.run(
            [program("doveadm"), "-c", self._settings, *arguments], check=True, stdout=subprocess.DEVNULL
        )

    def commands(self, user):
        """What gnusmail has sent after signing in, without the tags."""
        return [line.partition(" ")[2] for line in self._rawlog(user, ".in")]

    def replies(self, user):
        return self._rawlog(user, ".out")

    def log(self):
        return (self.root / "log").read_text()

    def _rawlog(self, user, suffix):
        logs = (
            path
            for path in self.maildir(user).parent.glob("*.in")
            if MAIL_PROGRAM.encode() not in path.read_bytes()
        )
        lines = (
            line
            for path in logs
            for line in path.with_suffix(suffix).read_text(errors="replace").splitlines()
        )
        return [line.partition(" ")[2] for line in sorted(lines, key=lambda line: line.partition(" ")[0])]

    def _configure(self):
        is_root, me = os.getuid() == 0, self._owner.pw_name
        (self.root / "password").write_text(f"{PASSWORD}\n")
        settings = _CONFIGURATION.format(
            **vars(self),
            login="dovenull" if is_root else me,
            internal="dovecot" if is_root else me,
            group="dovecot" if is_root else grp.getgrgid(os.getgid()).gr_name,
            owner=self._owner,
            layout=":LAYOUT=fs" * (self.separator == "/"),
            password=PASSWORD,
        )
        self._settings.write_text(settings + self._extra)


def program(name):
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    assert path, f"The tests need {name}. On Debian: apt-get install dovecot-imapd isync openssl"
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def make_certificate(folder):
    """Writes cert.pem and key.pem, for this machine only."""
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=localhost"
    names = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    subprocess.run(
        [program("openssl"), *request.split(), *names.split()], cwd=folder, check=True, capture_output=True
    )
