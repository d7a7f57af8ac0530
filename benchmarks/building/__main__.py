"""A simulated person copies each of the MDC's 20-block targets on the game screen, by mouse and by keyboard.

It also times a click until it is painted, and exits with 1 if a target is missed. See docs/reference/benchmarks.md.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Page

from annotator.world.blocks import from_blocks
from benchmarks.building.aiming import settle, watch_frames
from benchmarks.building.copiers import Copier, WithKeys, WithMouse
from benchmarks.inputs import MDC_HELP, run
from benchmarks.speed.blocktalk import Blocktalk
from benchmarks.speed.browsing import CHROMIUM, chromium
from benchmarks.speed.client import HOST
from benchmarks.speed.results import Row, percentile
from benchmarks.speed.workload import Workload

BLOCKS = 20
LIMIT_SECONDS = 120
HANDS: dict[str, type[Copier]] = {"By mouse": WithMouse, "By keyboard alone": WithKeys}

# A move is painted over the picture at first, and that goes when Plotly's picture has it.
# A message posted from a frame arrives once that frame has been painted.
_STOPWATCH = """window.laps = { shown: [], drawn: [] };
addEventListener("pointerup", ({ timeStamp }) => {
  const note = (name) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => laps[name].push(performance.now() - timeStamp);
    port2.postMessage(null);
  };
  const isOverlaid = () => document.querySelector(".fresh, .gone");
  const look = () => (isOverlaid() ? requestAnimationFrame(look) : note("drawn"));
  requestAnimationFrame(() => isOverlaid() && (note("shown"), look()));
});"""


def _copy(page: Page, address: str, game: dict[str, Any], hands: type[Copier]) -> Copier:
    """The server must agree that the structure is complete."""
    page.goto(address)
    settle(page)
    copier = hands(page, from_blocks(game["blocks"]))
    copier.copy()
    page.locator("#ending[data-outcome=finished]").wait_for()
    print(f"{game['name']}: {copier.seconds:.0f} s, {dict(copier.counts)}", file=sys.stderr)
    return copier


def _rows(name: str, copiers: Sequence[Copier]) -> Iterator[Row]:
    times = [each.seconds for each in copiers]
    within = sum(each <= LIMIT_SECONDS for each in times)
    figures = f"{median(times):.0f} s, from {min(times):.0f} to {max(times):.0f}; {within} of {len(times)} in time"
    yield Row(f"{name}, median", figures, f"{LIMIT_SECONDS} s", median(times) <= LIMIT_SECONDS)
    counts = (f"{median(each.counts[kind] for each in copiers):g} {kind}" for kind in ("moves", "clicks", "keys"))
    yield Row("Its actions, median", ", ".join(counts))


def measure(page: Page, origin: str, games: Sequence[dict[str, Any]]) -> Iterator[Row]:
    watch_frames(page)
    page.add_init_script(_STOPWATCH)
    shown: list[float] = []
    drawn: list[float] = []
    for number, (name, hands) in enumerate(HANDS.items()):
        copiers = []
        for game in games:
            copiers.append(_copy(page, origin + game["paths"][number], game, hands))
            shown += page.evaluate("laps.shown")
            drawn += page.evaluate("laps.drawn")
        yield from _rows(name, copiers)
    for what, times in (("the move is painted", shown), ("Plotly's picture has it", drawn)):
        figures = f"{median(times):.0f} ms, {percentile(times, 0.95):.0f} ms"
        yield Row(f"From a click until {what}, median and 95th percentile of {len(times)}", figures)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.building", description=__doc__)
    parser.add_argument("mdc", type=Path, help=MDC_HELP)
    parser.add_argument("--targets", type=int, help="copy only the first so many")
    parser.add_argument("--chromium", default=CHROMIUM)
    options = parser.parse_args()
    mdc = options.mdc.resolve()
    met = True
    with TemporaryDirectory() as folder, chromium(options.chromium) as browser:
        tool = Blocktalk(Path(folder), Workload(mdc, mdc))
        tool.run("import_corpus", mdc)
        seeded = tool.inside("building.seeding", "seed", BLOCKS, len(HANDS))
        origin = f"http://{HOST}:{tool.port}"
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(120_000)
        page.context.add_cookies([{"name": n, "value": value, "url": origin} for n, value in seeded["cookies"].items()])
        print("| Measurement | Figures | Target |\n| --- | --- | --- |")
        try:
            tool.start()
            for row in measure(page, origin, seeded["games"][: options.targets]):
                print(row, flush=True)
                met &= row.met
        finally:
            tool.stop()
    sys.exit(not met)


if __name__ == "__main__":
    run(main)
