"""Made-up mail, written to disk as each kind of archive."""

import random
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

START = datetime(2026, 3, 2, 8, tzinfo=UTC)
TOPICS = {
    "Garden": "roses compost seeds pruning hedge tulips",
    "Travel": "flight hotel passport luggage booking airport",
    "Work/Budget": "forecast invoice quarter spending audit ledger",
    "Work/Hiring": "candidate interview salary offer vacancy referee",
}


def archive_message(subject, body="Hello.", hours=0, sender="ann@example.org"):
    date = format_datetime(START + timedelta(hours=hours))
    return f"From: {sender}\nTo: me@example.org\nDate: {date}\nSubject: {subject}\n\n{body}\n".encode()


def filed_mail(count, seed=1):
    """Pairs of folder and message, oldest first, five hours apart. The words give the folder away."""
    rng = random.Random(seed)
    mail = []
    for number in range(count):
        folder = rng.choice(list(TOPICS))
        subject, body = (" ".join(rng.sample(TOPICS[folder].split(), size)) for size in (2, 4))
        mail.append((folder, archive_message(subject, body, hours=5 * number)))
    return mail


def write_enron(root, mail):
    names = {"INBOX": "inbox", "Sent": "sent_items", "Trash": "deleted_items"}
    for number, (folder, raw) in enumerate(mail, 1):
        _append(root / names.get(folder, folder) / f"{number}.", raw)
    return root


def write_maildir_plus(root, mail):
    return _write_maildir(root, mail, lambda name: "" if name == "INBOX" else f".{name.replace('/', '.')}")


def write_maildir_plain(root, mail):
    return _write_maildir(root, mail, str)


def write_mbox(root, mail):
    """As Thunderbird lays it out."""
    for folder, raw in mail:
        path = folder.replace("INBOX", "Inbox").replace("/", ".sbd/")
        _append(
            root / path, b"From - Mon Mar 02 08:00:00 2026\n" + raw.replace(b"\nFrom ", b"\n>From ") + b"\n"
        )
        (root / f"{path}.msf").write_text('// <!-- <mdb:mork:z v="1.4"/> -->')
    return root


def _write_maildir(root, mail, directory_of):
    for folder in {"INBOX", *(folder for folder, _ in mail)}:
        for part in ("cur", "new", "tmp"):
            (root / directory_of(folder) / part).mkdir(parents=True, exist_ok=True)
    for number, (folder, raw) in enumerate(mail):
        _append(
            root / directory_of(folder) / (f"cur/{number}.host:2,S" if number % 2 else f"new/{number}.host"),
            raw,
        )
    return root


def _append(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("ab") as opened:
        opened.write(content)
