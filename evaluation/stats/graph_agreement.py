"""Agreement between annotators' discourse graphs. Every figure is counted from the same cases."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from annotator.sdrt.graph import Graph, Link
from annotator.sdrt.layout import Layout
from annotator.sdrt.matching import boundaries, identities
from evaluation.stats.agreement import Figure, cohen_kappa
from evaluation.stats.graph_scores import Score


@dataclass(frozen=True, eq=False)
class Annotation:
    dialogue: Hashable
    annotator: str
    graph: Graph
    cluster: str = ""  # dialogues about one target are not independent

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.graph)

    @cached_property
    def pairs(self) -> dict[tuple[Hashable, Hashable], list[Link]]:
        """Its links, under ends that other graphs of the dialogue share."""
        ends = identities(self.graph)
        found = defaultdict(list)
        for link in self.graph.links:
            found[ends[link.source], ends[link.target]].append(link)
        return dict(found)

    @cached_property
    def boundaries(self) -> set[tuple[bool, int]]:
        return boundaries(self.graph)


class Case(NamedTuple):
    """A directed pair of units that either of two annotators linked, and each one's links on it."""

    first: Sequence[Link]
    second: Sequence[Link]
    distance: int  # in units; the smaller count, if segmentations differ between its ends

    @property
    def types(self) -> tuple[set[str], set[str]]:
        return {link.type for link in self.first}, {link.type for link in self.second}

    @property
    def cells(self) -> list[tuple[str | None, str | None]]:
        """Its places in the confusion matrix, where None is no link.

        A shared pair with several types has no place.
        """
        first, second = self.types
        if first and second:
            return [(min(first), min(second))] if len(first) == len(second) == 1 else []
        return [(name, None) for name in sorted(first)] + [(None, name) for name in sorted(second)]


@dataclass(frozen=True)
class Comparison:
    """Two graphs of one dialogue."""

    first: Annotation
    second: Annotation

    @property
    def names(self) -> tuple[str, str]:
        return self.first.annotator, self.second.annotator

    @cached_property
    def cases(self) -> list[Case]:
        found = []
        sides = (self.first, self.second)
        for pair in self.first.pairs | self.second.pairs:
            first, second = (side.pairs.get(pair, ()) for side in sides)
            linking = [side for side in sides if pair in side.pairs]
            distance = min(abs(side.layout.distance(side.pairs[pair][0])) for side in linking)
            found.append(Case(first, second, distance))
        return found


def compare_all(annotations: Iterable[Annotation]) -> list[Comparison]:
    """Every two annotations of the same dialogue, with the annotators in alphabetical order."""
    dialogues = defaultdict(list)
    for annotation in sorted(annotations, key=lambda each: each.annotator):
        dialogues[annotation.dialogue].append(annotation)
    return [Comparison(*pair) for each in dialogues.values() for pair in combinations(each, 2)]


def by_pair(comparisons: Iterable[Comparison]) -> dict[tuple[str, str], list[Comparison]]:
    found = defaultdict(list)
    for comparison in comparisons:
        found[comparison.names].append(comparison)
    return dict(sorted(found.items()))


def cases_of(comparisons: Iterable[Comparison]) -> Iterator[Case]:
    return (case for comparison in comparisons for case in comparison.cases)


def _overlap(pairs: Iterable[tuple[Set[Hashable], Set[Hashable]]]) -> Score:
    """F1 is symmetric, so it does not matter that the first annotator is called the gold."""
    shared = firsts = seconds = 0
    for first, second in pairs:
        shared += len(first & second)
        firsts += len(first)
        seconds += len(second)
    return Score.from_counts(correct=shared, gold=firsts, predicted=seconds)


def link_f1(cases: Iterable[Case]) -> Score:
    """Over directed pairs of units, whatever their types."""
    return _overlap(
        ({""} if case.first else set(), {""} if case.second else set()) for case in cases
    )


def typed_f1(cases: Iterable[Case]) -> Score:
    return _overlap(case.types for case in cases)


def f1_by_type(cases: Iterable[Case]) -> dict[str, Score]:
    """The commonest type first."""
    found = defaultdict(list)
    for first, second in (case.types for case in cases):
        for name in first | second:
            found[name].append((first & {name}, second & {name}))
    names = sorted(found, key=lambda name: (-len(found[name]), name))
    return {name: _overlap(found[name]) for name in names}


def boundary_f1(comparisons: Iterable[Comparison]) -> Score:
    """Over the places where one unit ends and the next of its kind begins."""
    return _overlap((each.first.boundaries, each.second.boundaries) for each in comparisons)


def confusion(cases: Iterable[Case]) -> Counter[tuple[str | None, str | None]]:
    return Counter(cell for case in cases for cell in case.cells)


def type_kappa(comparisons: Iterable[Comparison]) -> Figure:
    """Cohen's kappa on the types of shared links: its mean over the pairs where it is defined."""
    figures = [
        cohen_kappa(cell for case in cases_of(each) for cell in case.cells if None not in cell)
        for each in by_pair(comparisons).values()
    ]
    if len(figures) < 2:
        return figures[0] if figures else cohen_kappa(())
    n = sum(figure.n for figure in figures)
    values = [figure.value for figure in figures if figure.value is not None]
    raw = sum((figure.raw or 0) * figure.n for figure in figures) / n if n else None
    if not values:
        return Figure(None, n, raw, "undefined for every pair")
    return Figure(fmean(values), n, raw)
