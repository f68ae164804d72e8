"""Made-up mail."""

import random
import time
from email import message_from_bytes
from email.header import Header
from email.utils import formatdate

_TOPICS = {
    "travel": "flight hotel booking boarding luggage itinerary airport departure seat passport",
    "bills": "invoice payment amount due statement balance receipt charge overdue account",
    "garden": "tomato seedling compost greenhouse pruning harvest soil watering bulbs hedge",
    "choir": "rehearsal soprano concert anthem tenor score conductor hymn chorus recital",
    "alpha": "milestone deadline prototype release review budget sprint roadmap launch specification",
}
TOPICS = tuple(_TOPICS)
MESSAGE_IDS = random.Random(0)  # apart from the global generator, which Hypothesis rewinds


def make_message(subject="Hello", *, sender="ann@example.org", body="Some text.", date=None, headers=None):
    """A message with a Message-ID of its own. `headers` adds or replaces some, and None leaves one out."""
    fields = {
        "From": sender,
        "To": "me@example.org",
        "Subject": subject if subject.isascii() else Header(subject, "utf-8").encode(),
        "Date": formatdate(time.time() if date is None else date, usegmt=True),
        "Message-ID": f"<{MESSAGE_IDS.getrandbits(128):032x}@example.org>",
        "Content-Type": "text/plain; charset=utf-8",
    } | (headers or {})
    head = "".join(f"{name}: {value}\n" for name, value in fields.items() if value is not None)
    return f"{head}\n{body}\n".replace("\n", "\r\n").encode()


def message_about(topic, number=0, **details):
    """Message `number` on one of TOPICS, from that topic's own few senders."""
    rng = random.Random(f"{topic} {number}")
    words = _TOPICS[topic].split()
    usual = {
        "subject": f"{' '.join(rng.sample(words, 3))} {number}",
        "sender": f"{rng.choice(['desk', 'news', 'office'])}@{topic}.example",
        "body": " ".join(rng.choices(words, k=25)),
    }
    return make_message(**usual | details)


def reply_to(raw, *, sender="me@example.org", body="Thank you.", date=None):
    parent = message_from_bytes(raw)
    references = f"{parent.get('References', '')} {parent['Message-ID']}".strip()
    headers = {"In-Reply-To": parent["Message-ID"], "References": references}
    return make_message(f"Re: {parent['Subject']}", sender=sender, body=body, date=date, headers=headers)
