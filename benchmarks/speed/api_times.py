"""Submitting a judgment and getting the next item, with no browser."""

import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from threading import Barrier

from benchmarks.speed.blocktalk import Blocktalk
from benchmarks.speed.client import Client, RefusedError
from benchmarks.speed.results import Row, percentile, race
from benchmarks.speed.tool import FullTool
from benchmarks.speed.workload import OVERLAP

WARM_UP, BLOCKS, BLOCK = 10, 6, 10
TOGETHER, ROUNDS_EACH = 10, 20
WHAT = "Submit and get the next item, API"


def milliseconds(step: Callable[[], object]) -> float:
    began = time.perf_counter()
    step()
    return (time.perf_counter() - began) * 1000


def medians(steps: Mapping[str, Callable[[], None]]) -> dict[str, float]:
    """The steps take turns in blocks, so that a busy moment of the machine falls on all of them."""
    times: dict[str, list[float]] = {name: [] for name in steps}
    for size in [WARM_UP] + [BLOCK] * BLOCKS:
        for name, step in steps.items():
            times[name] += [milliseconds(step) for _ in range(size)]
    return {name: median(each[WARM_UP:]) for name, each in times.items()}


def _together(tool: FullTool) -> tuple[list[float], int]:
    """The times of evaluators who never pause, and how many of their rounds failed, which are not timed."""
    start = Barrier(TOGETHER)

    def work(client: Client, step: Callable[[], None] | None) -> list[float]:
        times = []
        start.wait()
        for _ in range(ROUNDS_EACH):
            try:
                step = step or tool.begin(client)
                times.append(milliseconds(step))
            except RefusedError:
                step = None
        return times

    clients = [tool.new_evaluator() for _ in range(TOGETHER)]
    steps = [tool.begin(client) for client in clients]
    with ThreadPoolExecutor(TOGETHER) as threads:
        times = [each for own in threads.map(work, clients, steps) for each in own]
    return times, TOGETHER * ROUNDS_EACH - len(times)


def measure(blocktalk: Blocktalk, peer: FullTool, *, together_times: float = 20) -> Iterator[Row]:
    tools = (blocktalk, peer)
    steps = {tool.name: tool.begin(tool.new_evaluator()) for tool in tools}
    alone = medians(steps | {"apart": blocktalk.begin(blocktalk.new_evaluator(), apart=True)})
    apart = alone.pop("apart")
    yield race(f"{WHAT}, one evaluator, median", alone, against=peer.name, times=15)
    yield Row(
        "The same, if a script asks in two requests", f"Blocktalk {apart:.1f} ms: {alone[peer.name] / apart:.1f}×"
    )

    runs = {tool.name: _together(tool) for tool in tools}
    slow = {name: percentile(times, 0.95) for name, (times, _) in runs.items()}
    yield race(f"{WHAT}, {TOGETHER} evaluators, 95th percentile", slow, against=peer.name, times=together_times)
    for tool in tools:
        stored, failed = tool.stored(), runs[tool.name][1]
        over = sum(count > OVERLAP for count in stored)
        figures = f"{sum(stored)} judgments, {failed} failed rounds, {over} of {len(stored)} scenarios over the overlap"
        if tool is blocktalk:
            sent = 2 * (WARM_UP + BLOCKS * BLOCK) + TOGETHER * ROUNDS_EACH
            yield Row(f"{tool.name} afterwards", figures, f"all {sent}, none over", sum(stored) == sent and not over)
        else:
            yield Row(f"{tool.name} afterwards", figures)
