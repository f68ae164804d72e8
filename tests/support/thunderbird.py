"""A real Thunderbird with the add-on, on a screen of its own, in a network namespace that has only loopback.

Unix sockets cross namespaces, so socat carries IMAP out through one, and Marionette in through another.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from gnusmail.desktop.thunderbird.installation import ADD_ON_ID
from tests.support.dovecot import PASSWORD
from tests.support.product import COMMAND, eventually
from tests.support.screen import Screen

_NAMESPACE = ("unshare", "--map-root-user", "--net")
_INSIDE = """
PATH=$PATH:/usr/sbin ip link set lo up
socat TCP-LISTEN:1143,bind=127.0.0.1,fork,nodelay UNIX-CONNECT:imap &
socat UNIX-LISTEN:marionette,fork TCP:127.0.0.1:2828,nodelay,retry=1200,interval=0.1 &
exec thunderbird --marionette --remote-allow-system-access --no-remote --profile profile
"""
_PREFERENCES = {
    "extensions.autoDisableScopes": 0,
    "mail.accountmanager.accounts": "account1",
    "mail.accountmanager.defaultaccount": "account1",
    "mail.account.account1.server": "server1",
    "mail.account.account1.identities": "id1",
    "mail.identity.id1.useremail": "me@example.org",
    "mail.identity.id1.valid": True,
    "mail.server.server1.type": "imap",
    "mail.server.server1.name": "me@example.org",
    "mail.server.server1.hostname": "127.0.0.1",
    "mail.server.server1.port": 1143,
    "mail.server.server1.socketType": 0,
    "mail.server.server1.authMethod": 3,
    "mail.server.server1.using_subscription": False,
    "mail.server.server1.login_at_startup": False,
    "mail.biff.show_alert": False,
    "mail.biff.play_sound": False,
    "mail.provider.suppress_dialog_on_startup": True,
    "mail.rights.version": 1000,
    "mail.shell.checkDefaultClient": False,
    "mail.spotlight.firstRunDone": True,
    "mail.inappnotifications.enabled": False,
    "mailnews.start_page.enabled": False,
    "mailnews.database.global.indexer.enabled": False,
    "app.update.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.manage-offline-status": False,
}
_PRELUDE = """
const pane = window.document.getElementById("tabmail").currentAbout3Pane;
const server = MailServices.accounts.defaultAccount.incomingServer;
const button = () => pane.messageBrowser.contentDocument.querySelector("[id^=gnusmail]");
const indexOf = (subject) => pane.gDBView ? [...Array(pane.gDBView.rowCount).keys()].find(
    (row) => pane.gDBView.getMsgHdrAt(row).mime2DecodedSubject == subject) ?? -1 : -1;
