"""200 simulated evaluators on PostgreSQL: first at a human pace, then some of them with no pauses."""

import random
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from statistics import median
from typing import Any

import psycopg

from benchmarks.speed.blocktalk import Blocktalk, judgment
from benchmarks.speed.databases import scratch_database
from benchmarks.speed.processes import cpu_seconds, peak_megabytes
from benchmarks.speed.results import Row, percentile
from benchmarks.speed.workload import ANSWER, CANDIDATES, CRITERIA, OVERLAP, Workload, study_file

EVALUATORS, SCENARIOS = 200, 3000
ARRIVING, SECONDS = 20, 100
READING, AN_ANSWER = 20, 5  # seconds, as in the estimate of a study's workload; each varies by half
ANSWERS = CANDIDATES * len(CRITERIA)
HURRIED, HURRIED_SECONDS = 16, 10

Times = defaultdict[str, list[float]]


class _Evaluator:
    """Asks what the judging page asks: it holds one scenario ahead, and saves a draft after every answer."""

    def __init__(self, tool: Blocktalk, seed: int) -> None:
        self._tool, self._client, self._rng = tool, tool.new_client(), random.Random(seed)
        self._sheets: list[dict[str, Any]] = []
        self.judged = 0

    def _ask(self, times: Times, kind: str, method: str, path: str, body: object) -> Any:
        began = time.perf_counter()
        reply = self._client.call(method, path, body) if body is not None else self._client.send(method, path)
        times[kind].append((time.perf_counter() - began) * 1000)
        return reply

    def _arrive(self, times: Times) -> None:
        self._ask(times, "page", "GET", self._tool.judging.path, None)
        for on_screen in (None, 1):
            self._sheets.append(
                self._ask(times, "claim", "POST", self._tool.next_url, {"on_screen": on_screen})["sheet"]
            )

    def work(self, times: Times, until: float, pace: float) -> None:
        def pause(seconds: float) -> bool:
            time.sleep(max(0, min(seconds * pace * self._rng.uniform(0.5, 1.5), until - time.monotonic())))
            return time.monotonic() < until

        if not self._sheets:
            time.sleep(self._rng.uniform(0, ARRIVING))
            self._arrive(times)
        while pause(READING):
            sheet, ahead = self._sheets
            draft = {"revision": 0, "answers": [ANSWER] * len(sheet["candidates"])}
            for _ in range(ANSWERS):
                if not pause(AN_ANSWER):
                    return
                self._ask(times, "draft", "PUT", sheet["draft_url"], draft)
            saved = self._ask(times, "submit", "POST", sheet["submit_url"], judgment(sheet, ahead["number"]))
            self._sheets, self.judged = [ahead, saved["next"]["sheet"]], self.judged + 1


def _database_seconds(url: str) -> float:
    """The processor time of the sessions that are open, if the server's processes can be seen."""
    total = 0.0
    with psycopg.connect(url) as connection:
        query = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
        for (pid,) in connection.execute(query):
            with suppress(OSError):
                total += cpu_seconds(pid)
    return total


def _run(tool: Blocktalk, url: str, people: list[_Evaluator], seconds: float, pace: float) -> tuple[Times, str]:
    """The requests' times, and what they cost. Any refused request ends the benchmark."""
    assert tool.process is not None
    web, times = tool.process.pid, Times(list)
    web_before, database_before, until = cpu_seconds(web), _database_seconds(url), time.monotonic() + seconds
    with ThreadPoolExecutor(len(people)) as threads:
        list(threads.map(lambda person: person.work(times, until, pace), people))
    seconds += time.monotonic() - until  # the last requests end late
    shares = (cpu_seconds(web) - web_before) / seconds, (_database_seconds(url) - database_before) / seconds
    rate, memory = sum(map(len, times.values())) / seconds, peak_megabytes(web)
    cost = f"web process {shares[0]:.0%} of a core and {memory:.0f} MB, PostgreSQL {shares[1]:.0%} of a core"
    return times, f"{rate:.0f} requests a second; {cost}"


def measure(workload: Workload, folder: Path, server: str) -> Iterator[Row]:
    with ExitStack() as running:
        url = running.enter_context(scratch_database(server))
        tool = Blocktalk(folder / "crowd", workload, url)
        running.callback(tool.stop)
        tool.run("import_corpus", *workload.corpus)
        tool.open(study_file(workload.turns, SCENARIOS), EVALUATORS)
        people = [_Evaluator(tool, seed) for seed in range(EVALUATORS)]
        times, cost = _run(tool, url, people, SECONDS, pace=1)
        yield Row(f"{EVALUATORS} evaluators at a human pace, for {SECONDS} s", cost)
        for kind, each in times.items():
            figures = f"median {median(each):.0f} ms, 95th percentile {percentile(each, 0.95):.0f} ms"
            yield Row(f"Their {len(each):,} {kind} requests", f"{figures}, worst {max(each):.0f} ms")
        times, cost = _run(tool, url, people[:HURRIED], HURRIED_SECONDS, pace=0)
        as_many = len(times["submit"]) / HURRIED_SECONDS * (READING + ANSWERS * AN_ANSWER)
        yield Row(f"{HURRIED} with no pauses, for {HURRIED_SECONDS} s", f"{cost}; the work of {as_many:,.0f} people")
        stored, told = tool.stored(), sum(person.judged for person in people)
        most = max(stored, default=0)
        figures = f"{sum(stored):,} judgments stored of {told:,} acknowledged, at most {most} a scenario"
        yield Row("Afterwards", figures, "all, none over the overlap", sum(stored) == told and most <= OVERLAP)
