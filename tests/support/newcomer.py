"""Someone at a terminal, on a machine of their own: its home, keyring, DNS and service manager are stand-ins.

Run as a module, this is gnusmail with that DNS.
"""

import json
import os
import shlex
import socket
import sys
from contextlib import ExitStack
from pathlib import Path

import pexpect
from keyring.backend import KeyringBackend

from tests.support.product import COMMAND, Gnusmail, eventually

_REPOSITORY = Path(__file__).parents[2]
_MANAGER = """#!/bin/sh
echo "$*" >> {calls}
case "$*" in
{refused}) echo "Not allowed" >&2; exit 1 ;;
*show-user*) grep -q enable-linger {calls} && echo Linger=yes ;;
*restart*|bootstrap*|/Run*) setsid {service} </dev/null >/dev/null 2>&1 & ;;
esac
"""


class FreshMachine(ExitStack):
    def __init__(self, root):
        super().__init__()
        self.home, self._bin = root / "user", root / "bin"
        self._keyring, self._calls = root / "keyring.json", root / "calls"
        self.home.mkdir()
        self._bin.mkdir()
        self._keyring.write_text("{}")
        self._calls.touch()
        self.gnusmail = Gnusmail(root / "gnusmail")
        self.environment = self.gnusmail.environment = {
            "HOME": str(self.home),
            "GNUSMAIL_HOME": str(self.gnusmail.root),
            "PATH": f"{self._bin}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "TERM": "xterm",
            "PROMPT_TOOLKIT_NO_CPR": "1",
            "PYTHONPATH": str(_REPOSITORY),
            "PYTHON_KEYRING_BACKEND": "tests.support.newcomer.FileKeyring",
            "KEYRING_FILE": str(self._keyring),
        }
        self.has_service_managers()
        self.callback(eventually, lambda: not self.gnusmail.home.service_file.exists())
        self.callback(self.gnusmail.client.stop_service)

    def has_service_managers(self, refusing="nothing"):
        """They note each call, refuse those that match a shell pattern, and start the real service."""
        script = _MANAGER.format(
            calls=shlex.quote(str(self._calls)), refused=refusing, service=shlex.join((*COMMAND, "run"))
        )
        for name in ("systemctl", "launchctl", "schtasks", "loginctl"):
            (self._bin / name).write_text(script)
            (self._bin / name).chmod(0o755)

    def calls(self):
        return self._calls.read_text().splitlines()

    def secrets(self):
        return list(json.loads(self._keyring.read_text()).values())

    def files(self):
        return sorted(str(path.relative_to(self.home)) for path in self.home.rglob("*") if not path.is_dir())

    def opens(self, *arguments, **variables):
        terminal = Terminal(
            sys.executable,
            ["-m", __name__, *arguments],
            env=self.environment | variables,
            dimensions=(40, 200),
            encoding="utf-8",
            timeout=60,
        )
        terminal.delaybeforesend = None
        return self.enter_context(terminal)


class Terminal(pexpect.spawn):
    def sees(self, text):
        self.expect_exact(text)
        return self

    def answers(self, question, answer=""):
        self.sees(question).sees(": ").sendline(answer)
        return self

    def ends(self):
        self.expect(pexpect.EOF)
        assert "Traceback" not in self.before
        return self.wait()


class FileKeyring(KeyringBackend):
    priority = 0

    def get_password(self, service, username):
        return self._read().get(username)

    def set_password(self, service, username, password):
        self._write(self._read() | {username: password})

    def delete_password(self, service, username):
        self._write({name: secret for name, secret in self._read().items() if name != username})

    def _read(self):
        return json.loads(Path(os.environ["KEYRING_FILE"]).read_text())

    def _write(self, secrets):
        Path(os.environ["KEYRING_FILE"]).write_text(json.dumps(secrets))


def _resolve(name, kind, lifetime):
    import dns.rdata

    if name.startswith("_imaps.") and (record := os.environ.get("SRV_RECORD")):
        return [dns.rdata.from_text("IN", kind, record)]
    return []


def _this_machine_only(host, *arguments, look_up=socket.getaddrinfo, **options):
    if host != "127.0.0.1":
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
    return look_up(host, *arguments, **options)


if __name__ == "__main__":
    from gnusmail.cli.app import main

    if sys.argv[1] == "setup":
        import dns.resolver

        dns.resolver.resolve = _resolve
        socket.getaddrinfo = _this_machine_only
    sys.exit(main())
