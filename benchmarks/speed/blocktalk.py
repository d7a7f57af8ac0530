"""Blocktalk as `serve` runs it, with its worker."""

import json
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from uuid import uuid4

import msgspec
from playwright.sync_api import Page

from benchmarks.inputs import ROOT
from benchmarks.speed.client import Client
from benchmarks.speed.tool import FullTool, Screen
from benchmarks.speed.workload import ANSWER, Workload
from evaluation.protocol.design import StudyFile

_MANAGE = (sys.executable, "manage.py")
_ANSWERABLE = """document.querySelector(".candidate.active") && !document.querySelector("#submit").disabled
  && document.querySelector("#position").textContent"""
_DRAWN = """document.querySelector(".viewer-panes[aria-busy=false] canvas")"""


def judgment(sheet: dict[str, Any], on_screen: int | None = None) -> dict[str, object]:
    """As the judging page sends it: the reply holds the next scenario."""
    answers = [ANSWER] * len(sheet["candidates"])
    return {"key": uuid4().hex, "revision": 0, "answers": answers, "seconds": 30, "next": {"on_screen": on_screen}}


def _without_defaults(value: object) -> object:
    """So that an older checkout, which knows fewer of a study's settings, can load it."""
    if isinstance(value, tuple):
        return [_without_defaults(each) for each in value]
    if not isinstance(value, msgspec.Struct):
        return value
    chosen = {}
    for field in msgspec.structs.fields(value):
        default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
        if (own := getattr(value, field.name)) != default:
            chosen[field.encode_name] = _without_defaults(own)
    return chosen


class Blocktalk(FullTool):
    name = "Blocktalk"
    first_page = "/sign-in/"

    def __init__(self, home: Path, workload: Workload, database_url: str = "") -> None:
        super().__init__(home, workload)
        self.folder = ROOT
        self.environment |= {"BLOCKTALK_HOME": str(home), "DATABASE_URL": database_url}
        self.environment["BLOCKTALK_REQUESTS_PER_MINUTE"] = "1000000"  # still counted, but these people never pause

    def command(self) -> Sequence[str | Path]:
        return [*_MANAGE, "serve", "--port", str(self.port)]

    def run(self, *arguments: str | Path) -> bytes:
        command = [*_MANAGE, *arguments]
        done = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, check=False)
        if done.returncode:
            raise RuntimeError(f"{arguments[0]} failed:\n{done.stderr.decode()[-2000:]}")
        return done.stdout

    def inside(self, module: str, function: str, *arguments: object) -> Any:
        """Call a function of the benchmarks within the installation, and return the JSON that it prints."""
        code = f"from benchmarks.{module} import {function}; {function}(*{arguments!r})"
        return json.loads(self.run("shell", "--no-imports", "-c", code))

    def set_up(self) -> None:
        self.run("import_corpus", *self.workload.corpus)
        self.open(self.workload.study)

    def open(self, study: StudyFile, evaluators: int = 30, finished: int = 0) -> None:
        """Serve a study of the corpus that has been imported, with its first scenarios `finished`."""
        file = self.home / "study.json"
        file.write_bytes(msgspec.json.encode(_without_defaults(study)))
        seeded = self.inside("speed.seeding", "seed", str(file), evaluators, finished)
        self.next_url, self._waiting = seeded["next_url"], seeded["evaluators"]
        self.judging = Screen(seeded["judging_url"], _ANSWERABLE, _DRAWN)
        units = len(self.workload.longest.graph.units)
        editable = f"""document.querySelectorAll(".unit").length === {units} && document.querySelector(".arc")"""
        self.graph = Screen(seeded["graph_url"], editable, _DRAWN)
        self.annotator = Client(self.port, seeded["manager"])
        self.start()

    def new_client(self) -> Client:
        return Client(self.port, self._waiting.pop(), "blocktalk_csrf")

    def new_evaluator(self) -> Client:
        client = self.new_client()
        client.send("GET", self.judging.path)
        return client

    def begin(self, client: Client, *, apart: bool = False) -> Callable[[], None]:
        sheet = client.call("POST", self.next_url, {})["sheet"]

        def in_one_request() -> None:
            nonlocal sheet
            sheet = client.call("POST", sheet["submit_url"], judgment(sheet))["next"]["sheet"]

        def in_two() -> None:
            nonlocal sheet
            client.call("POST", sheet["submit_url"], judgment(sheet) | {"next": None})
            sheet = client.call("POST", self.next_url, {})["sheet"]

        return in_two if apart else in_one_request

    def answer(self, page: Page) -> None:
        page.keyboard.type("1q" * page.locator(".candidate").count())

    def submit(self, page: Page) -> None:
        page.keyboard.press("Enter")

    def stored(self) -> list[int]:
        return list(self.inside("speed.seeding", "count_judgments"))
