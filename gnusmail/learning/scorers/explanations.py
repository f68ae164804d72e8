"""Finds the reasons for a suggestion, and keeps those without which it would have been weaker."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.example import Example, field_code
from gnusmail.core.fields import Channel, Field
from gnusmail.core.learner import Label
from gnusmail.learning import reasons
from gnusmail.learning.mixer import Mixer
from gnusmail.learning.scorers.folder_scorers import FolderScorers, Scores
from gnusmail.learning.scorers.weighted_terms import channels_of

SOURCES = (Field.MAILING_LIST, Field.PLUS_ADDRESS, Field.SENDER, Field.DOMAIN)
INDICATIVE_WORDS = 5
RECENT = 10  # lessons
ALIKE = 0.25  # the least similarity of a similar message


class CandidateReason(NamedTuple):
    """A reason that has yet to be tested."""

    reason: reasons.Reason
    features_used: NDArray[np.bool_]  # which of the example's features it rests on


def reasons_for(scorers: FolderScorers, mixer: Mixer, example: Example, label: Label) -> list[reasons.Reason]:
    """A reason weighs what the folder's chance loses when its features are swapped for terms never seen."""

    if not (scores := scorers.score([scorers.look_up(example)])) or label not in scores.candidates:
        return []
    finder = _ReasonFinder(scorers, example, scores, label)
    found = [*finder.sources(), *finder.messages(), *finder.words()]
    variants = [example, *(_swapped(example, one.features_used) for one in found)]
    tested = scorers.score([scorers.look_up(variant) for variant in variants])
    assert tested
    whole, *chances = (mixer.chances(tested.mixer_input) * (tested.candidates == label)).sum(axis=1).tolist()
    without = {one.reason: chance for one, chance in zip(found, chances, strict=True)}
    return [
        *sorted((reason for reason in without if without[reason] < whole), key=without.__getitem__),
        *finder.recency(),
    ]


def _swapped(example: Example, features: NDArray[np.bool_]) -> Example:
    terms = np.where(features, ~example.terms, example.terms)
    order = np.lexsort((terms, example.fields))
    return replace(example, terms=terms[order], counts=example.counts[order])


class _ReasonFinder:
    """States facts that speak for one folder."""

    def __init__(self, scorers: FolderScorers, example: Example, scores: Scores, label: Label) -> None:
        self._scorers, self._example, self._label = scorers, example, label
        self._weighted, self._matches, self._neighbours = (
            scores.weighted[0],
            scores.matches[0],
            scores.neighbours,
        )
        self._channels = channels_of(example)
        self._is_here = scorers.index["label"] == label
        # A share of some messages that is well above the folder's share of all.
        self._beyond_chance = min(0.3 + self._is_here.sum() / max(1, len(self._is_here)), 0.9)

    def sources(self) -> Iterator[CandidateReason]:
        """The domain is named only for a new sender, and of the other filters' terms only the best."""
        example, has_sender = self._example, False
        for field in SOURCES:
            among = example.fields == field_code(field)
            if not (field == Field.DOMAIN and has_sender) and (source := self._best_source(field, among)):
                has_sender |= field == Field.SENDER
                if field == Field.SENDER:
                    among = (self._channels == Channel.SENDER) | (
                        example.fields == field_code(Field.SENDER_NAME)
                    )
                yield CandidateReason(source, among)
        if source := self._best_source("", among := self._channels == Channel.OTHER):
            yield CandidateReason(source, among)

    def messages(self) -> Iterator[CandidateReason]:
        index, matches, neighbours = self._scorers.index, self._matches, self._neighbours
        is_other_here = self._is_here & (index["key"] != self._example.key)
        threads = [Channel.THREAD, Channel.REFERENCES]
        in_thread = matches.places[np.isin(self._weighted.channels[matches.terms], threads)]
        places = neighbours.places[neighbours.present]
        similarity = neighbours.similarity[neighbours.present] * is_other_here[places]
        if len(in_thread := in_thread[is_other_here[in_thread]]):
            features_used = np.isin(self._channels, [*threads, Channel.SUBJECT])
            yield CandidateReason(reasons.SameThread(int(index["key"][in_thread.max()])), features_used)
        elif similarity.max(initial=0) >= ALIKE:
            key = int(index["key"][places[similarity.argmax()]])
            yield CandidateReason(
                reasons.SimilarMessage(key), np.isin(self._channels, [Channel.WORDS, Channel.PEOPLE])
            )

    def words(self) -> Iterator[CandidateReason]:
        example, weighted = self._example, self._weighted
        name = self._scorers.folder_names.terms_of(self._label)
        if len(name) and np.isin(name, example.terms_of(Field.SUBJECT)).all():
            yield CandidateReason(reasons.NameInSubject(), np.isin(example.terms, name))

        weights = self._scorers.regression.linear.weights(weighted.vector, self._label + 1)[:, self._label]
        pulls = weights * weighted.joint * np.isin(weighted.channels, [Channel.SUBJECT, Channel.WORDS])
        terms, places, _ = self._matches
        here, anywhere = (np.bincount(terms, held, len(pulls)) for held in (self._is_here[places], None))
        is_indicative = (pulls > 0) & (here > self._beyond_chance * anywhere)
        strongest = [term for term in np.argsort(-pulls) if is_indicative[term]]
        if words := tuple(dict.fromkeys(weighted.terms[strongest].tolist()))[:INDICATIVE_WORDS]:
            yield CandidateReason(reasons.IndicativeWords(words), np.isin(example.terms, words))

    def recency(self) -> Iterator[reasons.RecentUse]:
        recent = self._is_here[-RECENT:]
        if recent.sum() >= max(2, self._beyond_chance * len(recent)):
            yield reasons.RecentUse(int(recent.sum()), len(recent))

    def _best_source(self, field: str, among: NDArray[np.bool_]) -> reasons.SameSource | None:
        """Of these features, the one whose latest messages went here most, if enough of them did."""
        example, index = self._example, self._scorers.index
        found = []
        for feature in np.flatnonzero(among)[:100]:
            alone = slice(feature, feature + 1)
            one = replace(
                example,
                fields=example.fields[alone],
                terms=example.terms[alone],
                counts=example.counts[alone],
            )
            matches = index.matches(self._scorers.weigh(one))
            places = matches.places[(matches.terms == 0) & (index["key"][matches.places] != example.key)]
            if (here := int(self._is_here[places].sum())) >= max(1, len(places) / 5):
                found.append(reasons.SameSource(field, int(one.terms[0]), here, len(places)))
        return max(found, key=lambda source: source.here / (source.total + 1), default=None)