"""


class Thunderbird(ExitStack):
    """It shows the inbox of `imap`. The add-on is installed by `gnusmail thunderbird install`."""

    def __init__(self, gnusmail, imap):
        super().__init__()
        self._gnusmail, self._imap = gnusmail, imap

    def __enter__(self):
        try:
            self._start()
        except BaseException:
            self.close()
            raise
        return self

    def script(self, source, *arguments):
        """Runs JavaScript in the main window. It may use `await`."""
        script = {
            "script": f"return (async () => {{ {_PRELUDE} {source} }})()",
            "args": arguments,
            "sandbox": "system",
        }
        return self._command("WebDriver:ExecuteScript", **script)["value"]

    def lists(self, subject):
        return self.script("return indexOf(arguments[0]) >= 0", subject)

    def select(self, *subjects):
        self.script("server.rootFolder.getChildNamed('Inbox').updateFolder(null)")
        eventually(lambda: all(map(self.lists, subjects)))
        self.script("pane.threadTree.selectedIndices = [...arguments].map(indexOf)", *subjects)

    def label(self):
        """What the button in the message's header says."""
        return self.script(
            """const shown = button()?.getAttribute("hideWebExtensionLabel") == "false";
               return shown ? button().getAttribute("label") : "";"""
        )

    def toolbar_label(self):
        return self.script("return window.document.querySelector('.unified-toolbar [extension]').innerText")

    def has_popup(self):
        return bool(self._screen.windows("^gnusmail"))

    def popup(self):
        """The popup's text, which is empty while it is closed."""
        if not self.has_popup():
            return ""
        return self.script(
            """const popup = Services.wm.getMostRecentWindow("mail:extensionPopup");
               const page = popup?.getBrowser?.()?.browsingContext?.currentWindowGlobal;
               const actor = page?.getActor("MarionetteCommands");
               const text = actor?.executeScript("return document.body.innerText", [], {});
               return (await text?.catch(() => "")) ?? "";"""
        )

    def press(self, *keys):
        self._focus_top_window()
        self._screen.xdotool("key", *keys)

    def type(self, text):
        self._focus_top_window()
        self._screen.xdotool("type", text)

    def _focus_top_window(self):
        """As a window manager would."""
        (window,) = eventually(lambda: self._screen.windows("^gnusmail") or self._screen.windows("^Inbox"))
        self._screen.xdotool("windowfocus", "--sync", window)

    def _start(self):
        needed = ("thunderbird", "socat", "ip", "unshare")
        assert all(map(shutil.which, needed)), (
            "The add-on's test needs: apt install thunderbird socat iproute2"
        )
        refusal = subprocess.run((*_NAMESPACE, "true"), capture_output=True, text=True).stderr
        assert not refusal, f"The add-on's test needs user namespaces to be allowed: {refusal}"
        self._screen = self.enter_context(Screen(has_tray=False))
        self._root = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="thunderbird-")))
        self.environment = self._screen.environment | {"HOME": str(self._root)}
        self._make_profile()
        self._run("socat", "UNIX-LISTEN:imap,fork", f"TCP:127.0.0.1:{self._imap.server.port},nodelay")
        self._run(*_NAMESPACE, "sh", "-c", _INSIDE)
        eventually((self._root / "profile/MarionetteActivePort").exists, within=120)
        connection = self.enter_context(socket.socket(socket.AF_UNIX))
        connection.settimeout(120)
        connection.connect(str(self._root / "marionette"))
        self._marionette = self.enter_context(connection.makefile("rwb"))
        self._receive()  # its greeting
        self._command("WebDriver:NewSession")
        self._command("Marionette:SetContext", value="chrome")
        eventually(lambda: self.script("return !!pane?.folderTree"))
        self.script(
            """window.moveTo(0, 0);
               window.resizeTo(1280, 800);
               server.password = arguments[0];
               server.performExpand(null);""",
            PASSWORD,
        )
        eventually(
            lambda: self.script("return server.rootFolder.descendants.length") > len(self._imap.folders()) - 1
        )
        self.script("pane.displayFolder(server.rootFolder.getChildNamed('Inbox'))")

    def _command(self, name, **parameters):
        """Marionette's messages are JSON, each after its length and a colon."""
        body = json.dumps([0, 0, name, parameters]).encode()
        self._marionette.write(b"%d:%b" % (len(body), body))
        self._marionette.flush()
        *_, error, result = self._receive()
        assert not error, error
        return result

    def _receive(self):
        length = b""
        while (digit := self._marionette.read(1)).isdigit():
            length += digit
        return json.loads(self._marionette.read(int(length)))

    def _make_profile(self):
        environment = self.environment | {"GNUSMAIL_HOME": str(self._gnusmail.root)}
        subprocess.run((*COMMAND, "thunderbird", "install"), env=environment, check=True, capture_output=True)
        (add_on,) = self._root.rglob("*.xpi")
        (extensions := self._root / "profile/extensions").mkdir(parents=True)
        shutil.copy(add_on, extensions / f"{ADD_ON_ID}.xpi")
        preferences = _PREFERENCES | {"mail.server.server1.userName": self._imap.user}
        (self._root / "profile/user.js").write_text(
            "".join(f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items())
        )

    def _run(self, *command):
        process = subprocess.Popen(command, cwd=self._root, env=self.environment, start_new_session=True)
        self.callback(_kill_group, process)


def _kill_group(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
