"""An IMAP server in memory, to play the providers that Dovecot cannot. It knows only the commands we send."""

import base64
import re
import shlex
import socket
import socketserver
import ssl
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count

from imapclient import imap_utf7

from gnusmail.core.account import Account
from tests.support.dovecot import make_certificate


@dataclass(eq=False)
class ScriptedMessage:
    raw: bytes
    server_id: int
    flags: set[str]
    received: float
    modseq: int


@dataclass
class ScriptedFolder:
    attributes: str = ""
    messages: dict[int, ScriptedMessage] = field(default_factory=dict)  # by UID
    uidnext: int = 1


class RefusalError(Exception):
    """Its text is the tagged reply."""


class ScriptedServer(socketserver.ThreadingTCPServer):
    """Each provider's script is a subclass. `refusals` maps the start of a command to its tagged reply."""

    daemon_threads = True
    capabilities = "IMAP4rev1"
    namespaces = '(("" "/")) NIL NIL'
    given_folders = ()  # pairs of a name and its attributes
    permanent_flags = r"\Seen \Answered \Flagged \Deleted"
    starttls = False
    secret = "secret"
    success = "OK Success"

    def __init__(self, scratch):
        super().__init__(("127.0.0.1", 0), ScriptedSession)
        make_certificate(scratch)
        self.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self.tls.load_cert_chain(scratch / "cert.pem", scratch / "key.pem")
        way_in = "token_command" if "AUTH=XOAUTH2" in self.capabilities else "password_command"
        self.account = Account(
            "test",
            imap=f"127.0.0.1:{self.server_address[1]}",
            user="me@example.org",
            starttls=self.starttls,
            cafile=str(scratch / "cert.pem"),
            **{way_in: f"echo {self.secret}"},
        )
        self.folders = {
            name: ScriptedFolder(attributes) for name, attributes in (("INBOX", ""), *self.given_folders)
        }
        self.commands, self.refusals, self.sessions = [], {}, set()
        self.modseq = 1
        self._server_ids = count(1278455344230334865)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def deliver(self, raw, folder="INBOX", flags=(), received=None):
        message = ScriptedMessage(raw, next(self._server_ids), set(flags), received or time.time(), 0)
        self.put(message, folder)
        return message

    def put(self, message, name):
        folder = self.folders.setdefault(name, ScriptedFolder())
        if message not in folder.messages.values():
            folder.messages[folder.uidnext] = message
            folder.uidnext += 1
            self.touch(message)
            for session in list(self.sessions):
                if session.is_idling and session.selected == name:
                    session.say(f"* {len(folder.messages)} EXISTS")

    def take(self, message, name):
        folder = self.folders[name]
        folder.messages = {uid: other for uid, other in folder.messages.items() if other is not message}
        self.touch(message)

    def touch(self, message, *added_flags):
        message.flags.update(added_flags)
        message.modseq = self.modseq = self.modseq + 1

    def where(self, raw):
        return sorted(
            name
            for name, folder in self.folders.items()
            for message in folder.messages.values()
            if message.raw == raw and r"\Deleted" not in message.flags
        )

    def copy(self, message, target):
        self.put(replace(message, flags=set(message.flags)), target)

    def flag_deleted(self, message, name):
        self.touch(message, r"\Deleted")

    def visible(self, name):
        return dict(self.folders[name].messages)

    def check_size(self, messages):
        """May refuse a command that covers too many messages."""

    def size(self, message):
        return len(message.raw)

    def text(self, message, section):
        """None leaves the text out of the reply."""
        return message.raw.partition(b"\r\n\r\n")[0] + b"\r\n\r\n" if section else message.raw


