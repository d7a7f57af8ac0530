"""Reading and downloading from a study's report, which must be the open page."""

from pathlib import Path

_READ = (
    """(table) => [...table.rows].map((row) => [...row.cells].map((c) => (c.querySelector("a") ?? c).textContent))"""
)


def _number(text):
    try:
        return float(text.replace(",", ""))
    except ValueError:
        return None if text in ("undefined", "–") else text


def read_table(page, key):
    """`{row: {column: number}}`, with None where a figure is undefined. Two labels make a tuple."""
    table = page.locator(f'[id="{key}"] table')
    header, *rows = table.evaluate(_READ)
    labels = table.locator("tbody tr:first-child th").count()
    return {
        row[0] if labels == 1 else tuple(row[:labels]): dict(
            zip(header[labels:], map(_number, row[labels:]), strict=True)
        )
        for row in rows
    }


def table_3(page):
    """By system: the percentage of each dialogue act, then "No majority", "Items" and "Targets"."""
    return read_table(page, "majority-acts")


def table_4(page):
    """By system: the percentages "Full", "Partial", "None", "N/A" and "No majority", then "Items" and "Targets"."""
    return read_table(page, "majority-correctness")


def agreement(page):
    """By "Correctness", "Dialogue acts: Instruct B" and so on: "Alpha", "Fleiss' kappa", "Items" and more."""
    return read_table(page, "agreement")


def download(page, file):
    """The bytes of an export: "judgments.csv", "statistics.json", or a table, such as "majority-acts.csv"."""
    link = page.locator(f'a[href*="/exports/{file}"]').last
    if not link.is_visible():
        unfold(page)
    with page.expect_download() as started:
        link.click()
    return Path(started.value.path()).read_bytes()


def unfold(page):
    if page.locator("details.report-section:not([open])").count():
        page.get_by_role("button", name="Open or close all").click()


def wait_for_charts(page):
    unfold(page)
    for chart in page.locator("[data-chart]").all():
        chart.scroll_into_view_if_needed()
        chart.locator(".barlayer .point").first.wait_for(state="attached")
