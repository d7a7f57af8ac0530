"""The cases behind a campaign's confusion matrix."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import Any, TypeVar

from msgspec import Struct

from annotator.accounts.models import Membership
from annotator.discourse.models import Handover
from annotator.discourse.permissions import withheld_graphs
from annotator.discourse.reading import texts_of
from annotator.sdrt.graph import Graph
from evaluation.reports.discourse.computing import Compared, Computed, labelled_cells
from evaluation.reports.discourse.decoding import read_graph
from evaluation.reports.discourse.links import End, describe_ends
from evaluation.reports.discourse.paging import Paged
from evaluation.stats.campaign_record import ALL_PAIRS, AND, open_part
from evaluation.stats.graph_agreement import cases_between, match

T = TypeVar("T")


class Side(Struct):
    annotator: str
    type: str | None
    graph: int
    unit: str | None  # the link's target in that graph


class Disagreement(Struct):
    dialogue: str
    source: End
    target: End
    first: Side
    second: Side


def _in_cell(
    report: Computed, cell: tuple[str, str], compared: Compared, submitted: list[Graph]
) -> Iterator[Disagreement]:
    graphs = match(open_part(each, report.outline.design.asks) for each in submitted)
    for pair, case in cases_between(*graphs).items():
        if cell not in labelled_cells(case, report.labels):
            continue
        sides = []
        for person, label, pk, graph in zip(
            compared.people, cell, compared.graphs, graphs, strict=True
        ):
            unit = graph.links[pair].target if pair in graph.links else None
            sides.append(Side(report.names[person], label or None, pk, unit))
        drawer = graphs[0] if case.first else graphs[1]
        ends = describe_ends(drawer.layout, drawer.links[pair])
        yield Disagreement(compared.dialogue, *ends, *sides)


def paged_cases(
    member: Membership,
    report: Computed,
    in_cell: Iterable[tuple[Compared, int]],
    pair: str,
    describe: Callable[[Compared, list[Graph]], Iterable[T]],
    order: Callable[[T], Any],
) -> Sequence[T]:
    """Those of a cell that the person may see, by dialogue. `describe` gets two graphs."""
    withheld = withheld_graphs(member.user_id)
    dialogues = defaultdict(list)
    counts: dict[str, int] = defaultdict(int)
    for compared, count in in_cell:
        people = AND.join(report.names[each] for each in compared.people)
        if pair in ("", ALL_PAIRS, people) and withheld.isdisjoint(compared.graphs):
            dialogues[compared.dialogue].append(compared)
            counts[compared.dialogue] += count

    def expand(names: list[str]) -> Iterator[list[T]]:
        ids = [pk for name in names for each in dialogues[name] for pk in each.handovers]
        graphs = map(read_graph, texts_of(Handover, ids))
        for name in names:
            found: list[T] = []
            for each in dialogues[name]:
                found += describe(each, [next(graphs), next(graphs)])
            yield sorted(found, key=order)

    return Paged(sorted(counts.items()), expand)


def find_cases(
    member: Membership, report: Computed, *, first: str, second: str, pair: str
) -> Sequence[Disagreement]:
    """One cell. `first` and `second` are types as the matrix shows them, or empty for no link."""
    in_cell = report.link_cases.in_cell(first, second)
    describe = partial(_in_cell, report, (first, second))
    order = attrgetter("target.number", "source.number")
    return paged_cases(member, report, in_cell, pair, describe, order)
