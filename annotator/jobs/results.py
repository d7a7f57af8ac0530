"""Heavy results: computed in another process, and stored until their inputs change."""

import hashlib
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from io import BytesIO
from pathlib import Path
from typing import IO, Any, Generic, TypeVar, cast
from weakref import WeakValueDictionary

import msgspec
from django.db import transaction
from django.db.models import Max, QuerySet
from django.http import HttpResponseBase
from django.utils import timezone

from annotator.accounts.models import Project, User
from annotator.accounts.projects import lock_project
from annotator.jobs import result_store
from annotator.jobs.apart import apart, places
from annotator.jobs.catalogue import ObsoleteError, task
from annotator.jobs.models import Job, Queue, Result, Worker
from annotator.jobs.queueing import enqueue
from annotator.progress import Progress, silent
from annotator.site.batches import delete_in_batches
from annotator.site.downloads import download, download_file
from annotator.site.lanes import standing_aside

T = TypeVar("T")

KINDS: dict[str, "Kind[Any]"] = {}

_turns: "WeakValueDictionary[str, threading.Semaphore]" = WeakValueDictionary()
_turns_lock = threading.Lock()


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="deterministic")).hexdigest()


@cache
def _source_digest(package: str) -> str:
    digest = hashlib.sha256()
    for module in sorted(Path(sys.modules[package].__path__[0]).rglob("*.py")):
        digest.update(module.read_bytes())
    return digest.hexdigest()


@dataclass(frozen=True)
class Kind(Generic[T]):
    """One sort of result. Making it registers it, so its app's `tasks` must import its module.

    `compute(project, progress, **arguments)` returns a value of `shape`, which msgspec stores.
    For a file, `shape` is `bytes`, and it returns the file's pieces.

    `stamp(project, **arguments)` is cheap, and returns plain data that differs whenever the result
    would. `is_small(project, **arguments)` says whether a request can compute it unnoticed.
    """

    name: str  # stored with its jobs, so it never changes
    shape: type[T]
    compute: Callable[..., T | Iterable[bytes]]
    stamp: Callable[..., object]
    is_small: Callable[..., bool]

    def __post_init__(self) -> None:
        KINDS[self.name] = self

    @cached_property
    def definitions(self) -> str:
        """Changes with the code, so that no figure is shown under an old definition."""
        packages = {name.partition(".")[0] for name in (__name__, self.compute.__module__)}
        return _digest([_source_digest(name) for name in sorted(packages)])

    def of(
        self, project: Project, title: str, route: Sequence[str | int] = (), /, **arguments: Any
    ) -> "Wanted[T]":
        """`title` and `route` are its job's. The arguments are plain JSON."""
        return Wanted(self.name, project, arguments, title, route)


