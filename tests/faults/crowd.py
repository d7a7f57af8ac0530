"""Simulated people who work through the API as the pages do, and who remember what they were told."""

import http.client
import json
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from uuid import uuid4

from tests.services import wait_for

LINK = {"links": [{"source": "a", "target": "b", "type": "Result", "origin": "drawn"}]}
DRAFT = {"name": "Draft", "design": {"systems": [{"name": "planner", "source": "generator"}]}}


def check_jobs(jobs):
    """Kill after kill may cut one job off for good, but most must get through, and with all their outputs."""
    for _, state, message, missing in jobs:
        assert (state, missing) == ("done", 0) or (state == "failed" and "was cut off" in message), message
    states = Counter(state for _, state, *_ in jobs)
    assert not jobs or states["done"] > states["failed"], f"Too few jobs were done: {dict(states)}"


class Crowd:
    def __init__(self, servers, evaluators=3, scenarios=60):
        self.servers = servers
        made = servers[0].python(f"from tests.faults.scene import *; set_up({evaluators}, {scenarios})")
        self.scene = json.loads(made)
        self.judgments, self.edits, self.drafts = [], [], []  # what was acknowledged
        self.outages = []  # the statuses that made someone try again; 0 for no answer
        self._stop = threading.Event()

    def once(self, token, path, body=None):
        server = random.choice(self.servers)
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        try:
            with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=90)) as connection:
                request = ("GET", None) if body is None else ("POST", json.dumps(body))
                connection.request(request[0], f"/lab/api/v1/projects/main/{path}", request[1], headers)
                response = connection.getresponse()
                return response.status, json.loads(response.read())
        except (OSError, http.client.HTTPException, ValueError):
            return 0, None

    def call(self, token, path, body=None):
        """The same request, until the server takes it."""

        def attempt():
            status, reply = self.once(token, path, body)
            assert status in (0, 200, 503), (path, status, reply)
            if status != 200:
                self.outages.append(status)
            return status == 200 and [reply]

        return wait_for(attempt, 180)[0]

    def evaluate(self, token, *, for_ever=False):
        """With nothing left to take, someone who goes on for ever keeps changing their last answer."""
        study, sheet, revision = f"studies/{self.scene['study']}", None, 0
        while not self._stop.wait(0.1 * for_ever):
            if fresh := self.call(token, f"{study}/next/", {})["sheet"]:
                sheet, revision = fresh, 0
            elif not for_ever:
                return
            key, label = uuid4().hex, random.choice(["Full", "Partial", "None"])
            answers = [{"acts": ["Other"], "correctness": label}] * len(sheet["candidates"])
            body = {"key": key, "comment": key, "revision": revision, "answers": answers}
            revision = self.call(token, f"{study}/sheets/{sheet['number']}/judgments/", body)["revision"]
            self.judgments.append([key, revision, answers])

    def annotate(self):
        while not self._stop.wait(0.1):
            key, base = uuid4().hex, len(self.edits)
            edit = {"key": key, "summary": key, "base": base, "patch": {"remove" if base % 2 else "add": LINK}}
            number = self.call(self.scene["manager"], f"graphs/{self.scene['graph']}/revisions/", edit)["number"]
            self.edits.append([key, number])

    def start_job(self, scenarios=40):
        draft = DRAFT | {"design": DRAFT["design"] | {"sampling": {"count": scenarios}}}
        status, reply = self.once(self.scene["manager"], "studies/", draft)
        if status == 201:
            self.drafts.append(reply["id"])
        return status == 201

    def job_states(self):
        return {job["state"] for job in self.call(self.scene["manager"], "jobs/")["results"]}

    def wait_for_jobs(self):
        wait_for(lambda: not time.sleep(1) and self.job_states() <= {"done", "failed"}, 300)

    def wait_for_work(self):
        judged, edited = len(self.judgments), len(self.edits)
        wait_for(lambda: self._is_well() and len(self.judgments) > judged + 5 and len(self.edits) > edited + 1)

    def _is_well(self):
        for person in self._people:
            if person.done():
                person.result()
        return True

    @contextmanager
    def at_work(self):
        tokens = self.scene["evaluators"]
        with ThreadPoolExecutor(len(tokens) + 1) as threads:
            self._people = [threads.submit(self.evaluate, token, for_ever=True) for token in tokens]
            self._people.append(threads.submit(self.annotate))
            try:
                self.wait_for_work()
                yield
                self.wait_for_work()
            finally:
                self._stop.set()
        self._stop.clear()
        self._is_well()

    def stored(self, server=None):
        code = f"from tests.faults.scene import *; stored({self.scene['study']}, {self.scene['graph']})"
        found = json.loads((server or self.servers[0]).python(code))
        assert max(found["judges"]) <= 3
        assert all(counted == held for counted, held in found["held"])
        assert found["graph"] == [len(found["edits"]), len(found["edits"]) % 2]
        return found

    def check(self):
        """What is stored is exactly what was acknowledged, and each job has ended in a way that shows."""
        found = self.stored()
        assert sorted(found["judgments"]) == sorted(self.judgments)
        assert found["edits"] == self.edits
        assert set(self.drafts) <= {study for study, *_ in found["jobs"]}
        check_jobs(found["jobs"])
        return found
