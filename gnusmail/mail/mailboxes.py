"""Opens an account's mailbox, importing only the backend that it needs."""

from dataclasses import asdict
from pathlib import Path

from gnusmail.core.account import Account
from gnusmail.core.errors import GnusmailError
from gnusmail.core.mailbox import Mailbox
from gnusmail.core.paths import expand_path


def open_mailbox(account: Account, secret: str | None = None, *, account_dir: Path | None = None) -> Mailbox:
    """Connects to nothing yet. `secret` is a password or access token to use instead of the stored one.

    What must outlast the process, such as the wait after a refused password, is kept in `account_dir`.
    """
    for key, value in asdict(account).items():
        if isinstance(value, str) and "\0" in value:
            raise GnusmailError(
                f'"{key}" of the account "{account.name}" holds a NUL character.',
                "Take it out of config.toml. A path with backslashes goes in single quotes.",
            )
    if account.maildir:
        from gnusmail.mail.maildir.mailbox import MaildirMailbox

        return MaildirMailbox(expand_path(account.maildir))

    from gnusmail.mail.imap.mailbox import ImapMailbox
    from gnusmail.mail.imap.throttle import Throttle
    from gnusmail.mail.signin.backoff import SignInBackoff
    from gnusmail.mail.signin.credentials import Credentials

    backoff = SignInBackoff(account_dir) if account_dir else None
    return ImapMailbox(account, Credentials(account, secret, backoff), Throttle(account_dir))
