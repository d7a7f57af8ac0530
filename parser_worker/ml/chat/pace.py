"""When the next request may go to an endpoint."""

import threading
import time
from functools import cache

from parser_worker.ml.chat.endpoints import Endpoint


class Pace:
    """Requests are evenly spaced, and a pause that one of them is told to make holds them all."""

    def __init__(self, per_minute: float) -> None:
        self._gap = 60 / per_minute
        self._lock = threading.Lock()
        self._next = 0.0
        self._held_until = 0.0

    @property
    def is_held(self) -> bool:
        return time.monotonic() < self._held_until

    def hold(self, seconds: float) -> None:
        with self._lock:
            self._held_until = max(self._held_until, time.monotonic() + seconds)

    def take_turn(self, stop: threading.Event) -> bool:
        """Wait until a request may go. False if `stop` is set first."""
        while not stop.is_set():
            with self._lock:
                now = time.monotonic()
                wait = max(self._next, self._held_until) - now
                if wait <= 0:
                    self._next = now + self._gap
                    return True
            stop.wait(wait)
        return False


@cache
def pace_of(endpoint: Endpoint) -> Pace:
    """One for each process, so that a job does not burst in just after another."""
    return Pace(endpoint.per_minute)