class ScriptedSession(socketserver.BaseRequestHandler):
    """One client's connection."""

    selected = None
    is_idling = False

    def handle(self):
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.lines = self.request.makefile("rb")
        with suppress(OSError):
            if not self.server.starttls:
                self.encrypt()
            self.server.sessions.add(self)
            self.say("* OK ready")
            while line := self.read_line():
                self.execute(*line.split(" ", 1))
        self.server.sessions.discard(self)
        self.request.close()

    def execute(self, tag, command):
        self.server.commands.append(command)
        name, _, arguments = command.removeprefix("UID ").partition(" ")
        self.by_uid = command.startswith("UID ")
        try:
            for start, reply in self.server.refusals.items():
                if command.startswith(start):
                    raise RefusalError(reply)
            if (
                name in ("MOVE", "IDLE", "UNSELECT", "ENABLE")
                and name not in self.server.capabilities.split()
            ):
                raise RefusalError("BAD Unknown command")
            getattr(self, f"on_{name.lower()}", lambda _: None)(arguments)
            self.say(f"{tag} {self.server.success}")
        except RefusalError as refusal:
            self.say(f"{tag} {refusal}")
        if name == "STARTTLS":
            self.encrypt()

    def encrypt(self):
        self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        self.lines = self.request.makefile("rb")

    def disconnect(self):
        self.server.sessions.discard(self)
        socket.socket.shutdown(self.request, socket.SHUT_RDWR)

    def read_line(self):
        return self.lines.readline().decode().strip()

    def say(self, line, literal=None, rest=""):
        middle = b"" if literal is None else b" {%d}\r\n%s" % (len(literal), literal)
        self.request.sendall(line.encode() + middle + f"{rest}\r\n".encode())

    def on_capability(self, _):
        self.say(f"* CAPABILITY {self.server.capabilities}")

    def on_namespace(self, _):
        self.say(f"* NAMESPACE {self.server.namespaces}")

    def on_login(self, arguments):
        if shlex.split(arguments) != [self.server.account.user, self.server.secret]:
            raise RefusalError(f"NO Cannot sign in with {arguments}")

    def on_authenticate(self, _):
        self.say("+ ")
        if (
            base64.b64decode(self.read_line()).decode()
            != f"user=me@example.org\1auth=Bearer {self.server.secret}\1\1"
        ):
            self.say("+ " + base64.b64encode(b'{"status":"400"}').decode())
            raise RefusalError("BAD Not an empty answer" if self.read_line() else "NO AUTHENTICATE failed.")

    def on_list(self, arguments):
        for name, folder in list(self.server.folders.items()):
            self.say(f'* LIST ({folder.attributes}) "/"', imap_utf7.encode(name))
            if "STATUS" in arguments and r"\Noselect" not in folder.attributes:
                self.report(name, arguments)

    def on_create(self, arguments):
        (name,) = shlex.split(arguments)
        self.server.folders.setdefault(imap_utf7.decode(name.encode()), ScriptedFolder())

    def on_status(self, arguments):
        self.report(self.named(arguments), arguments)

    def on_select(self, arguments):
        self.selected = self.named(arguments)
        self.say(f"* {len(self.server.visible(self.selected))} EXISTS\r\n* OK [UIDVALIDITY 1] UIDs valid")
        self.say(f"* OK [PERMANENTFLAGS ({self.server.permanent_flags})] Flags permitted")

    on_examine = on_select

    def on_idle(self, _):
        self.is_idling = True
        self.say("+ idling")
        self.read_line()
        self.is_idling = False

    def on_search(self, arguments):
        *_, uids, criterion = arguments.split()
        flag, wanted = "\\" + criterion.removeprefix("UN").title(), not criterion.startswith("UN")
        found = [str(uid) for _, uid, message in self.chosen(uids) if (flag in message.flags) == wanted]
        if "RETURN" in arguments:
            self.say('* ESEARCH (TAG "x") UID' + f" ALL {','.join(found)}" * bool(found))
        else:
            self.say(" ".join(["* SEARCH", *found]))

    def on_fetch(self, arguments):
        since = re.search(r"CHANGEDSINCE (\d+)", arguments)
        body = re.search(r"BODY\.PEEK\[(\w*)\]<0\.(\d+)>", arguments)
        for position, uid, message in self.chosen(arguments.split()[0]):
            items = {
                "UID": uid,
                "X-GM-MSGID": message.server_id,
                "FLAGS": f"({' '.join(message.flags)})",
                "RFC822.SIZE": self.server.size(message),
                "INTERNALDATE": time.strftime('"%d-%b-%Y %H:%M:%S +0000"', time.gmtime(message.received)),
            }
            asked = " ".join(f"{name} {value}" for name, value in items.items() if name in arguments)
            start = f"* {position} FETCH ({asked}"
            if body and (text := self.server.text(message, body[1])) is not None:
                self.say(f"{start} BODY[{body[1]}]<0>", text[: int(body[2])], ")")
            elif not since or message.modseq > int(since[1]):
                self.say(f"{start})")

    def on_append(self, arguments):
        self.say("+ go ahead")
        raw = self.lines.read(int(arguments.rpartition("{")[2].removesuffix("}")))
        self.read_line()
        self.server.deliver(raw, self.named(arguments))

    def on_copy(self, arguments):
        uids, target = arguments.split(" ", 1)
        for *_, message in self.chosen(uids):
            self.server.copy(message, self.named(target))

    def on_move(self, arguments):
        self.on_copy(arguments)
        for *_, message in self.chosen(arguments.split()[0]):
            self.server.take(message, self.selected)

    def on_store(self, arguments):
        for *_, message in self.chosen(arguments.split()[0]):
            self.server.flag_deleted(message, self.selected)

    def on_expunge(self, arguments):
        for *_, message in self.chosen(arguments or "1:*"):
            if r"\Deleted" in message.flags:
                self.server.take(message, self.selected)

    def named(self, arguments):
        if (name := imap_utf7.decode(shlex.split(arguments)[0].encode())) not in self.server.folders:
            raise RefusalError("NO [TRYCREATE] No such folder")
        return name

    def report(self, name, wanted):
        messages = self.server.visible(name).values()
        unseen = sum(r"\Seen" not in message.flags for message in messages)
        uidnext = self.server.folders[name].uidnext
        counts = f"MESSAGES {len(messages)} UIDNEXT {uidnext} UIDVALIDITY 1 UNSEEN {unseen}"
        modseq = f" HIGHESTMODSEQ {self.server.modseq}" * ("HIGHESTMODSEQ" in wanted)
        self.say("* STATUS", imap_utf7.encode(name), f" ({counts}{modseq})")

    def chosen(self, numbers):
        messages = self.server.visible(self.selected)
        last = str(max(messages, default=0) if self.by_uid else len(messages))
        spans = [[int(end) for end in span.split(":")] for span in numbers.replace("*", last).split(",")]
        chosen = [
            (position, uid, message)
            for position, (uid, message) in enumerate(messages.items(), 1)
            if any(min(span) <= (uid if self.by_uid else position) <= max(span) for span in spans)
        ]
        self.server.check_size(chosen)
        return chosen
