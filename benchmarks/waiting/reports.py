"""A study's report, metrics, items and exports, Tables 1 to 3 and other large pages, while people work."""

import re
import time
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.speed.api_times import milliseconds
from benchmarks.speed.processes import peak_megabytes
from benchmarks.speed.results import Row
from benchmarks.waiting.idle import idle_waits
from benchmarks.waiting.installations import LARGE, Installations, Site
from benchmarks.waiting.people import working
from benchmarks.waiting.visits import PAGE, against_idle, first_answer, first_visit
from benchmarks.waiting.watching import memory_peaks, time_pages

GROWTH = 100  # megabytes that the web process may gain
LOOKS = 5  # at a page that has its result, one a second
FILES = ("judgments.csv", "judgments.xlsx", "statistics.xlsx", "bundle.zip")
OTHER_PAGES = ("", "games/", "people/", "studies/", "campaigns/mistakes/", "models/comparisons/")


def _page(site: Site, what: str, path: str) -> Iterator[Row]:
    yield first_answer(f"Loading {what}", *first_visit(site, path))
    times = []
    for _ in range(LOOKS):
        times.append(milliseconds(partial(site.manager.send, "GET", f"{site.pages}/{path}")))
        time.sleep(1)
    yield Row(f"The slowest of {LOOKS} further visits", f"{max(times):.0f} ms", f"{PAGE} ms", max(times) <= PAGE)


def _clicks(site: Site, study: str) -> Iterator[Row]:
    """A download redirects, with no content, until a job has stored its file."""
    for file in FILES:
        get = partial(site.manager.send, "GET", f"{site.pages}/{study}/exports/{file}")
        answer = milliseconds(get)
        whole = answer + milliseconds(site.wait_for_jobs)
        if not get():
            raise RuntimeError(f"{file} was not stored.")
        yield first_answer(file, answer, whole)


def _routes(site: Site) -> Iterator[Row]:
    """Of the study that people are judging, so nothing that is stored is of use."""
    study = f"studies/{site.made['live']}"
    paths = [f"{study}/{each}" for each in ("statistics/", "metrics/", "judgments/", "exports/bundle.zip")]
    paths.append("graph-tables/?source=person")
    times = [milliseconds(partial(site.manager.send, "GET", f"{site.api}/{path}")) for path in paths]
    what = "API routes that wait: a live study's statistics, metrics, judgments and bundle; annotators' Tables 1 to 3"
    yield Row(what, f"{'; '.join(f'{each / 1000:.1f}' for each in times)} s")


def _others(site: Site, study: str) -> Iterator[Row]:
    listed = site.manager.send("GET", f"{site.pages}/{study}/items/").decode()
    item = re.findall(rf"{study}/items/\d+/", listed)[0]
    yield time_pages(site, "An item; a narrowed list", [item, f"{study}/items/?criterion=correctness&page=2"], PAGE)
    yield time_pages(site, "Home; games; people; studies; likely mistakes; comparisons", OTHER_PAGES, PAGE)


def _at_scale(site: Site) -> Iterator[Row]:
    assert site.tool.process
    study = f"studies/{site.made['judged']}"
    pages = {
        "the report of a study": f"{study}/report/",
        "its metrics": f"{study}/metrics/",
        "its list of items": f"{study}/items/",
        "Tables 1 to 3": "campaigns/tables/",
    }
    visits: dict[str, Callable[[], Iterator[Row]]] = {
        what: partial(_page, site, what, path) for what, path in pages.items()
    }
    visits |= {"those exports": partial(_clicks, site, study), "those routes": partial(_routes, site)}
    idle = idle_waits(site).slow_submit
    before = peak_megabytes(site.tool.process.pid)
    with memory_peaks(site) as peaks:
        for what, visit in visits.items():
            with working(site.people) as waits:
                yield from visit()
            yield against_idle(waits, idle, what)
    yield from _others(site, study)
    after = peak_megabytes(site.tool.process.pid)
    figures = f"{before:.0f} MB before, {after:.0f} MB at most"
    yield Row("The web process's memory", figures, f"{GROWTH} MB more", after - before <= GROWTH)
    yield Row("The largest process", f"{max(peaks):.0f} MB")


def measure(installations: Installations, scale: int = LARGE) -> Iterator[Row]:
    with installations.serving(scale) as site:
        yield from _at_scale(site)
