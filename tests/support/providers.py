"""How each provider differs, going by its own pages and by bug reports rather than by the service itself."""

from tests.support.scripted_server import RefusalError, ScriptedServer


class Gmail(ScriptedServer):
    """A folder is a label on a message that is kept once, and HIGHESTMODSEQ is the whole account's."""

    capabilities = """IMAP4rev1 UNSELECT IDLE NAMESPACE ID X-GM-EXT-1 UIDPLUS ENABLE MOVE CONDSTORE ESEARCH
        LIST-EXTENDED LIST-STATUS SPECIAL-USE AUTH=XOAUTH2""".replace("\n", "")
    all_mail = "[Gmail]/Alle Nachrichten"
    sent = "[Gmail]/Gesendet"
    given_folders = (
        ("[Gmail]", r"\Noselect"),
        (all_mail, r"\All"),
        (sent, r"\Sent"),
        ("[Gmail]/Markiert", r"\Flagged"),
        ("[Gmail]/Wichtig", r"\Important"),
        ("[Gmail]/Papierkorb", r"\Trash"),
    )

    def deliver(self, *arguments, **details):
        message = super().deliver(*arguments, **details)
        self.put(message, self.all_mail)
        return message

    def copy(self, message, target):
        self.put(message, target)

    def take(self, message, name):
        if name == self.sent:
            raise AssertionError("Sent is a label that cannot be taken off")
        super().take(message, name)

    def flag_deleted(self, message, name):
        self.take(message, name)  # with Auto-Expunge on, as it is by default


class Microsoft(ScriptedServer):
    capabilities = "IMAP4 IMAP4rev1 AUTH=XOAUTH2 SASL-IR UIDPLUS MOVE ID UNSELECT CHILDREN IDLE NAMESPACE"
    given_folders = (
        *((name, "") for name in ("Calendar", "Calendar/Birthdays", "Contacts", "Journal", "Notes", "Tasks")),
        *((name, "") for name in ("Outbox", "Conversation History", "Sync Issues", "Sync Issues/Conflicts")),
        ("Deleted Items", r"\Trash"),
        ("Junk Email", r"\Junk"),
    )

    def expire_token(self):
        for session in list(self.sessions):
            session.say("* BYE Session invalidated - AccessTokenExpired")
            session.disconnect()


class ICloud(ScriptedServer):
    """Has no MOVE, and leaves out the text of a message as many times as `withheld` says."""

    capabilities = "IMAP4rev1 CONDSTORE ENABLE NAMESPACE UIDPLUS UNSELECT ESEARCH ID IDLE LIST-STATUS"
    given_folders = (("Sent Messages", r"\Sent"), ("Deleted Messages", r"\Trash"), ("Notes", ""))

    def __init__(self, scratch):
        super().__init__(scratch)
        self.withheld = {}

    def text(self, message, section):
        if self.withheld.get(message):
            self.withheld[message] -= 1
            return None
        return super().text(message, section)


class Yahoo(ScriptedServer):
    """Shows a folder's newest 10 messages and takes 4 to a command, for the real 10,000 and 1,000."""

    capabilities = (
        "IMAP4rev1 ID MOVE NAMESPACE UIDPLUS UNSELECT IDLE LIST-EXTENDED LIST-STATUS MESSAGELIMIT=4"
    )
    given_folders = (("Bulk", r"\Junk"), ("Draft", r"\Drafts"))

    def visible(self, name):
        return dict(list(super().visible(name).items())[-10:])

    def check_size(self, messages):
        if len(messages) > 4:
            raise RefusalError("NO [MESSAGELIMIT 4] Too many messages")


class ProtonBridge(ScriptedServer):
    capabilities = "IMAP4rev1 STARTTLS ID IDLE MOVE UIDPLUS UNSELECT"
    starttls = True
    given_folders = (
        ("Folders", r"\Noselect"),
        ("Labels", r"\Noselect"),
        ("All Mail", r"\All"),
        ("Starred", r"\Flagged"),
        ("Archive", r"\Archive"),
    )
