"""Takes what is private out of an error, so that it can be shown to strangers."""

import re

from gnusmail.core.account import Account
from gnusmail.core.errors import GnusmailError, MissingExtraError, UnreachableError
from gnusmail.storage.errors import to_user_error
from gnusmail.storage.home import Home
from gnusmail.storage.state import state_file

# What follows a colon in a cause may be private, and is cut. After these starts it is the system's reason.
_WITH_SYSTEM_REASON = ("Cannot reach ", "Cannot read ", "The certificate of ")
_REST_OF_PATH = r".*?(?=: |\.?$)"
_PATTERNS = {
    r"(?<=gnusmail account sign-in ).*": "NAME",
    r"(?<=The display )\S+": "<display>",
    r'".*"': '"…"',
    r"(?<!\w)'.*'": "'…'",
    rf"(?<![\w/:])(?:[A-Za-z]:\\|~?/|\\\\){_REST_OF_PATH}": "<path>",
    r"\S+@\S*\w": "<address>",
}


def redact(error: Exception, home: Home, account: Account | None = None) -> GnusmailError:
    """The error without the paths, addresses, names and server's words that it may hold."""
    if isinstance(error, MissingExtraError):  # all its words are gnusmail's own
        return error
    explained = to_user_error(error)
    files = {str(home.settings_file): "config.toml"}
    if account:
        files[str(state_file(home, account.name))] = "The state file"

    def scrub(text: str) -> str:
        for file, name in files.items():
            text = text.replace(file, name)
        for pattern, mask in (_own_patterns(account) | _PATTERNS).items():
            text = re.sub(pattern, mask, text, flags=re.IGNORECASE | re.DOTALL)
        return text

    cause = scrub(explained.cause)
    own_words, colon, _ = cause.partition(": ")
    if colon and not (isinstance(error, UnreachableError) and cause.startswith(_WITH_SYSTEM_REASON)):
        cause = f"{own_words}{')' * (own_words.count('(') - own_words.count(')'))}."
    return GnusmailError(cause, scrub(explained.remedy))


def _own_patterns(account: Account | None) -> dict[str, str]:
    if not account:
        return {}
    paths = filter(None, (account.maildir, account.cafile))
    patterns = {rf"(?<!\w){re.escape(path)}{_REST_OF_PATH}": "<path>" for path in paths}
    host = re.sub(r":\d+$", "", account.imap or "").strip("[]")
    for value, mask in ((account.user, "<user>"), (host, "<server>")):
        if value:
            patterns[rf"(?<![\w<]){re.escape(value)}(?!\w|\.\w)"] = mask
    return patterns
