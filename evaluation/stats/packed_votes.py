"""A study's votes in a form that is quick to store and to read, for listing its items."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np
from msgspec import Struct

from annotator.rubrics.rubric import Criterion
from evaluation.stats.analysis import Analysis, Decided
from evaluation.stats.coded import Coded, Question, Votes


class _PackedQuestion(Struct, frozen=True):
    criterion: Criterion
    labels: list[str]
    picks: bytes
    outcome: str | None
    score: bytes


class PackedVotes(Struct, frozen=True):
    """Reviewers' decisions are not in it, so it stays true while they are made."""

    analysis: Analysis
    raters: list[str]
    items: list[int]  # their ids
    item_stage: bytes
    of_system: dict[str, bytes]
    item: bytes
    position: bytes
    rater: bytes
    questions: list[_PackedQuestion]


def _packed(array: Any) -> bytes:
    file = BytesIO()
    np.save(file, array, allow_pickle=False)
    return file.getvalue()


def _array(data: bytes) -> Any:
    return np.load(BytesIO(data), allow_pickle=False)


def pack_votes(coded: Coded) -> PackedVotes:
    questions = [
        _PackedQuestion(q.criterion, q.labels, _packed(q.picks), q.outcome, _packed(q.score))
        for q in coded.questions
    ]
    return PackedVotes(
        analysis=coded.analysis,
        raters=coded.raters,
        items=list(coded.item_number),
        item_stage=_packed(coded.item_stage),
        of_system={system: _packed(own) for system, own in coded.of_system.items()},
        item=_packed(coded.item),
        position=_packed(coded.position),
        rater=_packed(coded.rater),
        questions=questions,
    )


class UnpackedVotes(Votes):
    def __init__(self, packed: PackedVotes, decisions: Sequence[Decided]) -> None:
        self.analysis = packed.analysis
        self.decisions = decisions
        self.systems = list(packed.of_system)
        self.raters = packed.raters
        self.item_number = {item: number for number, item in enumerate(packed.items)}
        self.item_stage = _array(packed.item_stage)
        self.of_system = {system: _array(own) for system, own in packed.of_system.items()}
        self.item = _array(packed.item)
        self.position = _array(packed.position)
        self.rater = _array(packed.rater)
        self.questions = [
            Question(q.criterion, q.labels, _array(q.picks), q.outcome, _array(q.score))
            for q in packed.questions
        ]
