"""Any report's tables and downloads, laid out for the templates that all reports share."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from html import escape
from itertools import groupby
from urllib.parse import urlencode

from django.http import HttpRequest
from django.utils.safestring import SafeString

from evaluation.reports.files.publication import File
from evaluation.reports.files.wording import MOST_ROWS, Printed, caption, printed_row, resampled
from evaluation.stats.tables import Cell, Row, Table

_LONGEST_UNBROKEN = 32  # characters

Address = Callable[[str], str]  # of a file, given its name
Link = dict[str, str]


@dataclass(frozen=True)
class ShownTable:
    table: Table
    caption: str
    rows: list[tuple[list[str], SafeString]]  # the labels, and the other cells as HTML
    csv: str  # its address, if it can be downloaded
    folded: bool
    linked: bool


def _hint(table: Table, cell: Cell) -> str:
    parts = []
    if cell.n:
        parts.append(f"n = {cell.n:,}" if cell.count is None else f"{cell.count:,} of {cell.n:,}")
    if cell.clusters:
        parts.append(f"{cell.clusters:,} {resampled(table)}")
    if cell.reason and cell.value is not None:
        parts.append(f"no interval: {cell.reason}")
    return ", ".join(parts)


def _small_print(line: str) -> str:
    """An interval must stay on one line, but a long reason would push columns out of sight."""
    wraps = ' class="wraps"' if len(line) > _LONGEST_UNBROKEN else ""
    return f"<small{wraps}>{escape(line)}</small>"


def _cell_html(text: Printed, hint: str, href: str) -> str:
    """A report has thousands of cells, which a template takes ten times as long to write."""
    value = escape(text.value)
    if href:
        figure = f'<a href="{escape(href)}" title="{escape(hint)}">{value}</a>'
    else:
        title = f' title="{escape(hint)}"' if hint else ""
        muted = ' class="muted"' if value == "0" else ""
        figure = f"<span{title}{muted}>{value}</span>"
    return figure + "".join(map(_small_print, text.below))


def _cells_html(table: Table, row: Row, items_url: str) -> Iterator[str]:
    for column, cell, text in zip(table.columns, row.cells, printed_row(table, row), strict=True):
        if cell and text:
            query = items_url and urlencode(table.items | row.items | column.items)
            yield _cell_html(text, _hint(table, cell), items_url and f"{items_url}?{query}")
        else:
            yield '<span class="muted" title="Does not apply">–</span>'


def show(
    table: Table, address: Address | None = None, *, folded: bool = False, items_url: str = ""
) -> ShownTable:
    """With `items_url`, each number links to its items."""
    rows = []
    for row in table.rows[:MOST_ROWS]:
        cells = (f'<td class="number">{html}</td>' for html in _cells_html(table, row, items_url))
        rows.append((row.labels, SafeString("".join(cells))))
    csv = address(f"{table.key}.csv") if address else ""
    return ShownTable(table, caption(table), rows, csv, folded, linked=bool(items_url))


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
