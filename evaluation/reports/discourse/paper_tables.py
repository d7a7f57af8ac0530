"""Tables 1 to 3 of the MSDC's paper, for any set of graphs."""

from collections import Counter
from collections.abc import Iterator, Mapping
from statistics import fmean

from django.db.models import QuerySet
from msgspec import Struct

from annotator.discourse.models import StoredGraph
from annotator.discourse.standing import unfinished
from annotator.sdrt.layout import KINDS
from evaluation.reports.discourse.links import settled
from evaluation.reports.discourse.tables import Cell, GraphColumn, GraphTable, make_table
from evaluation.stats.graph_tables import BANDS, Census, band, take_census

_TYPE = GraphColumn("type", "Type", None)


class PaperTables(Struct):
    graphs: int
    dialogues: int  # fewer than the graphs if one has several, and each of those is counted
    unfinished: int  # graphs that have yet to be submitted or approved
    tables: list[GraphTable]


def _characteristics(census: Census, dialogues: int) -> Iterator[tuple[str, Cell]]:
    yield "Dialogues", dialogues
    if len(census.units) != dialogues:
        yield "Graphs", len(census.units)
    yield "EDUs", census.speech_units
    yield "EEUs", census.moves
    yield "EEUs, squished", census.action_units
    if census.groups:
        yield "CDUs", census.groups
    yield "Relation instances", census.links
    yield "Multi-parent DUs", census.multi_parent_units
    for name, counts in (("Speaker turns", census.turns), ("DUs", census.units)):
        for measure, function in (("min", min), ("max", max), ("mean", fmean)):
            yield f"{name} per dialogue, {measure}", function(counts) if counts else None


def _distances(census: Census, labels: Mapping[str, str]) -> Iterator[dict[str, Cell]]:
    for direction, types in (("forwards", census.forward), ("backwards", census.backward)):
        for name, distances in sorted(types.items(), key=lambda item: (-len(item[1]), item[0])):
            bands = Counter(map(band, distances))
            totals = {"longest": max(distances), "total": len(distances)}
            yield {"type": labels[name], "direction": direction, **{each: bands[each] for each in BANDS}, **totals}


def _arguments(census: Census, labels: Mapping[str, str]) -> Iterator[dict[str, Cell]]:
    for name, kinds in sorted(census.kinds.items(), key=lambda item: (-item[1].total(), item[0])):
        totals = {"multi_parent": census.into_multi_parent[name], "total": kinds.total()}
        yield {"type": labels[name], **{kind: kinds[kind] for kind in KINDS}, **totals}


def paper_tables(graphs: QuerySet[StoredGraph], labels: Mapping[str, str]) -> PaperTables:
    census, dialogues = take_census(map(settled, graphs.iterator(200))), graphs.values("game").distinct().count()
    kinds = [GraphColumn(kind, kind.replace("speech", "Ling").replace("action", "NL")) for kind in KINDS]
    first = make_table(
        "table-1",
        "Table 1: characteristics",
        "EDUs are speech units, EEUs are moves, and a squished EEU is an action unit. A DU is a speech or action unit. "
        "A multi-parent DU has two or more incoming links. A turn is a run of one speaker’s units, actions included.",
        [GraphColumn("measure", "Measure", None), GraphColumn("value", "Value", 1)],
        ({"measure": measure, "value": value} for measure, value in _characteristics(census, dialogues)),
    )
    second = make_table(
        "table-2",
        "Table 2: relation types by distance",
        "Distance is in units, so neighbours are 1 apart. A backward link’s target comes before its source.",
        [
            *(_TYPE, GraphColumn("direction", "Direction", None), *(GraphColumn(each, each) for each in BANDS)),
            *(GraphColumn("longest", "Longest"), GraphColumn("total", "Total")),
        ],
        _distances(census, labels),
    )
    third = make_table(
        "table-3",
        "Table 3: relation types by kinds of argument",
        "Source, then target: Ling is speech and NL is action. Backward links are included. Multi-parent counts the "
        "links whose target has two or more incoming links.",
        [_TYPE, *kinds, GraphColumn("multi_parent", "Multi-parent"), GraphColumn("total", "Total")],
        _arguments(census, labels),
    )
    return PaperTables(len(census.units), dialogues, unfinished(graphs).count(), [first, second, third])
