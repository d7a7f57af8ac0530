"""Opening the corpus's longest graph with an empty cache."""

from collections.abc import Iterator
from statistics import median

from playwright.sync_api import Browser

from benchmarks.speed.browsing import KEY_WATCH, Visit
from benchmarks.speed.results import Row, race
from benchmarks.speed.tool import FullTool

VISITS = 3
KEY_PAUSE_MS = 30


def open_graph(browser: Browser, tool: FullTool) -> tuple[float, float]:
    """The milliseconds until it can be edited, and until its 3D view is drawn."""
    visit = Visit(browser, tool, tool.annotator, tool.graph)
    lap = visit.lap()
    visit.close()
    return lap


def longest_key_wait(browser: Browser, tool: FullTool) -> float:
    """In milliseconds. It moves down and up, from when the graph can be edited until its 3D view has appeared."""
    visit = Visit(browser, tool, tool.annotator, tool.graph)
    page = visit.page
    page.wait_for_function("() => window.stopwatch?.readyItem")
    page.evaluate(KEY_WATCH)
    waits: list[float] = []
    while not waits or not page.evaluate("Boolean(stopwatch.drawnItem)"):
        page.wait_for_timeout(KEY_PAUSE_MS)
        page.keyboard.press("ArrowUp" if len(waits) % 2 else "ArrowDown")
        waits.append(page.evaluate("painted"))
    visit.close()
    return max(waits)


def measure(browser: Browser, blocktalk: FullTool, peer: FullTool) -> Iterator[Row]:
    visits = [(open_graph(browser, blocktalk), open_graph(browser, peer)) for _ in range(VISITS)]
    own, others = zip(*visits, strict=True)
    times = {tool.name: median(ready for ready, _ in laps) for tool, laps in ((blocktalk, own), (peer, others))}
    yield race("Opening the longest graph until it can be edited, cold, median", times, against=peer.name, times=5)
    yield Row("The same until its 3D view is drawn", f"Blocktalk {median(drawn for _, drawn in own):,.0f} ms")
