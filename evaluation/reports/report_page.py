"""A study's report laid out in the sections of its page."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from evaluation.reports.files.catalogue import twin
from evaluation.reports.files.charts import charts
from evaluation.reports.shown_tables import Address, ShownTable, show
from evaluation.stats.judges.tables import OF_MODELS_ALONE
from evaluation.stats.study_report import Report
from evaluation.stats.tables import Section, Table

SECTIONS: dict[Section, str] = {
    "summary": "Summary",
    "results": "Results",
    "agreement": "Agreement",
    "differences": "Differences between systems",
    "spans": "Marked errors",
    "judges": "Model judges",
    "waves": "Waves",
    "stages": "By stage",
    "evaluators": "Evaluators",
    "position": "Position",
}
# What is open once its section is.
_PROMINENT_SECTIONS = ("results", "differences", "waves")
_PROMINENT_TABLES = ("agreement", "position-bias", "judge-agreement", "judge-test", "combined")


def _is_prominent(table: Table) -> bool:
    if table.key.startswith("wins-"):  # the table of preferences has the same rates
        return False
    is_estimate = table.key.startswith("combined-") and "-differences-" not in table.key
    return table.section in _PROMINENT_SECTIONS or table.key in _PROMINENT_TABLES or is_estimate


def _selects_items(table: Table) -> bool:
    parts = [table.items, *(row.items for row in table.rows), *(c.items for c in table.columns)]
    return any(parts)


def _tables(report: Report, address: Address, items_url: str) -> Iterator[ShownTable]:
    """After an exclusion, each table is followed by the same one with the excluded put back."""
    main = {table.key: table for table in report.tables}
    twins = {table.key: table for table in report.with_excluded}
    for key in main | twins:
        if table := main.get(key):
            linked = items_url if _selects_items(table) else ""
            yield show(table, address, folded=not _is_prominent(table), items_url=linked)
        if table := twins.get(key):
            everyone = replace(twin(table), items=table.items | {"everyone": 1})
            linked = items_url if _selects_items(table) else ""
            yield show(everyone, address, folded=True, items_url=linked)


def of_models_alone(report: Report, address: Address) -> list[ShownTable]:
    """What there is to show before any person has judged."""
    return [show(table, address) for table in report.tables if table.key in OF_MODELS_ALONE]


def summary(report: Report, address: Address, items_url: str) -> dict[str, Any] | None:
    if report.summary is None:
        return None
    chart = next(each for each in charts(report) if each.section == "summary")
    return {
        "sentences": report.summary.sentences,
        "shown": show(report.summary.table, address, items_url=items_url),
        "chart": chart,
        "svg": address(f"{chart.key}.svg"),
    }


def sections(report: Report, address: Address, items_url: str) -> Iterator[dict[str, Any]]:
    shown = list(_tables(report, address, items_url))
    drawn = charts(report)
    for key, title in SECTIONS.items():
        if tables := [each for each in shown if each.table.section == key]:
            own = [(chart, address(f"{chart.key}.svg")) for chart in drawn if chart.section == key]
            yield {"key": key, "title": title, "tables": tables, "charts": own}
