"""Tables 1 to 3 of the MSDC's paper, for any set of graphs."""

from collections import Counter
from collections.abc import Iterator, Mapping
from statistics import fmean

from annotator.sdrt.layout import KINDS
from evaluation.stats.graph_tables import BANDS, Census, band
from evaluation.stats.tables import Cell, Row, Table, columns_of, keyed_table


def _measures(census: Census, dialogues: int) -> Iterator[tuple[str, float | None]]:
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


def _characteristics(census: Census, dialogues: int) -> Table:
    title = "Table 1: characteristics"
    definition = (
        "EDUs are speech units, EEUs are moves, and a squished EEU is an action unit. A DU is a "
        "speech or action unit. A multi-parent DU has two or more incoming links. A turn is a run "
        "of one speaker’s units, actions included."
    )
    measures = _measures(census, dialogues)
    rows = [Row([name], [None if value is None else Cell(value)]) for name, value in measures]
    columns = columns_of("amount", value="Value")
    return keyed_table("table-1", title, definition, {"measure": "Measure"}, columns, rows)


def _distances(census: Census, labels: Mapping[str, str]) -> Table:
    title = "Table 2: relation types by distance"
    definition = (
        "Distance is in units, so neighbours are 1 apart. A backward link’s target comes before "
        "its source."
    )
    rows = []
    for direction, types in (("forwards", census.forward), ("backwards", census.backward)):
        for name, distances in sorted(types.items(), key=lambda item: (-len(item[1]), item[0])):
            bands = Counter(map(band, distances))
            counts = [*(bands[each] for each in BANDS), max(distances), len(distances)]
            rows.append(Row([labels[name], direction], [Cell(count) for count in counts]))
    heads = {"type": "Type", "direction": "Direction"}
    names = {each: each for each in BANDS}
    columns = columns_of("count", **names, longest="Longest", total="Total")
    return keyed_table("table-2", title, definition, heads, columns, rows)


def _arguments(census: Census, labels: Mapping[str, str]) -> Table:
    title = "Table 3: relation types by kinds of argument"
    definition = (
        "Source, then target: Ling is speech and NL is action. Backward links are included. "
        "Multi-parent counts the links whose target has two or more incoming links."
    )
    rows = []
    for name, kinds in sorted(census.kinds.items(), key=lambda item: (-item[1].total(), item[0])):
        counts = [*(kinds[kind] for kind in KINDS), census.into_multi_parent[name], kinds.total()]
        rows.append(Row([labels[name]], [Cell(count) for count in counts]))
    names = {str(kind): kind.replace("speech", "Ling").replace("action", "NL") for kind in KINDS}
    columns = columns_of("count", **names, multi_parent="Multi-parent", total="Total")
    return keyed_table("table-3", title, definition, {"type": "Type"}, columns, rows)


def paper_tables(census: Census, dialogues: int, labels: Mapping[str, str]) -> list[Table]:
    first = _characteristics(census, dialogues)
    return [first, _distances(census, labels), _arguments(census, labels)]
