import random
from dataclasses import replace

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from gnusmail.core import Message
from gnusmail.mail.parsing import fingerprint, parse
from gnusmail.mining.grouping.clustering import merges
from gnusmail.mining.grouping.naming import Namer
from gnusmail.mining.grouping.proposals import propose
from gnusmail.mining.grouping.vectors import Vectors
from gnusmail.mining.reading import FolderMessage
from tests.mining.prose import messages
from tests.support.messages import TOPICS, make_message, message_about


def read(raw, folder):
    return FolderMessage(*parse(raw), fingerprint(raw), folder)


def about(topic, numbers):
    return [read(message_about(topic, number), topic) for number in numbers]


def scattered(count):
    rng = random.Random(0)
    texts = (" ".join(f"word{rng.randrange(2000)}" for _ in range(30)) for _ in range(count))
    return [
        read(make_message(text[:20], body=text, sender=f"{n}@example.org"), "")
        for n, text in enumerate(texts)
    ]


def contents(proposals):
    return sorted(sorted(item.folder for item in proposal.members) for proposal in proposals)


def test_merges_are_those_of_average_linkage():
    distances = np.random.default_rng(0).random(40 * 39 // 2)
    found = [1 - merge.similarity for merge in merges(1 - squareform(distances).astype(np.float32))]
    assert found == pytest.approx(linkage(distances, "average")[:, 2], abs=1e-5)


def test_similarity_to_a_group_is_the_mean_of_the_similarities():
    random = np.random.default_rng(0)
    vectors = Vectors(random.zipf(1.3, (90, 12)).astype(str), random.zipf(2, (90, 2)).astype(str))
    similarities, group = vectors.similarities(90), np.arange(10)
    assert similarities.max() <= 1.0001
    assert vectors.similarity_to(group) == pytest.approx(
        similarities[:, group].sum(axis=1) / ([9] * 10 + [10] * 80), abs=1e-5
    )


@pytest.mark.parametrize(("topics", "size", "others"), [(5, 20, 0), (2, 8, 0), (3, 40, 100), (1, 30, 30)])
def test_someone_without_folders_is_offered_one_for_each_topic(topics, size, others):
    inbox = [one for topic in TOPICS[:topics] for one in about(topic, range(size))] + scattered(others)
    assert contents(propose(inbox, [], [])) == sorted([topic] * size for topic in TOPICS[:topics])


def test_an_inbox_of_one_new_topic_is_one_group():
    filed = about("bills", range(30)) + about("choir", range(30))
    assert contents(propose(about("garden", range(30)), filed, [])) == [["garden"] * 30]


@pytest.mark.parametrize(("waiting", "filed"), [(15, 30), (100, 30)])
def test_mail_that_fits_a_folder_gets_no_new_one(waiting, filed):
    inbox = about("garden", range(15)) + about("bills", range(waiting))
    assert contents(propose(inbox, about("bills", range(-filed, 0)), ["bills"])) == [["garden"] * 15]


@pytest.mark.parametrize("count", [0, 3, 20, 200])
def test_scattered_mail_gets_no_folder(count):
    assert propose(scattered(count), [], []) == []


def test_empty_messages_get_no_folder():
    assert propose([FolderMessage(Message(), None, b"", "")] * 9, [], []) == []


def test_a_group_is_named_by_its_phrase():
    mail = messages(80, ("solar panel", "purchase order"))
    assert Namer(mail, []).name(range(0, 80, 2)) == "Solar Panel"


@pytest.mark.parametrize("subject", ["Trash", "INBOX", "Taken", "a@b.example", ""])
def test_a_name_is_never_special_taken_or_unsafe(subject):
    namer = Namer([Message(subject=subject)] * 6, ["taken", "Group 1"])
    assert [namer.name(range(3)), namer.name(range(3, 6))] == ["Group 2", "Group 3"]


@pytest.mark.parametrize(("label", "name"), [("bee-keepers", "Bee-Keepers"), ("0f3a9c77e1b24d58", "Swarm")])
def test_a_list_gives_its_name_unless_that_is_a_code(label, name):
    mail = [Message(subject="swarm", headers={"list-id": f"Talk <{label}.lists.example>"})] * 6
    assert Namer(mail, []).name(range(6)) == name


def test_a_name_has_no_dot():
    mail = [replace(message, subject="shop.example") for message in messages(6)]
    assert Namer(mail, []).name(range(6)) == "Shop Example"