@dataclass(frozen=True)
class Wanted(Generic[T]):
    """One result, which may or may not have been computed. The caller has checked access."""

    name: str  # of its kind
    project: Project
    arguments: dict[str, Any]
    title: str = ""
    route: Sequence[str | int] = ()

    @property
    def kind(self) -> Kind[T]:
        return KINDS[self.name]

    @cached_property
    def key(self) -> str:
        return _digest([self.project.pk, self.name, self.arguments])

    @cached_property
    def is_small(self) -> bool:
        return self.kind.is_small(self.project, **self.arguments)

    def stamp(self) -> str:
        return _digest(self.kind.stamp(self.project, **self.arguments))

    def compute(self, progress: Progress = silent) -> T:
        """In this process, storing nothing."""
        made = self.kind.compute(self.project, progress, **self.arguments)
        return cast(T, b"".join(cast(Iterable[bytes], made)) if self.kind.shape is bytes else made)

    def latest(self) -> Result | None:
        """It may be outdated."""
        stored = result_store.whole().filter(key=self.key, definitions=self.kind.definitions)
        return stored.order_by("pk").last()

    def fresh(self, since: int | None = None) -> Result | None:
        """One that is current, or was begun after `mark()` returned `since`."""
        found = self.latest()
        if found and ((since is not None and found.pk > since) or found.stamp == self.stamp()):
            return found
        return None

    def read(self, result: Result) -> T:
        with result_store.read(result) as file:
            data = file.read()
        if self.kind.shape is bytes:
            return cast(T, data)
        return msgspec.msgpack.decode(data, type=self.kind.shape)

    def current(self) -> T | None:
        """The stored value, unless its inputs have changed."""
        found = self.fresh()
        return self.read(found) if found else None

    def value(self) -> T:
        """No older than this call, which waits for it."""
        return self.compute() if self.is_small else self.read(self.wait())

    def open(self) -> IO[bytes]:
        """The same, for a file that may be too large to hold."""
        if self.is_small:
            return BytesIO(cast(bytes, self.compute()))
        return result_store.read(self.wait())

    def download(self, name: str, extension: str) -> HttpResponseBase:
        if self.is_small:
            return download(cast(bytes, self.compute()), name, extension)
        return download_file(self.open(), name, extension)

    def wait(self) -> Result:
        """It needs no worker, and never stands in a queue. A running job is not repeated."""
        since = mark()
        if found := self.fresh():
            return found
        running = self._jobs().filter(state=Job.State.RUNNING, worker__in=Worker.objects.alive())
        with standing_aside(), _turn(self.key):
            while running.exists():
                time.sleep(0.2)
            if found := self.fresh(since):
                return found
            with places:
                return self.store_apart()

    def store_apart(self, progress: Progress = silent) -> Result:
        return apart(self.store, progress)

    def store(self, progress: Progress = silent) -> Result:
        """Compute it in this process, and store it. One that is withdrawn meanwhile is redone."""
        while True:
            result = self.project.results.create(key=self.key, definitions=self.kind.definitions)
            row = Result.objects.filter(pk=result.pk)
            try:
                if self._fill(result, progress):
                    break
            except Exception:
                result_store.discard(row)
                raise
            result_store.discard(row)
        # The one before it stays for whoever is reading it.
        earlier = result_store.whole().filter(key=self.key, pk__lt=result.pk).order_by("-pk")
        result_store.discard(earlier[1:])
        return result

    def _fill(self, result: Result, progress: Progress) -> bool:
        before = self.stamp()
        made: Any = self.kind.compute(self.project, progress, **self.arguments)
        content = made if self.kind.shape is bytes else [msgspec.msgpack.encode(made)]
        result.size = result_store.write(result, content)
        # Inputs that changed meanwhile may change back, and it must not then look current.
        result.stamp = before if self.stamp() == before else ""
        row = Result.objects.filter(pk=result.pk, withdrawn=False)
        return bool(row.update(size=result.size, stamp=result.stamp))

    def _jobs(self) -> QuerySet[Job]:
        return self.project.jobs.filter(task=run_result.name, arguments__key=self.key)

    def last_job(self) -> Job | None:
        return self._jobs().order_by("pk").last()

    @transaction.atomic
    def queue(self, by: User | None) -> Job:
        """However many ask at once, there is one job."""
        lock_project(self.project)
        if job := self._jobs().filter(state__in=Job.ACTIVE).first():
            return job
        given = {"kind": self.name, "arguments": self.arguments, "key": self.key}
        project = self.project
        return enqueue(
            run_result, given, project=project, title=self.title, by=by, route=self.route
        )


def mark() -> int:
    """A moment, as the database counts it, since hosts' clocks may differ."""
    return int(Result.objects.aggregate(last=Max("pk"))["last"] or 0)


@contextmanager
def _turn(key: str) -> Iterator[None]:
    with _turns_lock:
        turn = _turns.setdefault(key, threading.Semaphore())
    with turn:
        yield


@task("result", Queue.RESULTS)
def run_result(
    project: Project, progress: Progress, kind: str, arguments: dict[str, Any], key: str
) -> str:
    if kind not in KINDS:
        raise ObsoleteError("This version of Blocktalk no longer computes it.")
    wanted: Wanted[Any] = Wanted(kind, project, arguments)
    if not wanted.fresh():
        wanted.store_apart(progress)
    return "It is ready."


def clear_result_jobs() -> None:
    """Visits to pages make them, so they would crowd out the jobs that people started."""
    old = timezone.now() - result_store.KEPT
    delete_in_batches(Job.objects.filter(task=run_result.name, finished__lt=old))
