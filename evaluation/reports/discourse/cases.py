"""The cases behind a campaign's confusion matrix."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from annotator.accounts.models import Membership
from annotator.discourse.models import Handover
from annotator.discourse.permissions import withheld_graphs
from annotator.discourse.reading import texts_of
from evaluation.reports.discourse.computing import Compared, Computed, labelled_cells
from evaluation.reports.discourse.decoding import read_graph
from evaluation.reports.discourse.links import End, describe_ends
from evaluation.reports.discourse.paging import Paged
from evaluation.stats.campaign_record import ALL_PAIRS, AND, open_part
from evaluation.stats.graph_agreement import Annotation, cases_between, match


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
    report: Computed, compared: Compared, graphs: Sequence[Annotation], cell: tuple[str, str]
) -> Iterator[Disagreement]:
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


def find_cases(
    member: Membership, report: Computed, *, first: str, second: str, pair: str
) -> Sequence[Disagreement]:
    """One cell. `first` and `second` are types as the matrix shows them, or empty for no link."""
    withheld = withheld_graphs(member.user_id)
    dialogues = defaultdict(list)
    counts: dict[str, int] = defaultdict(int)
    for compared, count in report.link_cases.in_cell(first, second):
        people = AND.join(report.names[each] for each in compared.people)
        if pair in ("", ALL_PAIRS, people) and withheld.isdisjoint(compared.graphs):
            dialogues[compared.dialogue].append(compared)
            counts[compared.dialogue] += count

    def expand(names: list[str]) -> Iterator[list[Disagreement]]:
        ids = [pk for name in names for each in dialogues[name] for pk in each.handovers]
        scheme = report.outline.design.asks
        graphs = (open_part(read_graph(text), scheme) for text in texts_of(Handover, ids))
        for name in names:
            found: list[Disagreement] = []
            for each in dialogues[name]:
                both = match([next(graphs), next(graphs)])
                found += _in_cell(report, each, both, (first, second))
            yield sorted(found, key=lambda case: (case.target.number, case.source.number))

    return Paged(sorted(counts.items()), expand)
