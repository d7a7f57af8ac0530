"""A simulated player who is online as the game screen is: one stream that reconnects, and requests beside it."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from threading import Condition, Thread
from typing import Any
from uuid import uuid4

from benchmarks.speed.client import HOST, Client, RefusedError

_RETRY_SECONDS = 0.1
_PATIENCE_SECONDS = 90


class OnlinePlayer:
    """`arrivals` has the time at which each step reached it, by the clock that the server reads too."""

    def __init__(self, port: int, cookies: dict[str, str], match_url: str) -> None:
        self.events: list[dict[str, Any]] = []
        self.arrivals: list[float] = []
        self.latest: dict[str, Any] = {}
        self._port = port
        self._cookies = cookies | {"blocktalk_csrf": "c" * 32}
        self._client = Client(port, self._cookies, "blocktalk_csrf")
        self._urls = self._client.call("GET", match_url)["urls"]
        self._news = Condition()
        self._has_left = False
        Thread(target=self._follow, daemon=True).start()

    def _lines(self) -> Iterator[bytes]:
        cookies = "; ".join(f"{name}={value}" for name, value in self._cookies.items())
        headers = {"Cookie": cookies, "Accept": "text/event-stream", "Last-Event-ID": str(len(self.events))}
        with closing(HTTPConnection(HOST, self._port, timeout=30)) as connection:
            connection.request("GET", self._urls["stream"], headers=headers)
            yield from connection.getresponse()

    def _take(self, update: dict[str, Any]) -> None:
        with self._news:
            new = update["steps"][len(self.events) - update["first"] :]
            self.events += [step["event"] for step in new]
            self.arrivals += [time.time()] * len(new)
            self.latest = update
            self._news.notify_all()

    def _follow(self) -> None:
        beats = Client(self._port, self._cookies, "blocktalk_csrf")
        while not (self._has_left or self.latest.get("ending")):
            with suppress(OSError, HTTPException, RefusedError):
                for line in self._lines():
                    if self._has_left:
                        break
                    if line == b"event: beat\n":
                        beats.call("POST", self._urls["presence"], {})
                    elif line.startswith(b'data: {"') and line.endswith(b"\n"):
                        self._take(json.loads(line[6:]))
            time.sleep(_RETRY_SECONDS)
        beats.close()

    def send(self, **step: Any) -> int:
        """As the outbox does, until the server answers. Returns the step's number."""
        step["key"] = uuid4().hex
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                return int(self._client.call("POST", self._urls["steps"], step)["number"])
            except (OSError, HTTPException, RefusedError) as error:
                if getattr(error, "status", 500) < 500 or time.monotonic() > deadline:
                    raise
                self._client.close()
                time.sleep(_RETRY_SECONDS)

    def look(self, yaw: float) -> None:
        pose = {"x": 0, "y": 1, "z": -6, "yaw": yaw, "pitch": 30}
        self._client.call("POST", self._urls["presence"], {"pose": pose, "passing": True})

    def wait_until(self, condition: Callable[["OnlinePlayer"], object]) -> None:
        with self._news:
            if not self._news.wait_for(lambda: condition(self), _PATIENCE_SECONDS):
                raise TimeoutError(f"The stream got no further than {self.latest}")

    def leave(self) -> None:
        self._has_left = True
        self._client.close()
