import json
import tomllib
from importlib.metadata import EntryPoint

import pytest
from django.core.management import call_command

from annotator.errors import UserError
from evaluation.protocol.design import System
from evaluation.studies import generator_jobs
from evaluation.studies.drafts import add_systems
from evaluation.studies.generator_jobs import queue_generators
from parser_worker.ml.entry import Model
from parser_worker.ml.plugins import GROUP, Plugin, with_plugins
from parser_worker.registry import REGISTRY
from tests.factories import make_games, run_jobs
from tests.server import ROOT
from tests.study_factories import make_study

EXAMPLE = ROOT / "docs" / "examples" / "colour-counter"


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The manual's example, with the metadata that pip would write for it."""
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    (info := tmp_path / "colour_counter-1.0.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    points = "".join(f"{name} = {value}\n" for name, value in project["entry-points"][GROUP].items())
    (info / "entry_points.txt").write_text(f"[{GROUP}]\n{points}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLE)
    for name, model in with_plugins().items():
        monkeypatch.setitem(REGISTRY, name, model)


def test_the_example_runs_from_the_command(installed, project, tmp_path):
    [game] = make_games(project, 1, "val")
    call_command("generate", "--model", "colour-counter", "--split", "val", "-o", tmp_path / "out.jsonl")
    _, _, count, _, colour = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])["text"].split()
    assert list(game.target_world.values()).count(colour) == int(count)


def test_a_large_study_is_filled_in_parts(installed, project, monkeypatch):
    monkeypatch.setattr(generator_jobs, "PART", 3)
    study = make_study(project, count=7, outputs={}, opened=False)
    add_systems(study=study, systems=[System("colour-counter", "generator")])
    queue_generators(study, None)
    *_, last = jobs = run_jobs()
    assert [job.state for job in jobs] == ["split", "done", "done", "done", "done"]
    assert last.message == "colour-counter has 7 utterances."
    assert study.candidates.first().provenance == {"model": "colour-counter", "package": "colour-counter 1.0"}


def test_a_name_that_is_taken_is_left_out(installed):
    own = Model("colour-counter", "parser", "ml.counter:Counter")
    assert with_plugins(own) == {own.name: own}


class Silent:
    def generate(self, moment):
        return " "


@pytest.mark.parametrize(
    ("value", "message"),
    [("absent:Thing", "not be loaded"), ("builtins:object", "failed .AttributeError"), (f"{__name__}:Silent", "' '")],
)
def test_a_broken_generator_is_named(value, message):
    with pytest.raises(UserError, match=f"The generator mine of .*{message}"):
        Plugin(EntryPoint("mine", value, GROUP)).generate(None)
