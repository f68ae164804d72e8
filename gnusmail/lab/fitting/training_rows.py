"""Runs the scorers through streams, and collects their output beside the right answers."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.learner import UNFILED
from gnusmail.engine.model.prequential import REPLAYED_AT_ONCE
from gnusmail.lab.fitting.streams import Step, TrainingStream
from gnusmail.learning.mixer import Floats, Mixer, MixerInput
from gnusmail.learning.scorers.filed_or_kept import FiledOrKept
from gnusmail.learning.scorers.folder_scorers import FolderScorers

NONE = -1  # the answer when no candidate is right


class TrainingRow(NamedTuple):
    """A mixer's input for one query, and the right answer."""

    mixer_input: MixerInput
    answer: int  # a candidate's slot


class TrainingRows(NamedTuple):
    """Many rows, padded to one size."""

    mixer_input: MixerInput
    present: Floats
    answers: Floats  # the chance of each slot, and last of none

    def pick(self, which: NDArray[np.intp] | slice) -> "TrainingRows":
        return TrainingRows(
            MixerInput(*(block[which] for block in self.mixer_input)),
            self.present[which],
            self.answers[which],
        )


def where_rows(streams: Iterable[TrainingStream]) -> Iterator[TrainingRow]:
    for stream in streams:
        scorers = _named_scorers(stream)
        for are_lessons, steps in _batches(stream):
            if are_lessons:
                for example, label, _ in steps:
                    scorers.learn(scorers.weigh(example), label)
            elif scores := scorers.score([scorers.look_up(step.example) for step in steps]):
                pairs = zip(steps, scores.candidates.tolist(), strict=True)
                answers = [slots.index(step.label) if step.label in slots else NONE for step, slots in pairs]
                yield from _rows(scores.mixer_input, answers)


def whether_rows(
    streams: Iterable[TrainingStream],
    where: Mixer,
    gather: Callable[..., MixerInput] = FiledOrKept.mixer_input,
) -> Iterator[TrainingRow]:
    for stream in streams:
        scorers, filed_or_kept = _named_scorers(stream), FiledOrKept()
        for are_lessons, steps in _batches(stream):
            if are_lessons:
                for example, label, _ in steps:
                    weighted = scorers.weigh(example)
                    filed_or_kept.learn(weighted, filed=label != UNFILED)
                    if label != UNFILED:
                        scorers.learn(weighted, label)
            elif len(filed_or_kept.index) and (
                scores := scorers.score([scorers.look_up(step.example) for step in steps])
            ):
                chances = where.chances(scores.mixer_input)
                mixer_input = gather(filed_or_kept, scorers.index, scores, chances)
                yield from _rows(mixer_input, [NONE if step.label == UNFILED else 0 for step in steps])


def overlooked_rows(streams: Iterable[TrainingStream], where: Mixer) -> Iterator[TrainingRow]:
    return whether_rows(streams, where, FiledOrKept.overlooked_input)


def stack(rows: Iterable[TrainingRow]) -> TrainingRows:
    every, answers = zip(*rows, strict=True)
    blocks = [
        np.zeros((len(every), *np.max([block.shape for block in kind], axis=0)), np.float32)
        for kind in zip(*every, strict=True)
    ]
    candidates, neighbours, assignment = blocks
    present = np.zeros((*candidates.shape[:2], 1), np.float32)
    for row, mixer_input in enumerate(every):
        slots, lessons = len(mixer_input.candidates), len(mixer_input.neighbours)
        candidates[row, :slots], present[row, :slots] = mixer_input.candidates, 1
        neighbours[row, :lessons] = mixer_input.neighbours
        assignment[row, [*range(slots), NONE], :lessons] = mixer_input.assignment
    return TrainingRows(
        MixerInput(*blocks), present, np.eye(assignment.shape[1], dtype=np.float32)[list(answers)]
    )


def _batches(stream: TrainingStream) -> Iterator[tuple[bool, list[Step]]]:
    """Steps of one kind that follow each other, and whether they are lessons."""
    for are_lessons, steps in groupby(stream.steps, lambda step: step.is_lesson):
        while batch := list(islice(steps, REPLAYED_AT_ONCE)):
            yield are_lessons, batch


def _rows(batch: MixerInput, answers: list[int]) -> Iterator[TrainingRow]:
    return map(TrainingRow, map(MixerInput, *batch), answers)


def _named_scorers(stream: TrainingStream) -> FolderScorers:
    scorers = FolderScorers()
    for label, terms in stream.names.items():
        scorers.name_folder(label, terms)
    return scorers
