"""A report's figures for spreadsheets, unrounded."""

from collections.abc import Iterator

import msgspec

from evaluation.reports.files.sheets import Rows
from evaluation.reports.files.wording import WITH_EXCLUDED
from evaluation.stats.study_report import Report
from evaluation.stats.tables import Cell, Table

_CELL = Cell.__struct_fields__


def all_tables(report: Report) -> Iterator[Table]:
    """Those that count the excluded evaluators come last, and say so in their keys and titles."""
    yield from report.tables
    for table in report.with_excluded:
        yield msgspec.structs.replace(table, key=f"{table.key}-with-excluded", title=f"{table.title}, {WITH_EXCLUDED}")


def figure_rows(report: Report) -> Rows:
    """One figure a row, after the notes. A table's definition is on its first row."""
    rows: list[tuple[object, ...]] = [("table", "group", "row", "column", "unit", *_CELL, "demo", "definition")]
    rows += [("note", *[None] * (4 + len(_CELL)), report.demo, note) for note in report.notes]
    for table in all_tables(report):
        definition = f"{table.title}. {table.definition}"
        for row in table.rows:
            for column, cell in zip(table.columns, row.cells, strict=True):
                if cell:
                    place = (table.key, *["", *row.labels][-2:], column.label, column.unit)
                    rows.append((*place, *msgspec.structs.astuple(cell), report.demo, definition))
                    definition = ""
    return rows


def _shown(cell: Cell | None) -> object:
    if cell is None or cell.value is not None:
        return cell and cell.value
    return f"undefined ({cell.reason}{'' if cell.raw is None else f'; raw agreement {cell.raw:g}'})"


def table_rows(table: Table, notes: list[str]) -> Rows:
    """As the page lays it out, without the intervals. What it is, and the report's notes, are below it."""
    header = [*table.heads, *(column.label for column in table.columns)]
    remarks = [[text, *[None] * (len(header) - 1)] for text in (None, table.title, table.definition, *notes)]
    return [header, *([*row.labels, *map(_shown, row.cells)] for row in table.rows), *remarks]


def statistics_sheets(report: Report) -> dict[str, Rows]:
    tables = list(all_tables(report))
    about = [[report.study], *([note] for note in report.notes), ["The sheet “figures” has each 95% interval and n."]]
    return {"about": about, "figures": figure_rows(report), **{table.key: table_rows(table, []) for table in tables}}
