"""Agreement between annotators' discourse graphs. Its figures are counted from the same cases."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import repeat
from statistics import fmean
from sys import intern

from annotator.sdrt.graph import Graph, Link
from annotator.sdrt.layout import Layout
from annotator.sdrt.matching import Extent, boundaries, count_boundaries, extents, identities
from evaluation.stats.agreement import Figure, counted_kappa
from evaluation.stats.graph_scores import Score

Pair = int  # a source's number and a target's, which all graphs of a dialogue share, as one number
Types = tuple[str, ...]  # in alphabetical order
Place = tuple[str | None, str | None]  # in the confusion matrix, where None is no link

_SOURCE = 2**20  # more than a dialogue has units and groups


class _Segmentation:
    """A graph's units and groups. Their extents are measured only if another's differ."""

    def __init__(self, graph: Graph) -> None:
        self.parts = (graph.units, graph.groups)
        self.layout = Layout(graph)
        self.places = {unit.id: place for place, unit in enumerate(graph.units)}
        self.places |= {group.id: self.layout.place(group.id) for group in graph.groups}
        self._graph = graph

    @cached_property
    def spans(self) -> dict[str, Extent]:
        return extents(self._graph)

    def shared_boundaries(self, other: "_Segmentation") -> Score:
        if other is self:
            count = count_boundaries(self._graph)
            return _score(count, count, count)
        ones = boundaries(self.spans.values())
        others = boundaries(other.spans.values())
        return _score(len(ones & others), len(ones), len(others))


class Annotation:
    """A graph that can be compared with the others of its `Matcher`."""

    def __init__(self, graph: Graph, segmentation: _Segmentation, ends: dict[str, int]) -> None:
        self.graph = graph
        self.layout = segmentation.layout
        self.segmentation = segmentation
        self.distances: dict[Pair, int] = {}
        self.types: dict[Pair, Types] = {}
        self._ends = ends
        places = segmentation.places
        for link in graph.links:
            source = link.source
            target = link.target
            pair = ends[source] * _SOURCE + ends[target]
            if pair in self.types:
                self.types[pair] = tuple(sorted({link.type, *self.types[pair]}))
            else:
                self.types[pair] = (intern(link.type),)
                self.distances[pair] = abs(places[target] - places[source])

    @cached_property
    def links(self) -> dict[Pair, Link]:
        """The first on each pair."""
        ends = self._ends
        links = reversed(self.graph.links)
        return {ends[each.source] * _SOURCE + ends[each.target]: each for each in links}


class Matcher:
    """For the graphs of one dialogue. Most have the same units, which are then measured once."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._ends: dict[_Segmentation, dict[str, int]] = {}
        self._annotations: list[Annotation] = []
        # The graph that annotators started from is often their gold too.
        self.closeness = cache(closeness)

    def _segmentation(self, graph: Graph) -> _Segmentation:
        for known in self._ends:
            if known.parts == (graph.units, graph.groups):
                return known
        made = _Segmentation(graph)
        if not self._ends and not graph.groups:
            self._ends[made] = made.places
            return made
        numbers = self._numbers
        if self._ends and not numbers:  # the first one's units are numbered by their places
            first = next(iter(self._ends))
            numbers |= {span: first.places[name] for name, span in first.spans.items()}
        shared = identities(graph, made.spans).items()
        self._ends[made] = {name: numbers.setdefault(each, len(numbers)) for name, each in shared}
        return made

    def annotation(self, graph: Graph) -> Annotation:
        for known in self._annotations:
            if known.graph == graph:
                return known
        segmentation = self._segmentation(graph)
        self._annotations.append(made := Annotation(graph, segmentation, self._ends[segmentation]))
        return made


def match(graphs: Iterable[Graph]) -> list[Annotation]:
    return list(map(Matcher().annotation, graphs))


class Case:
    """The types that two annotators gave a directed pair of units, which either of them linked."""

    def __init__(self, first: Types, second: Types, distance: int) -> None:
        self.first = first
        self.second = second
        self.distance = distance  # in units; the smaller, if segmentations differ between its ends
        self.shared = tuple(name for name in first if name in second)
        self.is_typed_once = len(first) == len(second) == 1
        self.cells: list[Place] = []  # none for a shared pair with several types
        if not (first and second):
            self.cells = [*((name, None) for name in first), *((None, name) for name in second)]
        elif self.is_typed_once:
            self.cells = [(first[0], second[0])]


# Cases that are alike are one object, so a few thousand stand for a campaign's million.
_case = lru_cache(maxsize=2**15)(Case)
Cases = dict[Case, int]  # how many there are of each, in the order in which they first occur


def _cases(first: Annotation, second: Annotation) -> Iterator[Case]:
    """Of the first's pairs, and then of the second's others."""
    distances = first.distances | second.distances
    if first.segmentation is not second.segmentation:
        for pair in first.distances.keys() & second.distances.keys():
            distances[pair] = min(first.distances[pair], second.distances[pair])
    ones = map(first.types.get, distances, repeat(()))
    others = map(second.types.get, distances, repeat(()))
    return map(_case, ones, others, distances.values())


