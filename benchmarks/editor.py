"""Times the editor from a key press to the next painted frame, on the MSDC's longest dialogue and on ten of it.

The 3D view is on. It exits with 1 if a target is missed.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from playwright.sync_api import Page

from benchmarks.editor_site import longest_dialogue, serving
from benchmarks.inputs import run
from benchmarks.speed.browsing import CHROMIUM, KEY_WATCH, chromium
from benchmarks.speed.results import Row

ROUNDS = 15
TARGET_MS = 50  # for the real dialogue
PAUSE_MS = 150  # before each key. The 3D view follows after 120, so some keys come while it is being drawn.
# Each round runs these on one unit. Only the last key of each is timed: it is the one that edits.
EDITS = {
    "select": "ArrowDown",
    "relabel": "v",
    "add": "3 x",
    "delete": "Delete",
    "undo": "Control+z",
    "split": "Shift+S Enter",
    "merge": "Shift+M",
}


def repeated(dialogue: dict[str, Any], times: int) -> dict[str, Any]:
    size = len(dialogue["edus"])
    links = [
        link | {"x": link["x"] + copy * size, "y": link["y"] + copy * size}
        for copy in range(times)
        for link in dialogue["relations"]
    ]
    return {"id": f"times-{times}", "edus": dialogue["edus"] * times, "relations": links}


def time_edits(page: Page) -> dict[str, list[tuple[float, float]]]:
    """Milliseconds until the paint, and of the page's own processor time, which a busy machine does not inflate."""
    page.evaluate(KEY_WATCH)
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def work() -> float:
        metrics = {each["name"]: each["value"] for each in tools.send("Performance.getMetrics")["metrics"]}
        return float(metrics["TaskDuration"]) * 1000

    # Units of several words, well apart, so that each round can split one and meets no earlier round's edits.
    wordy = page.locator(".unit:not(.action)").filter(has=page.locator(".unit-text", has_text=" "))
    ids = wordy.evaluate_all("rows => rows.slice(4).map(row => row.previousElementSibling.dataset.id)")
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in EDITS}
    for unit in ids[:: len(ids) // ROUNDS][:ROUNDS]:
        page.evaluate("unit => { location.hash = `unit=${unit}` }", unit)
        page.locator(f".unit.selected[data-id={unit}]").wait_for()
        for name, keys in EDITS.items():
            for key in keys.split():
                page.wait_for_timeout(PAUSE_MS)
                before = work()
                page.keyboard.press(key)
                milliseconds = page.evaluate("painted"), work() - before
            if not page.locator("#status.refused").count():
                times[name].append(milliseconds)
    return times


def measure(page: Page, target: int | None) -> Iterator[Row]:
    page.locator(".viewer-panes[aria-busy=false] canvas").wait_for()
    units = page.locator(".unit").count()
    for name, times in time_edits(page).items():
        paints, works = zip(*times, strict=True)
        paint, work = (f"{median(ms):.0f} ({max(ms):.0f}) ms" for ms in (paints, works))
        what = f"{name.capitalize()}, {units:,} units, median (worst) of {len(times)}"
        figures = f"to the paint {paint}, processor time {work}"
        yield Row(what, figures, f"{target} ms", median(paints) <= target) if target else Row(what, figures)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.editor", description=__doc__)
    parser.add_argument("msdc", type=Path, help="The folder with the MSDC's dialogue JSON.")
    parser.add_argument("--chromium", default=CHROMIUM)
    options = parser.parse_args()
    longest = longest_dialogue(options.msdc)
    met = True
    print("| Measurement | Figures | Target |\n| --- | --- | --- |")
    dialogues = [repeated(longest, 1), repeated(longest, 10)]
    with serving(dialogues) as (url, cookies, graphs), chromium(options.chromium) as browser:
        for graph, target in zip(graphs, (TARGET_MS, None), strict=True):
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.context.add_cookies([{"name": name, "value": value, "url": url} for name, value in cookies.items()])
            page.goto(f"{url}/p/main/graphs/{graph}/")
            for row in measure(page, target):
                print(row, flush=True)
                met &= row.met
            page.close()
    sys.exit(not met)


if __name__ == "__main__":
    run(main)
