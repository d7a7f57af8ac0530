"""What the measurements need of a tool, and running its server on this machine alone."""

import os
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from playwright.sync_api import Page

from benchmarks.speed.client import HOST, Client
from benchmarks.speed.workload import Workload

STARTUP_SECONDS = 900  # Label Studio's first start makes its database


@dataclass(frozen=True)
class Screen:
    """A page, and a JavaScript expression that is falsy until a person can work on it."""

    path: str
    ready: str  # on a judging page, its value tells the items apart
    drawn: str = "true"  # truthy once the 3D view has caught up too


class Tool(ABC):
    """Entering it starts the server and gives it the workload."""

    name: ClassVar[str]
    first_page: ClassVar[str]
    judging: Screen

    def __init__(self, home: Path, workload: Workload) -> None:
        self.home, self.workload = home, workload
        home.mkdir(parents=True, exist_ok=True)
        with socket.create_server((HOST, 0)) as probe:
            self.port: int = probe.getsockname()[1]
        # Nothing else is inherited, so no proxy, key or database of the person who runs this is used.
        self.environment = {"PATH": os.defpath, "HOME": str(home), "LANG": "C.UTF-8"}
        self.folder = home
        self.process: subprocess.Popen[bytes] | None = None

    @abstractmethod
    def command(self) -> Sequence[str | Path]: ...

    @abstractmethod
    def set_up(self) -> None:
        """Load the workload, and leave the server running."""

    @abstractmethod
    def new_evaluator(self) -> Client:
        """Signed in."""

    @abstractmethod
    def answer(self, page: Page) -> None:
        """Answer every question on screen."""

    @abstractmethod
    def submit(self, page: Page) -> None:
        """One key press or click."""

    @abstractmethod
    def stored(self) -> list[int]:
        """How many judgments each scenario has, if it has any."""

    def start(self) -> float:
        """The seconds until the first page has been served."""
        began, log = time.perf_counter(), self.home / "output.log"
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, env=self.environment, stdout=output, stderr=output
            )
        with closing(Client(self.port)) as client:
            while self.process.poll() is None and time.perf_counter() - began < STARTUP_SECONDS:
                try:
                    client.send("GET", self.first_page)
                except ConnectionError:
                    time.sleep(0.01)
                else:
                    return time.perf_counter() - began
        raise RuntimeError(f"{self.name} did not start:\n{log.read_text(errors='replace')[-2000:]}")

    def stop(self) -> None:
        if self.process:
            self.process.terminate()
            self.process.wait(60)

    def __enter__(self) -> Self:
        try:
            self.set_up()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


class FullTool(Tool):
    """One that also has an API for judging, and a graph editor."""

    graph: Screen
    annotator: Client  # who may edit the graph

    @abstractmethod
    def begin(self, client: Client) -> Callable[[], None]:
        """Take a first item. Each call of the result submits the item in hand and takes the next."""