def cases_between(first: Annotation, second: Annotation) -> dict[Pair, Case]:
    return dict(zip(first.types | second.types, _cases(first, second), strict=True))


def count_cases(first: Annotation, second: Annotation) -> Cases:
    return Counter(_cases(first, second))


def closeness(first: Annotation, second: Annotation) -> tuple[Score, Score]:
    """`link_f1` and `typed_f1` of their cases, where no other figure is wanted."""
    ones = first.types
    others = second.types
    both = ones.keys() & others.keys()
    shared = sum([name in others[pair] for pair in both for name in ones[pair]])
    typed = _score(shared, sum(map(len, ones.values())), sum(map(len, others.values())))
    return _score(len(both), len(ones), len(others)), typed


def pooled(parts: Iterable[Cases]) -> Cases:
    found: Cases = {}
    for cases in parts:
        for case, count in cases.items():
            found[case] = found.get(case, 0) + count
    return found


@dataclass(frozen=True, eq=False)
class Comparison:
    """What is counted of two graphs of one dialogue. It does not keep the graphs."""

    dialogue: Hashable
    cluster: str  # dialogues about one target are not independent
    names: tuple[str, str]  # in alphabetical order
    cases: Cases
    boundaries: Score

    @cached_property
    def link(self) -> Score:
        return link_f1(self.cases)

    @cached_property
    def typed(self) -> Score:
        return typed_f1(self.cases)


def compare(
    first: Annotation, second: Annotation, *, dialogue: Hashable, cluster: str, names: Sequence[str]
) -> Comparison:
    alike = first.segmentation.shared_boundaries(second.segmentation)
    cases = count_cases(first, second)
    return Comparison(dialogue, cluster, (names[0], names[1]), cases, alike)


def by_pair(comparisons: Iterable[Comparison]) -> dict[tuple[str, str], list[Comparison]]:
    found = defaultdict(list)
    for comparison in comparisons:
        found[comparison.names].append(comparison)
    return dict(sorted(found.items()))


def cases_of(comparisons: Iterable[Comparison]) -> Cases:
    return pooled(each.cases for each in comparisons)


@lru_cache(maxsize=4096)
def _score(shared: int, firsts: int, seconds: int) -> Score:
    """F1 is symmetric, so it does not matter that the first annotator is called the gold."""
    return Score.from_counts(correct=shared, gold=firsts, predicted=seconds)


def summed(scores: Iterable[Score]) -> Score:
    shared = firsts = seconds = 0
    for score in scores:
        shared += score.correct
        firsts += score.gold
        seconds += score.predicted
    return _score(shared, firsts, seconds)


def link_f1(cases: Cases) -> Score:
    """Over directed pairs of units, whatever their types."""
    firsts = seconds = either = 0
    for case, count in cases.items():
        firsts += count if case.first else 0
        seconds += count if case.second else 0
        either += count
    return _score(firsts + seconds - either, firsts, seconds)


def typed_f1(cases: Cases) -> Score:
    shared = firsts = seconds = 0
    for case, count in cases.items():
        shared += count * len(case.shared)
        firsts += count * len(case.first)
        seconds += count * len(case.second)
    return _score(shared, firsts, seconds)


def f1_by_type(cases: Cases) -> dict[str, Score]:
    """The commonest type first."""
    shared: dict[str, int] = defaultdict(int)
    firsts: dict[str, int] = defaultdict(int)
    seconds: dict[str, int] = defaultdict(int)
    for case, count in cases.items():
        for name in case.shared:
            shared[name] += count
        for name in case.first:
            firsts[name] += count
        for name in case.second:
            seconds[name] += count
    either = {name: firsts[name] + seconds[name] - shared[name] for name in firsts | seconds}
    names = sorted(either, key=lambda name: (-either[name], name))
    return {name: _score(shared[name], firsts[name], seconds[name]) for name in names}


def boundary_f1(comparisons: Iterable[Comparison]) -> Score:
    """Over the places where one unit ends and the next of its kind begins."""
    return summed(each.boundaries for each in comparisons)


def confusion(cases: Cases) -> Counter[Place]:
    found: dict[Place, int] = defaultdict(int)
    for case, count in cases.items():
        for cell in case.cells:
            found[cell] += count
    return Counter(found)


def pair_kappa(cases: Cases) -> Figure:
    """Cohen's kappa on the types of the links that two annotators share."""
    return counted_kappa((case.cells[0], n) for case, n in cases.items() if case.is_typed_once)


def type_kappa(comparisons: Iterable[Comparison]) -> Figure:
    """Its mean over the pairs where it is defined."""
    return mean_kappa([pair_kappa(cases_of(each)) for each in by_pair(comparisons).values()])


def mean_kappa(figures: Sequence[Figure]) -> Figure:
    """Of several pairs of annotators."""
    if len(figures) < 2:
        return figures[0] if figures else counted_kappa(())
    n = sum(figure.n for figure in figures)
    values = [figure.value for figure in figures if figure.value is not None]
    raw = sum((figure.raw or 0) * figure.n for figure in figures) / n if n else None
    if not values:
        return Figure(None, n, raw, "undefined for every pair")
    return Figure(fmean(values), n, raw)
