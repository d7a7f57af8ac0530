"""Visiting a page whose result a job computes."""

from functools import partial

from benchmarks.speed.api_times import milliseconds
from benchmarks.speed.results import Row
from benchmarks.waiting.installations import Site
from benchmarks.waiting.people import Waits

PAGE = 500  # milliseconds
SLOWER = 3  # than when idle, a submit's 95th percentile
_WAITING = b"a job computes this"


def filled(site: Site, path: str) -> bytes:
    """The page, once a job has computed what it shows."""
    site.wait_for_jobs()
    if _WAITING in (page := site.manager.send("GET", f"{site.pages}/{path}")):
        raise RuntimeError(f"{path} still has no result.")
    return page


def first_visit(site: Site, path: str) -> tuple[float, float]:
    """The milliseconds until the page answers, and until it has its result."""
    answer = milliseconds(partial(site.manager.send, "GET", f"{site.pages}/{path}"))
    return answer, answer + milliseconds(partial(filled, site, path))


def first_answer(what: str, answer: float, whole: float) -> Row:
    figures = f"{answer:.0f} ms, and has its result after {whole / 1000:.1f} s"
    return Row(f"{what}: the first visit answers", figures, f"{PAGE} ms", answer <= PAGE)


def against_idle(waits: Waits, idle: float, during: str) -> Row:
    figures = f"{waits.slow_submit:.0f} ms, and {idle:.0f} ms when idle"
    met = waits.slow_submit <= SLOWER * idle
    return Row(f"A submit during {during}, 95th percentile", figures, f"{SLOWER} times idle", met)
