"""The labels in several graphs of one dialogue, set side by side. Units match by their extents."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from annotator.rubrics.asking import applies
from annotator.rubrics.rubric import Criterion
from annotator.sdrt.graph import Graph, Label, Unit
from annotator.sdrt.label_placing import moved_labels
from annotator.sdrt.matching import Extent, extents

# An answer's code has a bit for each option in it, so that 0 is no answer.
ABSENT = -1  # the graph has no such unit, or was not asked to mark its words
ANY_TEXT = "(any text)"

Codes = tuple[int, ...]  # one for each graph
Place = tuple[Extent, tuple[int, int] | None]  # a unit, or some of its words


def options_of(criterion: Criterion) -> list[str]:
    """What the bits of a code stand for."""
    return [ANY_TEXT] if criterion.kind == "text" else criterion.labels


def titles_of(criteria: Sequence[Criterion]) -> dict[str, str]:
    """By name. Rows are told apart by their labels, which two criteria may share."""
    uses = Counter(each.label for each in criteria)
    return {
        each.name: each.label if uses[each.label] == 1 else f"{each.label} ({each.name})"
        for each in criteria
    }


def none_of(criterion: Criterion) -> str:
    """In the confusion matrix, for a label that only one of the two gave."""
    name = "(not marked)" if criterion.kind == "spans" else "(not chosen)"
    while name in criterion.labels:
        name = f"({name})"
    return name


@lru_cache(maxsize=4096)
def bits_of(code: int) -> tuple[int, ...]:
    return tuple(bit for bit in range(max(code, 0).bit_length()) if code >> bit & 1)


class Labelling:
    """One graph's units and undisputed labels, under keys that the others share."""

    def __init__(self, graph: Graph, spans: dict[str, Extent], first: dict[Extent, Unit]) -> None:
        self.units = dict(zip(spans.values(), graph.units, strict=True))
        self.labels: dict[Extent, list[Label]] = defaultdict(list)
        for label in graph.labels:
            if label.origin == "disputed":
                continue
            extent = spans[label.unit]
            unit = self.units[extent]
            if label.words and unit.text != first[extent].text:  # they are spaced differently
                moved = moved_labels(Graph((unit,), labels=(label,)), [first[extent]])
                self.labels[extent] += (each.label for each in moved)
            else:
                self.labels[extent].append(label)

    def answers(self, criterion: Criterion) -> Iterator[tuple[Extent, int, Label]]:
        """Each with the number of its option."""
        numbers = {option: number for number, option in enumerate(criterion.labels)}
        is_spans = criterion.kind == "spans"
        for extent, labels in self.labels.items():
            for label in labels:
                if label.criterion == criterion.name and bool(label.words) == is_spans:
                    number = 0 if criterion.kind == "text" else numbers.get(label.value)
                    if number is not None:
                        yield extent, number, label

    def could_answer(self, criterion: Criterion, extent: Extent) -> bool:
        """To mark nothing is an answer, but only from someone who was asked."""
        if extent not in self.units:
            return False
        return criterion.kind != "spans" or applies(criterion, self.labels.get(extent, ()))


def labellings(graphs: Iterable[Graph]) -> list[Labelling]:
    """Spans count in the text of the first graph that has their unit."""
    first: dict[Extent, Unit] = {}
    units = None
    spans: dict[str, Extent] = {}
    found = []
    for graph in graphs:
        if graph.units != units:  # most have the same, which are then measured once
            units = graph.units
            spans = extents(graph)
            first = dict(zip(spans.values(), units, strict=True)) | first
        found.append(Labelling(graph, spans, first))
    return found


def side_by_side(criterion: Criterion, graphs: Sequence[Labelling]) -> dict[Place, Codes]:
    """For each place where any of the graphs has an answer."""
    given: dict[Place, list[int]] = defaultdict(lambda: [0] * len(graphs))
    for seat, graph in enumerate(graphs):
        for extent, number, label in graph.answers(criterion):
            given[extent, label.words][seat] |= 1 << number
    return {
        place: tuple(
            code or (0 if graph.could_answer(criterion, place[0]) else ABSENT)
            for code, graph in zip(codes, graphs, strict=True)
        )
        for place, codes in given.items()
    }


def matrix_cells(criterion: Criterion, first: int, second: int) -> list[tuple[str, str]]:
    """Where two answers count in the confusion matrix. A missing answer counts nowhere."""
    least = 0 if criterion.kind == "spans" else 1
    if criterion.kind == "text" or min(first, second) < least:
        return []

    def named(code: int) -> list[str]:
        return [criterion.options[bit].label for bit in bits_of(code)]

    cells = [(name, name) for name in named(first & second)]
    if first != second:
        ones = named(first & ~second) or [none_of(criterion)]
        others = named(second & ~first) or [none_of(criterion)]
        cells += [(one, other) for one in ones for other in others]
    return cells
