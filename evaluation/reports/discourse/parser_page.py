"""What is shown of a comparison: one convention at a time, with the parsers side by side."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

from msgspec.structs import replace

from evaluation.reports.files.charts import COLOURS, Chart, bar_chart
from evaluation.reports.files.document import Document
from evaluation.reports.files.wording import written
from evaluation.stats.parser_report import ParserResults
from evaluation.stats.tables import Cell, Cells, Column, Row, Table, value_cell

_F1 = {"link_f1": "Link F1", "typed_f1": "Typed F1"}
_CHARTED = {"by-type": "typed_f1", "by-distance": "link_f1"}


def convention_notes(results: ParserResults) -> dict[str, str]:
    every = "Every link counts, however long and whichever way it points."
    near = f"Only forward links up to distance {results.cutoff} count."
    return {
        "ours": f"{every} Typed F1 is the micro average.",
        "llamipa": f"{near} Typed F1 is the mean over types, weighted by gold links.",
    }


def _figure(cell: Cell) -> str:
    if cell.value is None:
        return "undefined"
    value = written(cell.value, "coefficient")
    ends = [written(end, "coefficient") for end in (cell.low, cell.high) if end is not None]
    return f"{value} ({' to '.join(ends)})" if ends else value


def headline(results: ParserResults) -> list[tuple[str, str, str]]:
    """Each parser's name, link F1 and typed F1, with their intervals."""
    return [(each.parser, _figure(each.link_f1), _figure(each.typed_f1)) for each in results.scores]


def _by_parser(results: ParserResults, key: str, convention: str) -> dict[str, Table]:
    table = next(table for table in results.tables if table.key == key).part(convention)
    return {each.parser: table.part(each.parser) for each in results.scores}


def _side_by_side(parsers: dict[str, Table]) -> Table:
    """A row for each type or distance, and a column for each parser's F1."""
    first = next(iter(parsers.values()))
    columns = [Column("Gold links", "count")]
    cells: list[Cells] = [first.column("gold")]
    for figure in (column for column in first.columns if column.key in _F1):
        for name, table in parsers.items():
            columns.append(Column(f"{figure.label}, {name}", figure.unit))
            cells.append([c and value_cell(c.value, c.reason) for c in table.column(figure.key)])
    rows = [Row(row.labels, own) for row, *own in zip(first.rows, *cells, strict=True)]
    definition = f"{first.definition} The CSV has more columns, and the intervals."
    return replace(first, columns=columns, rows=rows, definition=definition)


def shown_tables(results: ParserResults, convention: str) -> Iterator[Table]:
    for table in results.tables:
        if table.key in _CHARTED:
            yield _side_by_side(_by_parser(results, table.key, convention))
        else:
            yield table.part(convention)


def _chart(parsers: dict[str, Table], key: str, convention: str) -> Chart:
    first = next(iter(parsers.values()))
    gold = {n: count for n, count in enumerate(first.values("gold")) if count}
    categories = [f"{first.rows[n].labels[0]} ({count:,})" for n, count in gold.items()]
    cells = {name: [table.column(key)[n] for n in gold] for name, table in parsers.items()}
    axis = "F1, with 95% intervals; gold links in brackets"
    chart = bar_chart(first, axis, "coefficient", categories, cells)
    title = f"{_F1[key]} {first.title.lower()}"
    return replace(chart, key=f"{first.key}-{convention}", title=title)


def parser_charts(results: ParserResults, convention: str) -> dict[str, Chart]:
    """By the key of each one's table."""
    parts = {table: _by_parser(results, table, convention) for table in _CHARTED}
    return {table: _chart(parts[table], key, convention) for table, key in _CHARTED.items()}


def reliability_lines(results: ParserResults, convention: str) -> list[dict[str, Any]]:
    """For each parser that gives confidences."""
    lines = []
    parsers = _by_parser(results, "reliability", convention)
    for (name, table), colour in zip(parsers.items(), cycle(COLOURS.split())):
        if table.rows:
            figures = {key: table.values(key) for key in ("links", "confidence", "right")}
            lines.append({"name": name, "colour": colour, **figures})
    return lines


def parser_document(results: ParserResults, title: str, about: str) -> Document:
    conventions = convention_notes(results)
    notes = [f"Gold graphs: {about}.", *results.warnings]
    notes += [f"Convention “{name}”: {note}" for name, note in conventions.items()]
    drawn = [chart for name in conventions for chart in parser_charts(results, name).values()]
    return Document(title, notes, results.tables, drawn)
