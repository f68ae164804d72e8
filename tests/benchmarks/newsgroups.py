"""20 Newsgroups as one stream."""

from gnusmail.mail.archives import ArchivedMessage, find_archives
from gnusmail.mail.parsing import parse


def newsgroup_stream(data):
    """Pairs of a message and its group. Most have no date, so their SHA-1 shuffles them."""
    stored = [one for archive in find_archives([data / "20news"]) for one in archive]
    return [(parse(one.raw).message, one.folder) for one in sorted(stored, key=ArchivedMessage.sha1)]
