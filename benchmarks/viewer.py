"""Times the 3D view: on opening the longest graph with an empty cache, and after each submission.

It exits with 1 if a target is missed. Needs Linux. See docs/reference/benchmarks.md.
"""

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser

from benchmarks.inputs import MDC_HELP, ROOT, run
from benchmarks.speed.blocktalk import Blocktalk
from benchmarks.speed.browsing import CHROMIUM, chromium
from benchmarks.speed.graph_page import longest_key_wait, open_graph
from benchmarks.speed.judging_page import judge_in_browser
from benchmarks.speed.results import Row
from benchmarks.speed.workload import Workload

VISITS = 5
LONGEST_KEY_WAIT = 200  # milliseconds


def _in_turn(tools: Sequence[Blocktalk], visit: Callable[[Blocktalk], tuple[float, ...]]) -> list[list[float]]:
    """For each of a visit's figures, each tool's median. The tools take turns, so they meet the same machine."""
    rounds = [[visit(tool) for tool in tools] for _ in range(VISITS)]
    medians = [map(median, zip(*visits, strict=True)) for visits in zip(*rounds, strict=True)]
    return [list(figure) for figure in zip(*medians, strict=True)]


def _figures(times: Sequence[float]) -> str:
    own, *other = times
    return f"{own:,.0f} ms" + "".join(f", against {each:,.0f} ms: {own / each:.2f}" for each in other)


def _halved(what: str, times: Sequence[float]) -> Row:
    own, *other = times
    return Row(what, _figures(times), "half" if other else "", all(own <= each / 2 for each in other))


def measure(browser: Browser, tools: Sequence[Blocktalk]) -> Iterator[Row]:
    editable, drawn = _in_turn(tools, lambda tool: open_graph(browser, tool))
    yield Row(f"Longest graph, cold, until it can be edited, median of {VISITS}", _figures(editable))
    yield _halved("The same, until its 3D view is drawn", drawn)
    waits = [max(longest_key_wait(browser, tool) for _ in range(VISITS)) for tool in tools]
    what = f"The longest wait of a key meanwhile, in {VISITS} visits"
    yield Row(what, _figures(waits), f"{LONGEST_KEY_WAIT} ms", waits[0] <= LONGEST_KEY_WAIT)
    _, answerable, drawn_next = zip(*(judge_in_browser(browser, tool) for tool in tools), strict=True)
    yield Row("Submit until the next scenario can be answered, median", _figures(answerable))
    yield _halved("The same, until its 3D view is drawn", drawn_next)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.viewer", description=__doc__)
    parser.add_argument("mdc", type=Path, help=MDC_HELP)
    parser.add_argument("msdc", type=Path, help="the folder with the MSDC's dialogue JSON")
    parser.add_argument("--against", type=Path, help="a checkout of another version, whose times are to be halved")
    parser.add_argument("--chromium", default=CHROMIUM)
    options = parser.parse_args()
    if options.against and not (options.against / "manage.py").exists():
        parser.error(f"{options.against} is not a checkout of Blocktalk")
    checkouts = [ROOT, options.against.resolve()] if options.against else [ROOT]
    workload = Workload(options.mdc.resolve(), options.msdc.resolve())
    met = True
    print("| Measurement | Figures | Target |\n| --- | --- | --- |")
    with TemporaryDirectory() as folder, ExitStack() as running:
        tools = []
        for number, checkout in enumerate(checkouts):
            tool = Blocktalk(Path(folder, str(number)), workload)
            tool.folder = checkout
            tools.append(running.enter_context(tool))
        for row in measure(running.enter_context(chromium(options.chromium)), tools):
            print(row, flush=True)
            met &= row.met
    sys.exit(not met)


if __name__ == "__main__":
    run(main)
