"""The waits while a large campaign opens, is pre-filled, is handed on or is deleted, and its own pages."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from uuid import uuid4

from benchmarks.speed.results import Row
from benchmarks.waiting.installations import LARGE, Installations, Site
from benchmarks.waiting.people import working
from benchmarks.waiting.visits import PAGE
from benchmarks.waiting.watching import memory_peaks, time_pages

DIALOGUES = 400  # for each copy of the corpus
OVERLAP = 2
TEAM = 3  # so few that each has thousands of dialogues to hand on


def _during(site: Site, what: str, work: Callable[[], object]) -> Iterator[Row]:
    began = time.perf_counter()
    with memory_peaks(site) as peaks, working(site.people) as waits:
        work()
    seconds = time.perf_counter() - began
    yield waits.worst(f"while {what}")
    yield Row("The time that took, and the largest process so far", f"{seconds:.0f} s, {max(peaks):.0f} MB")


def _create(site: Site, size: int, **choices: object) -> Any:
    plan = {"key": uuid4().hex, "name": "Large", "annotators": site.made["annotators"][:TEAM], "overlap": OVERLAP}
    return site.manager.call("POST", f"{site.api}/campaigns/", plan | {"number": size} | choices)


def _newest(site: Site) -> Any:
    return site.manager.call("GET", f"{site.api}/campaigns/")["results"][0]


def _open(site: Site, size: int, **choices: object) -> None:
    _create(site, size, **choices)
    site.wait_for_jobs()


def _count_graphs(site: Site, person: str = "") -> int:
    """In the newest campaign: everybody's, or one person's."""
    dialogues = site.manager.call("GET", f"{site.api}/campaigns/{_newest(site)['id']}/")["dialogues"]
    return sum(person in ("", work["person"]) for each in dialogues for work in each["annotations"])


def _require(found: object, expected: object) -> None:
    if found != expected:
        raise RuntimeError(f"The campaign has {found}, and should have {expected}.")


def _cut_off(site: Site, size: int) -> None:
    """Leave a draft that has about half of its hidden graphs."""
    job = _create(site, size, start="import")["job_url"]
    while (status := site.manager.call("GET", job))["state"] in ("queued", "running") and status["done"] < size / 2:
        time.sleep(0.02)
    site.manager.call("POST", f"{job}cancel/")
    site.wait_for_jobs()
    _require((_newest(site)["state"], _count_graphs(site)), ("draft", 0))


def _changes(site: Site, size: int) -> Iterator[Row]:
    yield from _during(site, f"a campaign of {size:,} dialogues opens", partial(_open, site, size, start="import"))
    _require(_count_graphs(site), OVERLAP * size)

    pk = _newest(site)["id"]
    source, *_, target = site.made["annotators"]
    held = _count_graphs(site, source)
    path = f"{site.pages}/campaigns/{pk}/reassign/"
    hand_on = partial(site.manager.submit_form, path, {"source": source, "target": target})
    yield from _during(site, f"a new annotator is handed {held:,} of them", hand_on)
    _require(_count_graphs(site, target), held)

    _cut_off(site, size)
    delete = partial(site.manager.submit_form, f"{site.pages}/campaigns/{_newest(site)['id']}/discard/", {})
    yield from _during(site, "a draft whose opening was cancelled half way is deleted", delete)
    _require(_newest(site)["id"], pk)

    prefill = partial(_open, site, size, start="parser", parser="bilstm")
    yield from _during(site, f"the parser pre-fills {size:,} dialogues, and their campaign opens", prefill)
    _require(_count_graphs(site), OVERLAP * size)


def measure(installations: Installations, scale: int = LARGE) -> Iterator[Row]:
    with installations.serving(scale) as site:
        yield from _changes(site, DIALOGUES * scale)
        submitted, new = f"campaigns/{site.made['campaign']}/", f"campaigns/{_newest(site)['id']}/"
        what = "The pages of a submitted campaign; of a new one; the list of three; the form for another; home"
        yield time_pages(site, what, [submitted, new, "campaigns/", "campaigns/new/", ""], PAGE)
