"""What a report's charts show. The page draws them with Plotly, and `svg` for print."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import cycle

from msgspec import Struct
from msgspec.structs import replace

from evaluation.reports.files.wording import printed
from evaluation.stats.campaign_report import CampaignResults
from evaluation.stats.study_agreement import ALPHA
from evaluation.stats.study_report import Report
from evaluation.stats.summary import Summary
from evaluation.stats.tables import Cells, Section, Table, Unit

# Paul Tol's colours, which colour-blind readers can tell apart. Bars also keep the legend's order.
COLOURS = (
    "#4477aa #ee6677 #228833 #ccbb44 #66ccee #aa3377 #999999 "
    "#332288 #ee7733 #44aa99 #882255 #999933 #555555"
)


Bars = Mapping[str, Cells]  # for each series, a cell for each category


class Bar(Struct, frozen=True):
    value: float | None
    low: float | None
    high: float | None
    text: str


class Series(Struct, frozen=True):
    name: str
    colour: str
    bars: list[Bar]  # one for each category


class Chart(Struct, frozen=True):
    key: str  # its table's
    section: Section
    title: str
    axis: str
    span: tuple[float, float]
    categories: list[str]
    series: list[Series]
    along: str = ""  # for a chart of lines: the other axis
    places: list[float] = []  # of the categories on it


def bar_chart(table: Table, axis: str, unit: Unit, categories: list[str], cells: Bars) -> Chart:
    series = []
    for (name, row), colour in zip(cells.items(), cycle(COLOURS.split())):
        bars = [Bar(c.value, c.low, c.high, printed(c, unit).value) for c in row if c]
        series.append(Series(name, colour, bars))
    ends = (end for each in series for bar in each.bars for end in (bar.value, bar.low, bar.high))
    drawn = [end for end in ends if end is not None]
    span = min([0, *drawn]), max([100 if unit == "percent" else 1, *drawn])
    return Chart(table.key, table.section, table.title, axis, span, categories, series)


def line_chart(table: Table, axis: str, along: str, places: list[float], cells: Bars) -> Chart:
    """Of percentages."""
    chart = bar_chart(table, axis, "percent", [f"{place:g}" for place in places], cells)
    return replace(chart, along=along, places=places)


def _chart(table: Table, axis: str, unit: Unit, categories: list[str], cells: Bars) -> Chart:
    return bar_chart(table, f"{axis}, with 95% intervals", unit, categories, cells)


def _of_results(table: Table) -> Chart:
    first = table.columns[0]
    if table.key.startswith("majority-"):
        labels = [column.label for column in table.columns if column.unit == "percent"]
        shares = {row.labels[0]: row.cells[: len(labels)] for row in table.rows}
        return _chart(table, "% of items", "percent", labels, shares)
    categories = [" over ".join(row.labels) for row in table.rows]
    axis = "Mean rank (1 is best)" if first.label == "Mean rank" else first.label
    cells = {first.label: [row.cells[0] for row in table.rows]}
    return _chart(table, axis, first.unit, categories, cells)


def _of_agreement(table: Table) -> Chart:
    cells: defaultdict[str, Cells] = defaultdict(list)
    for row in table.rows:
        for column, cell in zip(table.columns, row.cells, strict=True):
            if column.label in (ALPHA, "Gwet's AC1"):
                cells[column.label].append(cell)
    return _chart(table, "Agreement", "coefficient", [row.labels[0] for row in table.rows], cells)


def _of_summary(summary: Summary) -> Chart:
    lead = summary.leading
    systems = list(dict.fromkeys([*lead.in_order(), *lead.systems]))
    axis = "Mean rank (1 is best)" if lead.kind == "rank" else lead.measure
    cells: Bars = {lead.label: [lead.systems[system] for system in systems]}
    chart = _chart(summary.table, axis[0].upper() + axis[1:], lead.unit, systems, cells)
    return replace(chart, title=f"{lead.label}, by system")


def charts(report: Report) -> list[Chart]:
    drawn = [
        _of_results(table) if table.section == "results" else _of_agreement(table)
        for table in report.tables
        if table.section == "results" or table.key == "agreement"
    ]
    return [*drawn, _of_summary(report.summary)] if report.summary else drawn


def _of_f1(table: Table, title: str, axis: str) -> Chart:
    """Typed F1 comes first, so that it has one colour in every chart."""
    figures = [each for each in reversed(table.columns) if each.key in ("link_f1", "typed_f1")]
    cells = {column.label: table.column(column.key) for column in figures}
    categories = [row.labels[0] for row in table.rows]
    return replace(bar_chart(table, axis, "coefficient", categories, cells), title=title)


def campaign_charts(results: CampaignResults) -> list[Chart]:
    """Those by type and by distance are of all the pairs of annotators together."""
    tables = {table.key: table for table in results.tables}
    overall = tables["agreement"]
    if not overall.rows:
        return []
    pooled = overall.rows[0].labels[0]
    drawn = [_of_f1(overall, overall.title, "F1, with 95% intervals")]
    for by, axis in (("type", "Typed F1"), ("distance", "F1")):
        table = tables[f"by-{by}"].part(pooled)
        if table.rows:
            drawn.append(_of_f1(table, f"Agreement by {by}, {pooled}", axis))
    return drawn
