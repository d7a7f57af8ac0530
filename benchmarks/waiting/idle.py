"""The waits when nobody does anything large."""

import time
from collections.abc import Iterator

from benchmarks.speed.results import Row
from benchmarks.waiting.installations import LARGE, Installations, Site
from benchmarks.waiting.people import Waits, working

SECONDS = 10


def idle_waits(site: Site) -> Waits:
    with working(site.people) as waits:
        time.sleep(SECONDS)
    return waits


def measure(installations: Installations) -> Iterator[Row]:
    with installations.serving(LARGE) as site:
        waits = idle_waits(site)
    yield waits.worst("while nothing else happens")
    yield Row("A submit then, 95th percentile", f"{waits.slow_submit:.0f} ms")
