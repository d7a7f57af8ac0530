"""Opening the corpus's longest graph with an empty cache."""

from collections.abc import Iterator
from statistics import median

from playwright.sync_api import Browser

from benchmarks.speed.browsing import Visit
from benchmarks.speed.results import Row, race
from benchmarks.speed.tool import FullTool

VISITS = 3


def _open(browser: Browser, tool: FullTool) -> tuple[float, float]:
    visit = Visit(browser, tool, tool.annotator, tool.graph)
    lap = visit.lap()
    visit.close()
    return lap


def measure(browser: Browser, blocktalk: FullTool, peer: FullTool) -> Iterator[Row]:
    own, others = zip(*((_open(browser, blocktalk), _open(browser, peer)) for _ in range(VISITS)), strict=True)
    times = {tool.name: median(ready for ready, _ in laps) for tool, laps in ((blocktalk, own), (peer, others))}
    yield race("Opening the longest graph until it can be edited, cold, median", times, against=peer.name, times=5)
    yield Row("The same until its 3D view is drawn", f"Blocktalk {median(drawn for _, drawn in own):,.0f} ms")
