"""Times the editor from a key press to the next painted frame, on the MSDC's longest dialogue and on ten of it.

Usage: python -m benchmarks.editor MSDC [--chromium PATH] [--world]
"""

import argparse
import shutil
import statistics
import time
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

from benchmarks.editor_site import longest_dialogue, serving
from benchmarks.inputs import run

ROUNDS = 15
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

# A message posted from an animation frame arrives once that frame has been laid out and painted.
WATCH = """() => addEventListener("keydown", ({ timeStamp }) => {
  window.painted = new Promise((resolve) => requestAnimationFrame(() => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(performance.now() - timeStamp);
    port2.postMessage(null);
  }));
}, { capture: true })"""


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
    page.evaluate(WATCH)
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
                page.wait_for_timeout(50)
                before = work()
                page.keyboard.press(key)
                milliseconds = page.evaluate("painted"), work() - before
            if not page.locator("#status.refused").count():
                times[name].append(milliseconds)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("msdc", type=Path, help="The folder with the MSDC's dialogue JSON.")
    parser.add_argument("--chromium", default=shutil.which("chromium"))
    parser.add_argument("--world", action="store_true", help="Draw the 3D view too.")
    options = parser.parse_args()
    longest = longest_dialogue(options.msdc)

    with serving([repeated(longest, 1), repeated(longest, 10)]) as (url, cookies, graphs), sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=options.chromium, args=["--enable-unsafe-swiftshader"])
        for graph in graphs:
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.context.add_cookies([{"name": name, "value": value, "url": url} for name, value in cookies.items()])
            if not options.world:
                page.route("**/scene/", lambda route: route.abort())
            began = time.perf_counter()
            page.goto(f"{url}/p/main/graphs/{graph}/", wait_until="commit")
            page.locator(".arc").first.wait_for(state="attached")
            opening = time.perf_counter() - began
            print(f"{page.locator('.unit').count()} units: editable {opening:.2f} s after opening, with a cold cache")
            for name, times in time_edits(page).items():
                paint, work = (f"{statistics.median(ms):.0f} / {max(ms):.0f} ms" for ms in zip(*times, strict=True))
                print(f"  {name:8} n = {len(times)}, median / worst: to the paint {paint}, processor time {work}")
            page.close()


if __name__ == "__main__":
    run(main)
