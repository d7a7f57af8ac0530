"""Eight simulated people who keep saving, and how long each save made them wait."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from threading import Event
from uuid import uuid4

from benchmarks.speed.api_times import milliseconds
from benchmarks.speed.blocktalk import judgment
from benchmarks.speed.client import Client
from benchmarks.speed.results import Row, percentile

EVALUATORS = 6
ANNOTATORS = 2
PAUSE = 0.4  # seconds between one person's saves, which is far quicker than a real person
WORST_WAIT = 250  # milliseconds


@dataclass(frozen=True)
class Person:
    save: Callable[[], None]
    judges: bool


def evaluator(client: Client, next_url: str) -> Person:
    """Submits, and takes the next scenario. With none left, they revise the last."""
    sheet = client.call("POST", next_url, {})["sheet"]
    revision = 0

    def save() -> None:
        nonlocal sheet, revision
        body = judgment(sheet) | {"revision": revision, "seconds": 30 + revision}
        saved = client.call("POST", sheet["submit_url"], body)
        following = saved["next"]["sheet"]
        revision = 0 if following else saved["revision"]
        sheet = following or sheet

    return Person(save, judges=True)


def annotator(client: Client, graph_url: str) -> Person:
    """Deletes a link and draws it again, in turn."""
    state = client.call("GET", graph_url)
    part = {"links": state["graph"]["links"][:1]}
    revisions = count(state["revision"])

    def save() -> None:
        base = next(revisions)
        patch = {"add" if (base - state["revision"]) % 2 else "remove": part}
        edit = {"key": uuid4().hex, "base": base, "patch": patch, "summary": "Simulated"}
        client.call("POST", f"{graph_url}revisions/", edit)

    return Person(save, judges=False)


@dataclass
class Waits:
    """In milliseconds."""

    submits: list[float] = field(default_factory=list)
    edits: list[float] = field(default_factory=list)

    @property
    def slow_submit(self) -> float:
        return percentile(self.submits, 0.95)

    def worst(self, during: str) -> Row:
        saves = self.submits + self.edits
        figures = f"{max(saves):,.0f} ms, of {len(saves):,} saves"
        return Row(f"Worst wait for a save {during}", figures, f"{WORST_WAIT} ms", max(saves) <= WORST_WAIT)


@contextmanager
def working(people: Sequence[Person]) -> Iterator[Waits]:
    """The people work until the block ends. A save that is refused ends the benchmark."""
    waits = Waits()
    ended = Event()

    def work(number: int, person: Person) -> None:
        time.sleep(PAUSE * number / len(people))
        while True:
            (waits.submits if person.judges else waits.edits).append(milliseconds(person.save))
            if ended.wait(PAUSE):
                return

    with ThreadPoolExecutor(len(people)) as threads:
        futures = [threads.submit(work, *each) for each in enumerate(people)]
        try:
            yield waits
        finally:
            ended.set()
    for future in futures:
        future.result()
