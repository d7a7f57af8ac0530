"""A release's waiting jobs still run, and its weights and comparisons still open."""

import hashlib
import json
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from threading import Thread

import pytest

from annotator.accounts.access import url
from annotator.accounts.models import Membership
from annotator.jobs.catalogue import TASKS
from annotator.jobs.models import Job
from evaluation.studies.models import Study
from evaluation.studies.opening import open_study
from evaluation.studies.records import export_candidates, study_file
from tests.factories import client_for, make_member, run_jobs
from tests.installations.test_opening import holds
from tests.releases import surface
from tests.releases.surface import recorded
from tests.server import ROOT
from tests.study_factories import GOOD, judge_all

NEED_PYTORCH = {"train", "find_mistakes", "bertline"}
# Its weights only rank the replies that today's rules offer. Its own tests pin what they are given and give back.
CHOOSE_AMONG_RULES = {"grounded"}
REPLIES = {"stand-in": "go on", "critic": json.dumps({"1": GOOD, "2": GOOD})}  # by the model that is asked


class _Elsewhere(BaseHTTPRequestHandler):
    """Stands in for the corpora's host and for a chat endpoint."""

    def do_GET(self):
        self._send(Path("dialogues.json").read_bytes())

    def do_POST(self):
        model = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["model"]
        choice = {"message": {"content": REPLIES[model]}, "finish_reason": "stop"}
        self._send(json.dumps({"choices": [choice]}).encode())

    def _send(self, content):
        self.send_response(200)
        self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content)


@pytest.fixture
def elsewhere(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Elsewhere) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv("BLOCKTALK_CHAT_URL", address)
        monkeypatch.setenv("BLOCKTALK_CHAT_PER_MINUTE", "6000")
        names = TASKS["fetch"].run.__globals__
        fetch = partial(names["fetch_corpus"], mdc_url=address, msdc_url=address)
        monkeypatch.setitem(names, "fetch_corpus", fetch)
        Thread(target=server.serve_forever).start()
        yield
        server.shutdown()


def test_every_waiting_job_runs_and_the_draft_then_opens(token, elsewhere):
    if not find_spec("torch"):
        Job.objects.filter(task__in=NEED_PYTORCH).delete()
    waiting = set(Job.objects.filter(state="queued").values_list("task", flat=True))
    assert waiting > {"import", "generate"}
    run_jobs()
    assert list(Job.objects.exclude(state="done").values_list("task", "state", "message")) == []
    member = Membership.objects.get(role="manager")
    assert client_for(member).get(url("jobs", member.project)).status_code == 200
    for study in Study.objects.exclude(state="draft"):
        assert len(list(export_candidates(study))) == study.candidates.count() > 0
    draft = Study.objects.get(name="Draft")
    scenarios = study_file(draft).scenarios
    open_study(study=draft)
    assert study_file(draft).scenarios == scenarios
    assert len(judge_all(draft, make_member(member.project, "evaluator", "newcomer"))) == len(scenarios) == 3


def test_a_comparison_opens_with_its_figures(release, token):
    then = recorded(release, "stored")["comparison"]
    assert holds(surface.get(token, "parser-comparisons/1/"), then)
    member = Membership.objects.get(role="manager")
    page = client_for(member).get(url("comparison", member.project, 1)).text
    rows = then["report"]["tables"][0]["rows"]
    shipped, uploaded = (row for row in rows if row["convention"] == "ours")
    assert f"{shipped['typed_f1']:.3f}" in page
    assert f"{uploaded['typed_f1']:.3f}" in page


def test_weights_say_what_they_said(release, token):
    files = [*(ROOT / "parser_worker").rglob("*.onnx"), *(release / "weights").iterdir()]
    by_hash = {hashlib.sha256(file.read_bytes()).hexdigest(): file for file in files}
    for model, then in recorded(release, "weights").items():
        assert then["sha256"] in by_hash, f"Keep the released {model} in {release}/weights."
        if model not in NEED_PYTORCH or find_spec("torch"):
            line = surface.command_with_weights(model, by_hash[then["sha256"]].read_bytes())
            said = surface.said(line)
            if model in CHOOSE_AMONG_RULES:
                assert [bool(text) for text in said] == [True] * len(then["said"]), model
            else:
                assert said == then["said"], model
