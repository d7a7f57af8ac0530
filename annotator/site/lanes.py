"""The web server's threads, in lanes, so that requests that wait cannot use them all up.

A write waits for as long as something holds the database's lock. Further writes queue behind it
without a thread, and pages, signing in and the health check are answered meanwhile.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from waitress.task import ThreadedTaskDispatcher

THREADS = {"writes": 6, "projects": 8, "entrance": 2, "streams": 2}
MOST_STAND_INS = 24  # in a lane. Each thread has a connection to the database.
MOST_STREAMS = 600  # which hold no connection while they wait
_READS = ("GET", "HEAD")
_OF_PROJECTS = ("/p/", "/api/", "/admin/")

_own = threading.local()
_closing = threading.Event()


def lane_of(method: str, path: str) -> str:
    """Some of a project's pages write as well, such as to the audit log, or wait for a job."""
    if method not in _READS:
        return "writes"
    if path.endswith("/stream/"):
        return "streams"
    return "projects" if path.startswith(_OF_PROJECTS) else "entrance"


class _Pool(ThreadedTaskDispatcher):
    def __init__(self, size: int, stand_ins: int) -> None:
        super().__init__()
        self._stand_ins = stand_ins
        self._size = size
        self._waiting = 0
        self._counting = threading.Lock()
        self.set_thread_count(size)

    def handler_thread(self, thread_no: int) -> None:
        _own.pool = self
        super().handler_thread(thread_no)

    def count_waiting(self, change: int) -> None:
        with self._counting:
            self._waiting += change
            if not is_closing():
                self.set_thread_count(self._size + min(self._waiting, self._stand_ins))


@contextmanager
def standing_aside() -> Iterator[None]:
    """For a request that waits for another process. A new thread takes its place meanwhile."""
    pool: _Pool | None = getattr(_own, "pool", None)
    if pool:
        pool.count_waiting(1)
    try:
        yield
    finally:
        if pool:
            pool.count_waiting(-1)


def is_closing() -> bool:
    """A stream must end when the server does."""
    return _closing.is_set()


class Lanes:
    """It takes the place of Waitress's one pool of threads."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._pools = {
            lane: _Pool(size, MOST_STREAMS if lane == "streams" else MOST_STAND_INS)
            for lane, size in THREADS.items()
        }

    def add_task(self, channel: Any) -> None:
        request = channel.requests[0]
        if request.error:  # it may have neither a method nor a path, and is refused at once
            lane = "entrance"
        else:
            lane = lane_of(request.command, request.path.removeprefix(self._prefix))
        self._pools[lane].add_task(channel)

    def shutdown(self) -> None:
        _closing.set()
        for pool in self._pools.values():
            pool.set_thread_count(0)
        for pool in self._pools.values():
            pool.shutdown()
