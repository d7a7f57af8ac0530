"""How much memory a running installation takes, and how quickly its pages answer."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import median
from threading import Event, Thread

from benchmarks.speed.api_times import milliseconds
from benchmarks.speed.processes import peak_megabytes
from benchmarks.speed.results import Row
from benchmarks.waiting.installations import Site

VISITS = 3


def _family(pid: int) -> Iterator[int]:
    yield pid
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in children.read_text().split():
            yield from _family(int(child))


@contextmanager
def memory_peaks(site: Site) -> Iterator[list[float]]:
    """Of the server, its worker, and the processes that they start."""
    assert site.tool.process
    server = site.tool.process.pid
    peaks: list[float] = []
    ended = Event()

    def watch() -> None:
        while not ended.wait(0.2):
            with suppress(OSError, KeyError):  # one has just ended
                peaks.extend(map(peak_megabytes, _family(server)))

    thread = Thread(target=watch)
    thread.start()
    try:
        yield peaks
    finally:
        ended.set()
        thread.join()


def time_pages(site: Site, what: str, paths: Sequence[str], target: int) -> Row:
    def visit(path: str) -> float:
        get = partial(site.manager.send, "GET", f"{site.pages}/{path}")
        return median(milliseconds(get) for _ in range(VISITS))

    times = [visit(path) for path in paths]
    return Row(what, f"{'; '.join(f'{each:.0f}' for each in times)} ms", f"{target} ms", max(times) <= target)
