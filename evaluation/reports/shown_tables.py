"""Any report's tables and downloads, laid out for the templates that all reports share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import groupby
from urllib.parse import urlencode

from django.http import HttpRequest

from evaluation.reports.files.publication import File
from evaluation.reports.files.wording import MOST_ROWS, Printed, caption, printed_row, resampled
from evaluation.stats.tables import Cell, Table

Address = Callable[[str], str]  # of a file, given its name
Link = dict[str, str]


@dataclass(frozen=True)
class ShownCell:
    text: Printed
    query: str  # that selects its items
    hint: str


@dataclass(frozen=True)
class ShownTable:
    table: Table
    caption: str
    rows: list[tuple[list[str], list[ShownCell | None]]]
    csv: str  # its address, if it can be downloaded
    folded: bool


def _hint(table: Table, cell: Cell) -> str:
    parts = []
    if cell.n:
        parts.append(f"n = {cell.n:,}" if cell.count is None else f"{cell.count:,} of {cell.n:,}")
    if cell.clusters:
        parts.append(f"{cell.clusters:,} {resampled(table)}")
    if cell.reason and cell.value is not None:
        parts.append(f"no interval: {cell.reason}")
    return ", ".join(parts)


def show(table: Table, address: Address | None = None, *, folded: bool = False) -> ShownTable:
    rows = []
    for row in table.rows[:MOST_ROWS]:
        cells: list[ShownCell | None] = []
        texts = printed_row(table, row)
        for column, cell, text in zip(table.columns, row.cells, texts, strict=True):
            query = urlencode(table.items | row.items | column.items)
            cells.append(ShownCell(text, query, _hint(table, cell)) if cell and text else None)
        rows.append((row.labels, cells))
    csv = address(f"{table.key}.csv") if address else ""
    return ShownTable(table, caption(table), rows, csv, folded)


def downloads(files: Mapping[str, File], address: Address) -> list[tuple[str, list[Link]]]:
    """What each group of files is, with each one's name, format and address."""

    def link(name: str) -> Link:
        return {"name": name, "format": name.rpartition(".")[2].upper(), "url": address(name)}

    groups = groupby(files, lambda name: files[name].about)
    return [(about, [link(name) for name in names]) for about, names in groups]


def on_this_page(request: HttpRequest) -> Address:
    """For a page that gives its files itself, when its query has `download`."""

    def address(file: str) -> str:
        query = request.GET.copy()
        query["download"] = file
        return f"?{query.urlencode()}"

    return address
