"""A campaign's report, its cases and its files, the export form and the link search, while people work."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from django.utils.http import urlencode

from benchmarks.speed.api_times import milliseconds
from benchmarks.speed.results import Row
from benchmarks.waiting.idle import idle_waits
from benchmarks.waiting.installations import LARGE, Installations, Site
from benchmarks.waiting.people import working
from benchmarks.waiting.visits import PAGE, against_idle, filled, first_answer, first_visit
from benchmarks.waiting.watching import memory_peaks, time_pages

RELEASED = {1: 1800, LARGE: 21_000}  # the milliseconds that release 0.1.0 took for the report, by scale
FASTER = 5
MEGABYTES = 300


def _against_release(what: str, taken: float, scale: int) -> Row:
    target = RELEASED[scale] / FASTER
    return Row(what, f"{taken / 1000:.2f} s", f"{target / 1000:g} s", taken <= target)


def _report(site: Site, scale: int) -> Iterator[Row]:
    campaign = f"campaigns/{site.made['campaign']}"
    answer, whole = first_visit(site, f"{campaign}/report/")
    yield Row(f"Campaign report, {scale}×: the first visit answers", f"{answer:.0f} ms", f"{PAGE} ms", answer <= PAGE)
    yield _against_release("It has its figures, from a job's new process", whole, scale)
    pair = re.findall(r"<option>(\w+ and \w+)<", filled(site, f"{campaign}/report/").decode())[-1]
    paths = [
        f"{campaign}/report/",
        f"{campaign}/report/?{urlencode({'pair': pair})}",
        f"{campaign}/cases/?first=Result&second=Result",
        f"{campaign}/cases/?first=Result&second=&page=3",
    ]
    yield time_pages(site, "The report again; one pair's; the cases of two cells", paths, PAGE)
    files = ("agreement.csv", "confusion.csv", "bundle.zip")
    times = [milliseconds(partial(site.manager.send, "GET", f"{site.api}/{campaign}/exports/{each}")) for each in files]
    yield Row(f"Its {'; '.join(files)}", f"{'; '.join(f'{each / 1000:.1f}' for each in times)} s")


def _searches(site: Site, scale: int) -> Iterator[Row]:
    paths = {
        "The export form": "graphs/export/",
        "A search for all links": "campaigns/links/",
        "A search for words in annotators' graphs": "campaigns/links/?source=person&text=red+tower",
    }
    for what, path in paths.items():
        yield first_answer(f"{what}, {scale}×", *first_visit(site, path))
    yield time_pages(site, "Those three again", list(paths.values()), PAGE)


def _at_scale(site: Site, scale: int) -> Iterator[Row]:
    computing = site.tool.inside("waiting.report_cost", "time_report", site.made["campaign"])
    yield _against_release(f"Campaign report, {scale}×: computing it", computing, scale)
    idle = idle_waits(site).slow_submit
    for what, visit in (("the report and its files", _report), ("the form and the searches", _searches)):
        with memory_peaks(site) as peaks, working(site.people) as waits:
            yield from visit(site, scale)
        yield Row("The largest process so far", f"{max(peaks):.0f} MB", f"{MEGABYTES} MB", max(peaks) < MEGABYTES)
        yield against_idle(waits, idle, what)


def measure(installations: Installations, scales: Sequence[int] = (1, LARGE)) -> Iterator[Row]:
    for scale in scales:
        with installations.serving(scale) as site:
            yield from _at_scale(site, scale)
