"""What two graphs of a dialogue share of a criterion's spans, and of the blocks they point at."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from annotator.rubrics.rubric import Criterion
from annotator.rubrics.spans import Span
from annotator.sdrt.matching import Extent
from annotator.world.blocks import Cell
from evaluation.stats.label_answers import Labelling
from evaluation.stats.span_agreement import Overlaps, only


class Pointing(NamedTuple):
    """Counts over the spans whose words both marked."""

    spans: int
    alone: int  # where only one of the two pointed
    both: int
    same: int  # of `both`: at the very same blocks
    shared: int  # blocks that both chose
    chosen: int  # blocks that one chose, plus those that the other did


class Marks(NamedTuple):
    overlaps: Overlaps  # a row for all the spans, and then one for each label's
    pointing: Pointing
    left_out: int  # spans in a unit that the other lacks, or was not asked about


def _pointing(ones: dict[Span, set[Cell]], others: dict[Span, set[Cell]]) -> Pointing:
    def by_words(spans: dict[Span, set[Cell]]) -> dict[tuple[int, int], set[Cell]]:
        found: dict[tuple[int, int], set[Cell]] = defaultdict(set)
        for span, blocks in spans.items():
            found[span.start, span.end] |= blocks
        return found

    firsts = by_words(ones)
    seconds = by_words(others)
    matched = [(firsts[words], seconds[words]) for words in firsts.keys() & seconds.keys()]
    both = [(one, other) for one, other in matched if one and other]
    return Pointing(
        spans=len(matched),
        alone=sum(bool(one) != bool(other) for one, other in matched),
        both=len(both),
        same=sum(one == other for one, other in both),
        shared=sum(len(one & other) for one, other in both),
        chosen=sum(len(one) + len(other) for one, other in both),
    )


def marks_between(criterion: Criterion, first: Labelling, second: Labelling) -> Marks:
    """The units that both could mark are laid end to end, as one text."""
    given = [list(graph.answers(criterion)) for graph in (first, second)]
    lengths: dict[Extent, int] = defaultdict(int)
    for extent, _, label in (*given[0], *given[1]):
        if label.words and all(each.could_answer(criterion, extent) for each in (first, second)):
            lengths[extent] = max(lengths[extent], label.words[1])
    offsets = dict(zip(lengths, np.cumsum([0, *lengths.values()]).tolist(), strict=False))
    sides: list[dict[Span, set[Cell]]] = [defaultdict(set), defaultdict(set)]
    left_out = 0
    for side, answers in zip(sides, given, strict=True):
        for extent, _, label in answers:
            if label.words and extent in offsets:
                start, end = (offsets[extent] + at for at in label.words)
                side[Span(start, end, label.value)].update(label.blocks)
            else:
                left_out += 1
    spans = [list(side) for side in sides]
    parts = [*spans, *(part for label in criterion.labels for part in only(label, spans))]
    ones = np.arange(0, len(parts), 2)
    return Marks(Overlaps.of(parts, ones, ones + 1), _pointing(*sides), left_out)
