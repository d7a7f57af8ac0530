"""The charts of a campaign's labels."""

from collections.abc import Iterator

from evaluation.reports.files.charts import Chart, bar_chart, campaign_charts
from evaluation.stats.campaign_report import CampaignResults
from evaluation.stats.tables import Table

# For each table that has a chart: its axis, and the keys of the columns that it draws.
_DRAWN = {
    "label-agreement": ("Agreement", ("alpha", "ac1")),
    "label-by-label": ("Alpha", ("alpha",)),
    "span-by-label": ("F1", ("labelled_spans", "labelled_characters")),
    "label-use": ("% of answers", ("percent",)),
}


def _charts(table: Table) -> Iterator[Chart]:
    axis, keys = _DRAWN[table.key]
    places = {column.key: place for place, column in enumerate(table.columns)}
    drawn = [places[key] for key in keys if key in places]
    rows = [row for row in table.rows if all(row.cells[place] for place in drawn)]
    if not (drawn and rows):
        return
    is_one = len({row.labels[0] for row in rows}) == 1
    categories = [row.labels[-1] if is_one else ": ".join(row.labels) for row in rows]
    cells = {table.columns[place].label: [row.cells[place] for row in rows] for place in drawn}
    unit = table.columns[drawn[0]].unit
    yield bar_chart(table, f"{axis}, with 95% intervals", unit, categories, cells)


def all_campaign_charts(results: CampaignResults) -> list[Chart]:
    of_links = campaign_charts(results) if results.design.asks.asks_links else []
    of_labels = (chart for each in results.tables if each.key in _DRAWN for chart in _charts(each))
    return [*of_links, *of_labels]
