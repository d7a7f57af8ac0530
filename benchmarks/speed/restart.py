"""From starting the command to the first page, on an installation that holds the study."""

from collections.abc import Iterator, Sequence
from statistics import median

from benchmarks.speed.results import Row, race
from benchmarks.speed.tool import Tool

RESTARTS = 3


def measure(tools: Sequence[Tool]) -> Iterator[Row]:
    """It leaves the servers stopped. Each starts alone, so that none competes with another's background work."""
    times: dict[str, list[float]] = {tool.name: [] for tool in tools}
    for tool in tools:
        tool.stop()
    for tool in [*tools] * RESTARTS:
        times[tool.name].append(tool.start() * 1000)
        tool.stop()
    medians = {name: median(each) for name, each in times.items()}
    yield race("Restart to first page, median", medians, against="Potato", times=1)
