"""What a page shows of a comparison of parsers: one convention at a time, with the parsers side by side."""

from collections.abc import Mapping, Sequence
from itertools import cycle, groupby
from typing import Any

from msgspec.structs import replace

from evaluation.reports.discourse.parser_report import ParserReport
from evaluation.reports.discourse.tables import GraphColumn, GraphTable, cell_text
from evaluation.reports.files.charts import COLOURS, Bar, Chart, Series

Row = Mapping[str, Any]
_F1 = {"link_f1": "Link F1", "typed_f1": "Typed F1"}


def _figure(row: Row, key: str, sign: str = "") -> str:
    if row[key] is None:
        return "undefined"
    value, low, high = row[key], row[f"{key}_low"], row[f"{key}_high"]
    return f"{value:{sign}.3f}" + ("" if low is None else f" ({low:{sign}.3f} to {high:{sign}.3f})")


def _table(report: ParserReport, name: str) -> GraphTable | None:
    return next((table for table in report.tables if table.name == name), None)


def _rows(report: ParserReport, name: str, convention: str) -> list[dict[str, Any]]:
    table = _table(report, name)
    return [row for row in table.rows if row["convention"] == convention] if table else []


def headline(report: ParserReport) -> list[tuple[str, str, str]]:
    """Each parser's name, link F1 and typed F1, with their intervals."""
    rows = _rows(report, "scores", "ours")
    return [(row["parser"], _figure(row, "link_f1"), _figure(row, "typed_f1")) for row in rows]


def typed_scores(report: ParserReport) -> list[float]:
    scores = (row["typed_f1"] for row in _rows(report, "scores", "ours"))
    return [score if isinstance(score, float) else 0.0 for score in scores]


def _with_intervals(table: GraphTable, rows: Sequence[Row]) -> GraphTable:
    sign = "+" if table.name == "differences" else ""
    columns = [column for column in table.columns[1:] if not column.key.endswith(("_low", "_high"))]
    return replace(table, columns=columns, rows=[{**row, **{k: _figure(row, k, sign) for k in _F1}} for row in rows])


def _side_by_side(table: GraphTable, rows: Sequence[Row], parsers: Sequence[str]) -> GraphTable:
    """A row for each type or distance, and a column for each parser's F1."""
    first, figures = table.columns[2], [column for column in table.columns if column.key in _F1]
    columns = [first, GraphColumn("gold", "Gold links")]
    columns += [GraphColumn(f"{f.key} {name}", f"{f.label}, {name}", 3) for f in figures for name in parsers]
    merged = []
    for _, group in groupby(rows, key=lambda row: row[first.key]):
        same = list(group)
        cells = {f"{f.key} {row['parser']}": cell_text(row, f) for row in same for f in figures}
        merged.append({**same[0], **cells, "undefined": {}})
    return replace(table, columns=columns, rows=merged)


def shown_tables(report: ParserReport, convention: str) -> dict[str, GraphTable]:
    shown = {}
    for table in report.tables:
        rows = _rows(report, table.name, convention)
        if table.name.startswith("by-"):
            shown[table.name] = _side_by_side(table, rows, report.parsers)
        elif table.name == "reliability":
            shown[table.name] = replace(table, columns=table.columns[1:], rows=rows)
        else:
            shown[table.name] = _with_intervals(table, rows)
    return shown


def _colours(report: ParserReport) -> dict[str, str]:
    return dict(zip(report.parsers, cycle(COLOURS.split())))


def parser_charts(report: ParserReport, convention: str) -> list[Chart]:
    charts = []
    for by, key in (("type", "typed_f1"), ("distance", "link_f1")):
        rows = [row for row in _rows(report, f"by-{by}", convention) if row["gold"]]
        series = [
            Series(name, colour, [_bar(row, key) for row in rows if row["parser"] == name])
            for name, colour in _colours(report).items()
        ]
        categories = [f"{row[by]} ({row['gold']:,})" for row in rows if row["parser"] == report.parsers[0]]
        title, axis = f"{_F1[key]} by {by}", "F1, with 95% intervals; gold links in brackets"
        charts.append(Chart(f"{by}-chart", "results", title, axis, (0, 1), categories, series))
    return charts


def _bar(row: Row, key: str) -> Bar:
    return Bar(row[key], row[f"{key}_low"], row[f"{key}_high"], cell_text(row, GraphColumn(key, "", 3)))


def reliability_lines(report: ParserReport, convention: str) -> list[dict[str, Any]]:
    """For each parser that gives confidences."""
    rows = _rows(report, "reliability", convention)
    lines = [
        {"name": name, "colour": colour, "bins": [row for row in rows if row["parser"] == name]}
        for name, colour in _colours(report).items()
    ]
    return [line for line in lines if line["bins"]]
