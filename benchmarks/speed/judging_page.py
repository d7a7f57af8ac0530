"""The judging page in a browser: its size when cold, and the wait after each submission."""

from collections.abc import Iterator, Sequence
from statistics import median

from playwright.sync_api import Browser

from benchmarks.speed.browsing import Visit
from benchmarks.speed.results import Row, race
from benchmarks.speed.tool import Tool

ROUNDS = 12
PAUSE_MS = 500  # before each submission. It lets drafts be saved and items be fetched ahead, as reading would.
TARGET_MB = 1.7


def judge_in_browser(browser: Browser, tool: Tool) -> tuple[float, float, float]:
    """Megabytes, and the median milliseconds until the next item can be answered and until it is drawn."""
    before = sum(tool.stored())
    visit = Visit(browser, tool, tool.new_evaluator(), tool.judging)
    visit.lap()
    visit.page.wait_for_load_state("networkidle")
    megabytes, laps = visit.received / 1e6, []
    for _ in range(ROUNDS):
        tool.answer(visit.page)
        visit.page.wait_for_timeout(PAUSE_MS)
        tool.submit(visit.page)
        laps.append(visit.lap())
    visit.page.wait_for_timeout(PAUSE_MS)
    visit.close()
    if (stored := sum(tool.stored()) - before) != ROUNDS:
        raise RuntimeError(f"{tool.name} stored {stored} of {ROUNDS} judgments.")
    ready, drawn = map(median, zip(*laps, strict=True))
    return megabytes, ready, drawn


def measure(browser: Browser, tools: Sequence[Tool]) -> Iterator[Row]:
    visits = {tool.name: judge_in_browser(browser, tool) for tool in tools}
    own_megabytes, _, drawn = visits["Blocktalk"]
    waits = {name: ready for name, (_, ready, _) in visits.items()}
    yield race("Submit until the next item can be answered, browser, median", waits, against="Potato", times=5)
    yield Row("Submit until the next 3D view is drawn, with no GPU", f"Blocktalk {drawn:.0f} ms")
    sizes = ", ".join(f"{name} {megabytes:.2f} MB" for name, (megabytes, _, _) in visits.items())
    yield Row("Judging page, cold", sizes, f"{TARGET_MB} MB with 3D", own_megabytes <= TARGET_MB)
