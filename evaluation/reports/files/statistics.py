"""A report's figures for spreadsheets, unrounded."""

from itertools import chain

from evaluation.reports.files.document import Document
from evaluation.reports.files.sheets import Rows
from evaluation.stats.tables import Cell, Column, Table

_PLACE = ("table", "group", "row", "column", "unit")
_CELL = ("value", "n", "count", "low", "high", "clusters", "raw", "reason")


def figure_rows(report: Document) -> Rows:
    """One figure a row, after the notes. A table's definition is on its first row."""
    rows: list[tuple[object, ...]] = [(*_PLACE, *_CELL, "demo", "definition")]
    blank = [None for _ in (*_PLACE[1:], *_CELL)]
    rows += [("note", *blank, report.demo, note) for note in report.notes]
    for table in report.tables:
        definition = f"{table.title}. {table.definition}"
        for row in table.rows:
            *group, name = row.labels or [""]
            for column, cell in zip(table.columns, row.cells, strict=True):
                if cell:
                    unit = row.unit or column.unit
                    place = (table.key, " / ".join(group), name, column.label, unit)
                    figure = (getattr(cell, field) for field in _CELL)
                    words = f"{definition} ({cell.note})".strip() if cell.note else definition
                    rows.append((*place, *figure, report.demo, words))
                    definition = ""
    rows += [("summary-text", *blank, report.demo, sentence) for sentence in report.summary]
    return rows


def _shown(cell: Cell | None) -> object:
    if cell is None or cell.value is not None:
        return cell and cell.value
    raw = "" if cell.raw is None else f"; raw agreement {cell.raw:g}"
    return f"undefined ({cell.reason}{raw})"


def _headings(column: Column, is_noted: bool) -> list[str]:
    ends = [f"{column.label}, low", f"{column.label}, high"] if column.bounds else []
    return [column.label, *ends, *[f"{column.label}, note"] * is_noted]


def _values(column: Column, is_noted: bool, cell: Cell | None) -> list[object]:
    ends = [cell and cell.low, cell and cell.high] if column.bounds else []
    return [_shown(cell), *ends, *[cell and cell.note] * is_noted]


def table_rows(table: Table, notes: list[str]) -> Rows:
    """With intervals where a column has `bounds`. What it is, and the notes, are below it."""
    noted = {n for row in table.rows for n, cell in enumerate(row.cells) if cell and cell.note}
    is_noted = [n in noted for n in range(len(table.columns))]
    header = [*table.heads, *chain.from_iterable(map(_headings, table.columns, is_noted))]
    body = []
    for row in table.rows:
        figures = chain.from_iterable(map(_values, table.columns, is_noted, row.cells))
        body.append([*row.labels, *figures])
    padding = [None for _ in header[1:]]
    remarks = [[text, *padding] for text in (None, table.title, table.definition, *notes)]
    return [header, *body, *remarks]


def statistics_sheets(report: Document) -> dict[str, Rows]:
    about = [report.title, *report.notes, "The sheet “figures” has each 95% interval and n."]
    about += report.summary
    sheets = {table.key: table_rows(table, []) for table in report.tables}
    return {"about": [[line] for line in about], "figures": figure_rows(report), **sheets}
