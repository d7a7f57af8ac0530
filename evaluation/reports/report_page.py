"""A report laid out for its page, with each number linked to its items."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any
from urllib.parse import urlencode

from evaluation.reports.files.catalogue import FILES
from evaluation.reports.files.charts import charts
from evaluation.reports.files.wording import MOST_ROWS, WITH_EXCLUDED, Printed, caption, printed_row
from evaluation.stats.study_report import Report
from evaluation.stats.tables import Cell, Filter, Section, Table

SECTIONS: dict[Section, str] = {
    "results": "Results",
    "agreement": "Agreement",
    "differences": "Differences between systems",
    "stages": "By stage",
    "evaluators": "Evaluators",
    "position": "Position",
}


@dataclass(frozen=True)
class ShownCell:
    text: Printed
    query: str
    hint: str


@dataclass(frozen=True)
class ShownTable:
    table: Table
    key: str
    title: str
    caption: str
    rows: list[tuple[list[str], list[ShownCell | None]]]
    folded: bool


def _hint(cell: Cell) -> str:
    parts = [f"{cell.count:,} of {cell.n:,}" if cell.count is not None else f"n = {cell.n:,}"] if cell.n else []
    parts += [f"{cell.clusters:,} targets"] if cell.clusters else []
    parts += [f"no interval: {cell.reason}"] if cell.reason and cell.value is not None else []
    return ", ".join(parts)


def _shown(table: Table, *, everyone: bool) -> ShownTable:
    base: Filter = table.items | ({"everyone": 1} if everyone else {})
    rows = []
    for row in table.rows[:MOST_ROWS]:
        cells = [
            ShownCell(text, urlencode(base | row.items | column.items), _hint(cell)) if cell and text else None
            for column, cell, text in zip(table.columns, row.cells, printed_row(table, row), strict=True)
        ]
        rows.append((row.labels, cells))
    if everyone:
        return ShownTable(
            table, f"{table.key}-with-excluded", f"{table.title}, {WITH_EXCLUDED}", caption(table), rows, True
        )
    prominent = table.section in ("results", "differences") or table.key in ("agreement", "position-bias")
    return ShownTable(table, table.key, table.title, caption(table), rows, not prominent)


def sections(report: Report) -> list[dict[str, Any]]:
    """After an exclusion, each table is followed by the same one with the excluded evaluators put back."""
    main, twins = ({table.key: table for table in tables} for tables in (report.tables, report.with_excluded))
    shown = [
        _shown(tables[key], everyone=tables is twins)
        for key in {**main, **twins}
        for tables in (main, twins)
        if key in tables
    ]
    drawn = charts(report)
    return [
        {"key": key, "title": title, "tables": tables, "charts": [chart for chart in drawn if chart.section == key]}
        for key, title in SECTIONS.items()
        if (tables := [each for each in shown if each.table.section == key])
    ]


def downloads() -> list[tuple[str, list[tuple[str, str]]]]:
    """What each group of files is, with each one's name and format."""
    groups = groupby(FILES, lambda name: FILES[name].about)
    return [(about, [(name, name.rpartition(".")[2].upper()) for name in names]) for about, names in groups]
