"""How well messages cluster, and how often `propose` finds a folder that was emptied into the inbox.

python -m tests.benchmarks.grouping MAILBOXES, such as DATA/enron-ten.
"""

import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import mean

from gnusmail.core.mailbox import Role
from gnusmail.core.text import words
from gnusmail.mail.archive_mailbox import ArchiveMailbox
from gnusmail.mail.archives import find_archives
from gnusmail.mining.grouping import proposals
from gnusmail.mining.grouping.clustering import affinities, groups_after, merges, reassign
from gnusmail.mining.grouping.vectors import Vectors, people_of, words_of
from gnusmail.mining.matching import Matcher
from gnusmail.mining.phrases import mailbox_phrases, text_of
from gnusmail.mining.reading import read_newest

LARGE = 30


def purity(messages, folders, terms):
    times = [message.date and message.date.timestamp() for message in messages]
    affinity = affinities(Vectors(terms, map(people_of, messages)).similarities(len(messages)), times)
    groups = groups_after(merges(affinity)[: len(messages) - len(set(folders))], len(messages))
    clusters = defaultdict(Counter)
    for group, folder in zip(reassign(affinity, groups, smallest=1, floor=0), folders, strict=True):
        clusters[group][folder] += 1
    return sum(max(cluster.values()) for cluster in clusters.values()) / len(messages)


def purities(filed):
    sizes = Counter(item.folder for item in filed)
    messages, folders = zip(
        *((one.message, one.folder) for one in filed if sizes[one.folder] >= 3), strict=True
    )
    terms = list(map(words_of, messages))
    matcher = Matcher(tuple(words(phrase.text)) for phrase in mailbox_phrases(messages, tagged=True))
    with_phrases = [
        [*own, *map(" ".join, matcher.find(tuple(words(text_of(message)))))]
        for own, message in zip(terms, messages, strict=True)
    ]
    return {
        "words": purity(messages, folders, terms),
        "with phrases": purity(messages, folders, with_phrases),
        "without dates": purity([replace(message, date=None) for message in messages], folders, terms),
    }


def is_found(inbox, emptied, kept):
    """Whether one proposal is 80% the emptied messages, and holds half of them."""
    for group in proposals.new_groups(proposals.documents([*emptied, *inbox]), proposals.documents(kept)):
        hits = sum(member < len(emptied) for member in group)
        if hits >= 0.8 * len(group) and hits >= 0.5 * len(emptied):
            return True
    return False


def remember_words():
    """Each message is asked about once for each folder, and splitting it takes most of the time."""
    known = {}
    proposals.words_of = lambda one: known.get(id(one)) or known.setdefault(id(one), words_of(one))


def main(root):
    purity_by_mailbox, found = [], []
    for archive in find_archives([root]):
        source = ArchiveMailbox(archive.root)
        roles = {name: role for name, role in source.folders() if role is Role.INBOX or role.takes_mail}
        members = read_newest(source, list(roles), sys.maxsize)
        inbox = [item for item in members if roles[item.folder] is Role.INBOX]
        filed = [item for item in members if roles[item.folder].takes_mail]
        remember_words()
        purity_by_mailbox.append(purities(filed))
        results = [
            is_found(
                inbox,
                [one for one in filed if one.folder == name],
                [one for one in filed if one.folder != name],
            )
            for name, size in Counter(item.folder for item in filed).items()
            if size >= LARGE
        ]
        found += results
        print(
            f"{archive.name}: found {sum(results)} of {len(results)} among {len(inbox)} unfiled", flush=True
        )
    print(f"found {sum(found)} of {len(found)} folders: {mean(found):.1%}")
    for variant in purity_by_mailbox[0]:
        print(f"purity, {variant}: {mean(figures[variant] for figures in purity_by_mailbox):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
