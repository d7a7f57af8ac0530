"""How far two people's marks in the same text agree. It knows nothing of where a text is from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from annotator.rubrics.spans import Span
from evaluation.stats.resampling import Bools, Ints, Statistic, statistic

MEASURES = (
    "Characters",
    "Characters, with labels",
    "Whole spans",
    "Whole spans, with labels",
)
LABELLED = (1, 3)  # which of them


def characters_of(spans: Iterable[Span]) -> int:
    """A bit for each marked character, so that spans that overlap count it once."""
    marked = 0
    for span in spans:
        marked |= (1 << span.end) - (1 << span.start)
    return marked


class _Marks:
    """One person's, in one text."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self.characters = characters_of(spans)
        self.places = {(span.start, span.end) for span in spans}
        self.spans = set(spans)
        self.by_label = {
            label: characters_of(span for span in spans if span.label == label)
            for label in {span.label for span in spans}
        }

    def sizes(self) -> tuple[int, int, int, int]:
        labelled = sum(each.bit_count() for each in self.by_label.values())
        return self.characters.bit_count(), labelled, len(self.places), len(self.spans)

    def shared_with(self, other: "_Marks") -> tuple[int, int, int, int]:
        alike = (own & other.by_label.get(label, 0) for label, own in self.by_label.items())
        return (
            (self.characters & other.characters).bit_count(),
            sum(each.bit_count() for each in alike),
            len(self.places & other.places),
            len(self.spans & other.spans),
        )


@dataclass(frozen=True)
class Overlaps:
    """A row for each pair of answers to one text, and a column for each of the `MEASURES`."""

    shared: Ints  # what both marked
    marked: Ints  # what one marked, plus what the other did

    @classmethod
    def of(cls, answers: Sequence[Sequence[Span]], one: Ints, other: Ints) -> "Overlaps":
        """`one` and `other` hold the places in `answers` of each pair's two."""
        marks = {place: _Marks(spans) for place, spans in enumerate(answers) if spans}
        sizes = np.zeros((len(answers), len(MEASURES)), dtype=np.int64)
        for place, each in marks.items():
            sizes[place] = each.sizes()
        shared = np.zeros((len(one), len(MEASURES)), dtype=np.int64)
        for pair in np.flatnonzero(sizes[one, 0] * sizes[other, 0]):
            shared[pair] = marks[one[pair]].shared_with(marks[other[pair]])
        return cls(shared, sizes[one] + sizes[other])

    def f1(self, measure: int, units: Ints, among: Bools) -> Statistic:
        """From the counts summed over some pairs, given the unit that each pair belongs to."""
        shared = units[among], 0, self.shared[among, measure]
        marked = units[among], 1, self.marked[among, measure]
        return statistic(lambda sums: 2 * sums[:, 0] / sums[:, 1], 2, shared, marked)


def only(label: str, answers: Iterable[Sequence[Span]]) -> list[list[Span]]:
    return [[span for span in spans if span.label == label] for spans in answers]
