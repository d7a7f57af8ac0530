"""The web server's threads, in lanes, so that requests that wait cannot use them all up.

A write waits for as long as something holds the database's lock. Further writes queue behind it
without a thread, and pages, signing in and the health check are answered meanwhile.
"""

from typing import Any

from waitress.task import ThreadedTaskDispatcher

THREADS = {"writes": 6, "projects": 8, "entrance": 2}
_READS = ("GET", "HEAD")
_OF_PROJECTS = ("/p/", "/api/", "/admin/")


def lane_of(method: str, path: str) -> str:
    """Some of a project's pages write as well, such as to the audit log, or wait for a job."""
    if method not in _READS:
        return "writes"
    return "projects" if path.startswith(_OF_PROJECTS) else "entrance"


class Lanes:
    """It takes the place of Waitress's one pool of threads."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._pools = {lane: ThreadedTaskDispatcher() for lane in THREADS}
        for lane, pool in self._pools.items():
            pool.set_thread_count(THREADS[lane])

    def add_task(self, channel: Any) -> None:
        request = channel.requests[0]
        if request.error:  # it may have neither a method nor a path, and is refused at once
            lane = "entrance"
        else:
            lane = lane_of(request.command, request.path.removeprefix(self._prefix))
        self._pools[lane].add_task(channel)

    def shutdown(self) -> None:
        for pool in self._pools.values():
            pool.set_thread_count(0)
        for pool in self._pools.values():
            pool.shutdown()
