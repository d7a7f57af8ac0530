"""A campaign's report, its cases and its files, the export form and the link search, while people work."""

import re
import subprocess
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from django.utils.http import urlencode

from benchmarks.speed.api_times import milliseconds
from benchmarks.speed.results import Row
from benchmarks.waiting.idle import idle_waits
from benchmarks.waiting.installations import LARGE, Installations, Site
from benchmarks.waiting.people import working
from benchmarks.waiting.visits import PAGE, against_idle, filled, first_answer, first_visit
from benchmarks.waiting.watching import memory_peaks, time_pages

FASTER = 5  # than release 0.1.0
MEGABYTES = 300
_IN_THE_RELEASE = """
from timeit import timeit
from annotator.discourse.models import Campaign
from evaluation.reports.discourse.report import campaign_report
print(1000 * timeit(lambda: campaign_report(Campaign.objects.get(pk={pk})), "import gc; gc.enable()", number=1))
"""


def _time_release(site: Site, checkout: Path) -> float:
    """It only reads, so today's database serves it."""
    code = _IN_THE_RELEASE.format(pk=site.made["campaign"])
    command = [".venv/bin/python", "manage.py", "shell", "--no-imports", "-c", code]
    return float(subprocess.check_output(command, cwd=checkout, env=site.tool.environment))


def _against_release(what: str, taken: float, released: float | None) -> Row:
    figures = f"{taken / 1000:.2f} s"
    if released is None:
        return Row(what, figures)
    figures += f", against {released / 1000:.2f} s: {released / taken:.1f}×"
    return Row(what, figures, f"{FASTER}×", FASTER * taken <= released)


def _report(site: Site, scale: int, released: float | None) -> Iterator[Row]:
    campaign = f"campaigns/{site.made['campaign']}"
    answer, whole = first_visit(site, f"{campaign}/report/")
    yield Row(f"Campaign report, {scale}×: the first visit answers", f"{answer:.0f} ms", f"{PAGE} ms", answer <= PAGE)
    yield _against_release("It has its figures, from a job's new process", whole, released)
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


def _at_scale(site: Site, scale: int, release: Path | None) -> Iterator[Row]:
    released = _time_release(site, release) if release else None
    computing = site.tool.inside("waiting.report_cost", "time_report", site.made["campaign"])
    yield _against_release(f"Campaign report, {scale}×: computing it", computing, released)
    idle = idle_waits(site).slow_submit
    visits = {
        "the report and its files": partial(_report, site, scale, released),
        "the form and the searches": partial(_searches, site, scale),
    }
    for what, visit in visits.items():
        with memory_peaks(site) as peaks, working(site.people) as waits:
            yield from visit()
        yield Row("The largest process so far", f"{max(peaks):.0f} MB", f"{MEGABYTES} MB", max(peaks) < MEGABYTES)
        yield against_idle(waits, idle, what)


def measure(installations: Installations, scales: Sequence[int] = (1, LARGE)) -> Iterator[Row]:
    for scale in scales:
        with installations.serving(scale) as site:
            yield from _at_scale(site, scale, installations.release)
