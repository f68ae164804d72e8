"""How well search ranks: on the Cystic Fibrosis collection, and on the mail that chose its settings.

python -m tests.benchmarks.search_quality DATA, where DATA holds cystic-fibrosis and enron-tuning.
"""

import random
import sys
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from xml.etree import ElementTree

from gnusmail.core.text import STOP_WORDS, own_text, topic, words
from gnusmail.mail.archive_mailbox import ArchiveMailbox
from gnusmail.mail.archives import find_archives
from gnusmail.mail.parsing import parse
from gnusmail.mining.matching import Matcher
from gnusmail.mining.phrases import mailbox_phrases
from gnusmail.mining.search.index import find_pending, index_pending, open_index
from gnusmail.mining.search.query import Query
from gnusmail.mining.search.ranking import DEFAULT_WEIGHTS, Weights, search
from tests.support.archives import write_enron
from tests.support.messages import make_message

TUNING = ("kean-s", "dasovich-j", "steffes-j", "shackleton-s", "mann-k", "hyatt-k")
DEPTH = 1239
# Each is its weights, and whether a query's phrases are AutoPhrase's instead of its pairs of words.
SYSTEMS = {
    "words": (Weights(phrases=0, feedback=0), False),
    "+ mined phrases": (Weights(phrases=0.6, feedback=0), True),
    "+ pairs": (DEFAULT_WEIGHTS._replace(feedback=0), False),
    "+ feedback": (DEFAULT_WEIGHTS._replace(phrases=0), False),
    "+ mined phrases + feedback": (DEFAULT_WEIGHTS._replace(phrases=0.6), True),
    "+ pairs + feedback (the default)": (DEFAULT_WEIGHTS, False),
}


@contextmanager
def indexed(mail):
    with tempfile.TemporaryDirectory() as scratch, open_index(Path(scratch, "index")) as index:
        source = ArchiveMailbox(write_enron(Path(scratch, "mail"), [("INBOX", raw) for raw in mail]))
        index_pending(index, source, find_pending(index, source))
        yield index


def scores(mail, questions):
    """For each question and system: the task, the system, average precision and precision at 10."""
    phrases = mailbox_phrases([parse(raw).message for raw in mail], tagged=True)
    matcher = Matcher(tuple(words(phrase.text)) for phrase in phrases)
    with indexed(mail) as index:
        for task, typed, relevant, ignored in questions:
            query = Query.parse(typed)
            mined = query._replace(phrases=list(map(" ".join, matcher.find(tuple(words(typed))))))
            for system, (weights, is_mined) in SYSTEMS.items():
                results = search(index, mined if is_mined else query, DEPTH, weights)
                hits = [one.message_id in relevant for one in results if one.message_id not in ignored]
                ranks = [rank for rank, hit in enumerate(hits, 1) if hit]
                precision = sum(found / rank for found, rank in enumerate(ranks, 1)) / len(relevant)
                yield task, system, precision, sum(hits[:10]) / 10


def cystic_fibrosis(root):
    def text(element, *tags):
        return " ".join(word for tag in tags for part in element.iter(tag) for word in part.text.split())

    mail = [
        make_message(
            text(record, "TITLE"),
            body="\n".join(
                [text(record, "ABSTRACT", "EXTRACT"), *(one.text for one in record.iter("TOPIC"))]
            ),
            date=0,
            headers={"Message-ID": f"<{int(text(record, 'RECORDNUM'))}>"},
        )
        for file in sorted(root.glob("cf7?.xml"))
        for record in ElementTree.parse(file).iter("RECORD")
    ]
    questions = [
        ("cystic-fibrosis", text(query, "QueryText"), {f"<{item.text}>" for item in query.iter("Item")}, ())
        for query in ElementTree.parse(root / "cfquery.xml").iter("QUERY")
    ]
    return mail, questions


def mail_tasks(root):
    """A folder's name asks for its mail, a subject for its folder's other threads, three words for one."""
    rng = random.Random(0)
    stored = [one for one in find_archives([root])[0] if one.folder]
    stored = rng.sample(stored, min(len(stored), 1500))
    mail = [(*parse(one.raw), one.folder) for one in stored]
    folders, threads = defaultdict(set), defaultdict(set)
    for message, number, folder in mail:
        folders[folder].add(number)
        threads[topic(message.subject).lower()].add(number)
    large = [folder for folder, held in folders.items() if len(held) >= 8]
    questions = [("folder name", name.rpartition("/")[2], folders[name], ()) for name in large[:30]]
    for message, number, folder in mail[:40]:
        subject = topic(message.subject).lower()
        if len(words(subject)) >= 4 and folder in large and (others := folders[folder] - threads[subject]):
            questions.append(("subject", subject, others, threads[subject]))
        title, body = (
            [word for word in words(text)[:80] if word.isalpha() and word not in STOP_WORDS]
            for text in (subject, own_text(message.body))
        )
        if title and len(body) > 8:
            start = rng.randrange(len(body) - 1)
            recalled = rng.choice([body[start : start + 2], rng.sample(body, 2)])
            questions.append(("known item", " ".join([rng.choice(title), *recalled]), {number}, ()))
    return [one.raw for one in stored], questions


def main(data):
    collections = [cystic_fibrosis(data / "cystic-fibrosis")]
    collections += [mail_tasks(data / "enron-tuning" / name) for name in TUNING]
    table = defaultdict(list)
    for mail, questions in collections:
        for task, system, *figures in scores(mail, questions):
            table[task, system].append(figures)
    for (task, system), rows in table.items():
        average, at_ten = map(mean, zip(*rows, strict=True))
        print(f"{task:16} {len(rows):3} queries  {system:33} MAP {average:.4f}  P@10 {at_ten:.4f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
