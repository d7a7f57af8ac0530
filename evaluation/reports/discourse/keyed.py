"""The JSON in which the API gives reports on graphs: each row maps keys to values.

Nothing is computed or shown from this shape. Release 0.1.0 also stored comparisons in it.
"""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from evaluation.reports.discourse.reporting import GraphSetResults
from evaluation.reports.files.wording import DIGITS
from evaluation.stats.campaign_agreement import NO_LINK
from evaluation.stats.campaign_report import CampaignResults
from evaluation.stats.parser_report import CONVENTIONS, ParserResults, ParserScore
from evaluation.stats.tables import Cell, Cells, Column, Row, Table, Unit, keyed_table

# The labels of an interval's ends, given their column's.
_ENDS = {"low": "{}, low", "high": "{}, high"}
_PARSER_ENDS = {"low": "from", "high": "to"}
_UNITS: dict[int, Unit] = {0: "count", 1: "amount", 3: "coefficient"}


class KeyedColumn(Struct, frozen=True):
    key: str
    label: str
    digits: int | None = 0  # the decimals that a page shows; None for text


class KeyedTable(Struct):
    """A row maps keys to values.

    An undefined figure is null, and its row's `undefined` says why.
    """

    name: str
    title: str
    definition: str
    columns: list[KeyedColumn]
    rows: list[dict[str, Any]]


class CampaignReport(Struct):
    """`start` and `trained_on` narrow the tables on agreement. Empty means all."""

    campaign: str
    seed: int
    submitted: int
    assigned: int
    start: str
    trained_on: bool | None
    warnings: list[str]
    tables: list[KeyedTable]


class PaperTables(Struct):
    graphs: int
    dialogues: int
    unfinished: int
    tables: list[KeyedTable]


class ParserReport(Struct):
    dialogues: list[str]  # the ids of those that were scored
    parsers: list[str]
    cutoff: int  # of Llamipa's convention
    warnings: list[str]
    tables: list[KeyedTable]


def _fields(column: Column, ends: dict[str, str]) -> Iterator[tuple[str, KeyedColumn]]:
    """Each field of `Cell` that gets a key of its own."""
    digits = DIGITS[column.unit]
    yield "value", KeyedColumn(column.key or column.label, column.label, digits)
    if column.bounds:
        for end, label in ends.items():
            yield end, KeyedColumn(f"{column.bounds}_{end}", label.format(column.label), digits)


def _keyed(table: Table, ends: dict[str, str] = _ENDS) -> KeyedTable:
    head_keys = table.head_keys or table.heads
    columns = [KeyedColumn(*head, None) for head in zip(head_keys, table.heads, strict=True)]
    columns += [keyed for column in table.columns for _, keyed in _fields(column, ends)]
    rows = []
    for row in table.rows:
        labels = (None if label == NO_LINK else label for label in row.labels)
        values: dict[str, Any] = dict(zip(head_keys, labels, strict=True))
        undefined = {}
        for column, cell in zip(table.columns, row.cells, strict=True):
            for field, keyed in _fields(column, ends):
                values[keyed.key] = cell and getattr(cell, field)
                if cell and cell.reason and values[keyed.key] is None:
                    undefined[keyed.key] = cell.reason
        rows.append(values | {"undefined": undefined})
    return KeyedTable(table.key, table.title, table.definition, columns, rows)


def keyed_campaign(results: CampaignResults) -> CampaignReport:
    return CampaignReport(
        campaign=results.design.name,
        seed=results.design.seed,
        submitted=results.facts.submitted,
        assigned=results.facts.assigned,
        start=results.scope.start,
        trained_on=results.scope.trained_on,
        warnings=results.notes,
        tables=[_keyed(table) for table in results.tables],
    )


def keyed_graph_set(results: GraphSetResults) -> PaperTables:
    tables = [_keyed(table) for table in results.tables]
    return PaperTables(results.graphs, results.dialogues, results.unfinished, tables)


def keyed_comparison(results: ParserResults) -> ParserReport:
    parsers = [each.parser for each in results.scores]
    tables = [_keyed(table, _PARSER_ENDS) for table in results.tables]
    return ParserReport(results.dialogues, parsers, results.cutoff, results.warnings, tables)


def _cell(row: dict[str, Any], key: str) -> Cell:
    reason = row["undefined"].get(key) or row["undefined"].get(f"{key}_low")
    return Cell(row[key], low=row.get(f"{key}_low"), high=row.get(f"{key}_high"), reason=reason)


def _table(keyed: KeyedTable) -> Table:
    keys = {each.key for each in keyed.columns}
    heads = {each.key: each.label for each in keyed.columns if each.digits is None}
    columns = []
    for each in keyed.columns:
        if each.digits is not None and not each.key.endswith(("_low", "_high")):
            bounds = each.key if f"{each.key}_low" in keys else ""
            columns.append(Column(each.label, _UNITS[each.digits], key=each.key, bounds=bounds))
    rows = []
    for row in keyed.rows:
        cells: Cells = [_cell(row, column.key) for column in columns]
        rows.append(Row([row[key] for key in heads], cells))
    return keyed_table(keyed.name, keyed.title, keyed.definition, heads, columns, rows)


def read_comparison(data: str) -> ParserResults:
    """A stored one. Those from release 0.1.0 are keyed, and have no `scores`."""
    stored = msgspec.json.decode(data)
    if "scores" in stored:
        return msgspec.convert(stored, ParserResults)
    old = msgspec.convert(stored, ParserReport)
    scores = [
        ParserScore(row["parser"], row["seen"], _cell(row, "link_f1"), _cell(row, "typed_f1"))
        for row in old.tables[0].rows
        if row["convention"] == CONVENTIONS[0]
    ]
    tables = [_table(each) for each in old.tables]
    return ParserResults(old.dialogues, old.cutoff, old.warnings, scores, tables)
