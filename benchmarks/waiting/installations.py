"""Installations of one and of ten times the corpus, which are filled once and copied for each case."""

import json
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from benchmarks.speed.blocktalk import Blocktalk
from benchmarks.speed.client import Client
from benchmarks.speed.copies import copied_turns, write_copies
from benchmarks.speed.databases import scratch_database
from benchmarks.speed.workload import SEED, Workload, study_file
from benchmarks.waiting import people

LARGE = 10
JUDGED = 300  # scenarios, for each copy of the corpus
LIVE = 3000  # scenarios in the study that the simulated people work on
_DATABASE = "blocktalk.sqlite3"


class Site:
    """A running installation. `made` has the ids of its project, studies and campaign."""

    def __init__(self, tool: Blocktalk, made: dict[str, Any]) -> None:
        self.tool = tool
        self.made = made
        self.pages = f"/p/{made['project']}"
        self.api = f"/api/v1/projects/{made['project']}"
        signed_in = tool.inside("waiting.filling", "sign_in", made["manager"], made["live"])
        tool.start()
        self._home_url = signed_in["home_url"]
        self.manager = self._client(signed_in["manager"])
        evaluators = map(self._client, signed_in["evaluators"])
        annotators = map(self._client, signed_in["annotators"])
        self.people = [people.evaluator(each, signed_in["next_url"]) for each in evaluators]
        self.people += map(people.annotator, annotators, signed_in["graph_urls"])
        for person in self.people:
            person.save()  # a process's first request of each kind builds its queries

    def _client(self, cookies: dict[str, str]) -> Client:
        client = Client(self.tool.port, cookies, "blocktalk_csrf")
        client.send("GET", self._home_url)
        return client

    def wait_for_jobs(self) -> None:
        """Until none is queued or running. One that fails ends the benchmark."""
        while True:
            jobs = self.manager.call("GET", f"{self.api}/jobs/")["results"]
            if failed := [job["message"] for job in jobs if job["state"] == "failed"]:
                raise RuntimeError(f"A job failed: {failed[0]}")
            if not any(job["state"] in ("queued", "running") for job in jobs):
                return
            time.sleep(0.25)


class Installations:
    """What is in `folder` already is used again. `release` is a checkout of 0.1.0.

    `team` has the addresses of a PostgreSQL and a Redis, to serve with in place of SQLite.
    """

    def __init__(
        self, mdc: Path, msdc: Path, folder: Path, release: Path | None = None, team: Sequence[str] = ()
    ) -> None:
        self.release = release
        self._team = team
        self.workload = Workload(mdc, msdc)
        self._folder = folder

    def corpus(self, scale: int) -> list[Path]:
        """One folder for each copy. A second `LARGE` follow, which no installation has imported."""
        folder = self._folder / "corpus"
        if not (folder / "complete").exists():
            write_copies(self.workload.corpus, folder, 2 * LARGE)
            (folder / "complete").touch()
        return [folder / f"copy-{copy}" for copy in range(scale)]

    def new_corpus(self, scale: int) -> list[Path]:
        return self.corpus(LARGE + scale)[LARGE:]

    def _fill(self, tool: Blocktalk, scale: int) -> dict[str, Any]:
        tool.run("import_corpus", *self.corpus(scale))
        turns = copied_turns(self.workload.turns, scale)
        files = []
        for seed, (name, size) in enumerate({"Judged": JUDGED * scale, "Live": LIVE}.items(), SEED):
            study = msgspec.structs.replace(study_file(turns, size), name=name, seed=seed)
            files.append(tool.home / f"{name}.json")
            files[-1].write_bytes(msgspec.json.encode(study))
        return dict(tool.inside("waiting.filling", "fill", scale, *map(str, files)))

    def _template(self, scale: int) -> tuple[Path, dict[str, Any]]:
        home = self._folder / f"filled-{scale}"
        made = home / "made.json"
        if not made.exists():
            shutil.rmtree(home, ignore_errors=True)
            made.write_text(json.dumps(self._fill(Blocktalk(home, self.workload), scale)))
        Blocktalk(home, self.workload).run("migrate")
        return home, json.loads(made.read_text())

    @contextmanager
    def serving(self, scale: int) -> Iterator[Site]:
        """A copy of the filled installation, served with its worker."""
        template, made = self._template(scale)
        with TemporaryDirectory(dir=self._folder) as home, ExitStack() as databases:
            for file in template.glob(f"{_DATABASE}*"):
                shutil.copy(file, home)
            if (template / "static").exists():
                shutil.copytree(template / "static", Path(home, "static"))
            tool = Blocktalk(Path(home), self.workload)
            if self._team:
                postgres, redis = self._team
                database = databases.enter_context(scratch_database(postgres))
                tool.run("backup", tool.home / "moved.zip")
                tool.environment |= {"DATABASE_URL": database, "REDIS_URL": redis}
                tool.run("restore", tool.home / "moved.zip")
            try:
                site = Site(tool, made)
                shutil.rmtree(template / "static", ignore_errors=True)
                shutil.copytree(tool.home / "static", template / "static")  # compressing takes seconds
                yield site
            finally:
                tool.stop()
