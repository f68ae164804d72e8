"""Whether the sketches last: a million made-up messages whose vocabulary never stops changing.

python -m tests.benchmarks.sketch_ageing
"""

import time

import numpy as np

from gnusmail.core.example import Example, field_code, term_code
from gnusmail.core.fields import Field
from gnusmail.sketches.count_min import CountMin
from gnusmail.sketches.frequencies import DocumentFrequencies
from gnusmail.sketches.keywords import IN_SUBJECT, FolderKeywords
from tests.benchmarks.term_weights import TOP, ExactCounts, recall, top_places

ERAS = 10  # every folder changes its topic with each
ERA = 100_000  # messages
FOLDERS = 50
WORDS = 40  # in a message, about
SAMPLED = 2_000  # the messages at the end of an era whose own keywords are checked


class NeverHalved(CountMin):
    """The thesis's sketch, to show what becomes of one."""

    def halve(self):
        pass


class HalvedExactly(ExactCounts):
    def halve(self):
        halves = {key: count // 2 for key, count in self.items() if count > 1}
        self.clear()
        self.update(halves)


def topic(era, label):
    return np.array([term_code(f"{era} {label} {word}") for word in range(TOP)], np.uint32)


def messages(era, random):
    """Two words of the folder's topic, and others drawn by Zipf's law from a vocabulary that slides on."""
    topics = {label: topic(era, label) for label in range(1, FOLDERS + 1)}
    codes = np.array([term_code(str(word)) for word in range(era * ERA, era * ERA + 5 * ERA)], np.uint32)
    ranks = np.exp(random.uniform(0, np.log(4 * ERA), (ERA, WORDS))).astype(int)
    for place, (label, *topical) in enumerate(random.integers(0, (FOLDERS, TOP, TOP), (ERA, 3)).tolist()):
        drawn = np.concatenate((codes[place // 1000 * 1000 + ranks[place]], topics[label + 1][topical]))
        terms, counts = np.unique_counts(drawn)
        fields = np.full(len(terms), field_code(Field.OWN_WORDS), np.uint16)
        yield (
            Example(era * ERA + place, 0, fields, terms, counts.clip(max=IN_SUBJECT).astype(np.uint8)),
            label + 1,
        )


def main():
    random = np.random.default_rng(1)
    keywords = FolderKeywords()
    exact, aged = DocumentFrequencies(HalvedExactly()), DocumentFrequencies()
    unaged = DocumentFrequencies(NeverHalved.for_memory(aged.dump()["cells"].nbytes))
    print("messages  sketches  shortlists  µs a lesson  folder recall  message recall  never halved")
    for era in range(ERAS):
        seconds = 0
        tops = {exact: [], aged: [], unaged: []}
        for place, (example, label) in enumerate(messages(era, random)):
            started = time.process_time()
            keywords.learn(example, label)
            seconds += time.process_time() - started
            for frequencies, found in tops.items():
                frequencies.add(example.terms)
                if place >= ERA - SAMPLED:
                    found.append(top_places(frequencies.tf_sidf(example.terms, example.counts)))
        labels = range(1, FOLDERS + 1)
        named = [[term for term, _ in keywords.top(label, TOP)] for label in labels]
        sizes = {name: array.nbytes for name, array in keywords.dump().items()}
        shortlists = sizes.pop("folders.shortlists")
        print(
            f"{(era + 1) * ERA:<9}{sum(sizes.values()):9}{shortlists:12}{seconds / ERA * 1e6:13.0f}"
            f"{recall(named, [topic(era, label).tolist() for label in labels]):15.3f}"
            f"{recall(tops[aged], tops[exact]):16.3f}{recall(tops[unaged], tops[exact]):14.3f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
