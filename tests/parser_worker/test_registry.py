"""A model is one class and one entry in the registry."""

import json
import os
import subprocess
import sys
from itertools import pairwise

import pytest
from django.core.management import CommandError, call_command

from annotator.accounts.access import url
from annotator.formats.dialogue_json import write_dialogues
from annotator.jobs.catalogue import TASKS
from annotator.jobs.models import Queue
from annotator.sdrt.graph import Link
from evaluation.protocol.design import System
from evaluation.studies.drafts import add_systems
from evaluation.studies.generator_jobs import queue_generators
from parser_worker.ml.entry import Model
from parser_worker.ml.training.options import list_settings, read_options
from parser_worker.registry import REGISTRY
from tests.factories import client_for, make_games, run_jobs
from tests.parser_worker.scenes import chain_graph, import_dialogues
from tests.server import ROOT
from tests.study_factories import make_study


class Counter:
    def generate(self, moment):
        return f"{len(moment.world)} blocks stand"


class Chain:
    def parse(self, units):
        return [Link(a.id, b.id, "Result", "suggested", "chain", 0.5) for a, b in pairwise(units)]

    def alternatives(self, units):
        return []


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(sys.modules, "parser_worker.added", sys.modules[__name__])
    monkeypatch.setattr("parser_worker.added", sys.modules[__name__], raising=False)
    for model in (
        Model("counter", "generator", "added:Counter", summary="Counts the blocks."),
        Model("chain", "parser", "added:Chain", summary="Links neighbours."),
    ):
        monkeypatch.setitem(REGISTRY, model.name, model)


def test_a_new_generator_is_shown_and_fills_a_study(manager):
    assert "Counts the blocks." in client_for(manager).get(url("models", manager.project)).text
    study = make_study(manager.project, count=2, games=1, outputs={}, opened=False)
    add_systems(study=study, systems=[System("counter", "generator")])
    queue_generators(study, None)
    assert [job.message for job in run_jobs()] == ["counter has 2 utterances."]


def test_a_new_parser_pre_fills_is_compared_and_parses_files(manager, tmp_path):
    project, browser, (game,) = manager.project, client_for(manager), make_games(manager.project, 1, "train")
    import_dialogues(project, "all.json", [chain_graph(game)])
    browser.post(url("parse-game", project, game.pk), {"model": "chain"})
    plan = {"key": "k", "parsers": ["chain"], "graphs": ["imported"]}
    made = browser.post(url("api-comparisons", project), plan, content_type="application/json").json()
    assert [job.state for job in run_jobs()] == ["done", "done"]
    assert game.graphs.get(label="chain").link_count == len(chain_graph(game).graph.links)
    assert browser.get(made["url"]).json()["report"]["tables"][0]["rows"][0]["typed_f1"] == 1

    (source := tmp_path / "in.json").write_bytes(write_dialogues([chain_graph(game)]))
    call_command("parse", source, "-o", tmp_path / "out.json", "--model", "chain")
    assert {link["confidence"] for link in json.loads((tmp_path / "out.json").read_bytes())[0]["relations"]} == {0.5}
    with pytest.raises(CommandError, match="chain takes no weights"):
        call_command("parse", source, "-o", tmp_path / "out.json", "--model", "chain", "--weights", source)


@pytest.mark.parametrize("kind", sorted({model.settings for model in REGISTRY.values()}, key=str))
def test_each_setting_is_explained_and_its_listed_default_is_the_real_one(kind):
    listed = list_settings(kind)
    assert all(each.meaning for each in listed)
    assert read_options({each.name: each.default for each in listed}, kind) == kind()


def test_the_public_module_needs_no_django_and_aligns_the_target():
    script = """
import sys
sys.modules["django"] = None
from parser_worker.public import *
events = [Message("Architect", "go"), Place("blue", (0, 1, 0)), Pick("blue", (0, 1, 0)), Place("red", (3, 1, 2))]
moment = Moment(events, {(0, 1, 0): "red", (0, 2, 0): "blue"}, Pose(0, 1, 0, 0, 0))
assert (moment.world, moment.last_move) == ({(3, 1, 2): "red"}, events[-1])
assert aligned_target(moment) == {(3, 1, 2): "red", (3, 2, 2): "blue"}
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=ROOT)


def test_start_up_imports_no_model(tmp_path):
    script = """
import sys, django
django.setup()
django.urls.get_resolver().url_patterns
from annotator.predictors import MODELS
from parser_worker.registry import REGISTRY
assert MODELS.entries is REGISTRY
code = {"parser_worker." + model.factory.partition(":")[0] for model in REGISTRY.values()}
loaded = sys.modules.keys() & {*code, "onnxruntime", "torch"}
assert not loaded, loaded
"""
    environment = os.environ | {"BLOCKTALK_HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], check=True, cwd=ROOT, env=environment)


def test_the_tasks_that_the_first_release_stored_keep_their_names_and_queues():
    quick = {"compare", "generate", "import", "open_campaign", "parse", "report"}
    slow = {"chat", "compare_many", "fetch", "find_mistakes", "train"}
    assert {TASKS[name].queue for name in quick} == {Queue.QUICK}
    assert {TASKS[name].queue for name in slow} == {Queue.SLOW}
