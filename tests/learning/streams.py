"""Made-up streams of examples, for testing learners."""

import random
from collections import Counter

import numpy as np

from gnusmail.core.example import Example, field_code, term_code


def example_of(key, **fields):
    """`example_of(1, subject="a b b")`; its time follows its key."""
    features = Counter(
        (field_code(name), term_code(word)) for name in fields for word in fields[name].split()
    )
    codes = sorted(features)
    return Example(
        key,
        time=1e9 + 600 * key,
        fields=np.array([field for field, _ in codes], np.uint16),
        terms=np.array([term for _, term in codes], np.uint32),
        counts=np.array([features[code] for code in codes], np.uint8),
    )


def message_on(topic, key):
    """Each topic has words and a sender of its own, amid words that any message may hold."""
    rng = random.Random(key)
    own = [f"topic{topic}word{number}" for number in range(4)]
    text = " ".join([*rng.sample(own, 3), *(f"common{rng.randrange(30)}" for _ in range(4))])
    return example_of(key, subject=rng.choice(own), opening=text, body=text, sender=f"person{topic}")


def stream(length, folders=(1, 2, 3), first_key=0, folder_of=lambda topic: topic):
    """Pairs of an example and its label."""
    rng = random.Random(first_key)
    topics = [rng.choice(folders) for _ in range(length)]
    return [(message_on(topic, key), folder_of(topic)) for key, topic in enumerate(topics, first_key)]


def teach(learner, lessons):
    for example, label in lessons:
        learner.learn(example, label)
    return learner


def accuracy(learner, lessons):
    rankings = [(learner.predict(example).ranking, label) for example, label in lessons]
    return sum(bool(ranking) and ranking[0][0] == label for ranking, label in rankings) / len(lessons)
