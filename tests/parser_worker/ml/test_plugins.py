import importlib
import json
import tomllib
from importlib.metadata import EntryPoint
from secrets import token_hex

import pytest
from django.core.management import CommandError, call_command

from annotator.accounts.access import url
from annotator.errors import UserError
from annotator.world.game import Moment
from evaluation.protocol.design import System
from evaluation.studies import generator_jobs
from evaluation.studies.drafts import add_systems
from evaluation.studies.generator_jobs import queue_generators
from parser_worker.ml.entry import Model
from parser_worker.ml.plugins import GROUP, NEEDS_GROUP, Plugin, with_plugins
from parser_worker.registry import REGISTRY
from tests.factories import chat_entry, client_for, make_chat_games, make_cube_games, make_games, run_jobs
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
        Plugin(EntryPoint("mine", value, GROUP)).generate(Moment.before(0, [], {}))


def declare(tmp_path, monkeypatch, source):
    """Add the manual's second entry point to the installed example."""
    module = f"needs_{token_hex(4)}"
    (tmp_path / f"{module}.py").write_text(f"from parser_worker.public import Needs\nNEEDS = {source}\n")
    with (tmp_path / "colour_counter-1.0.dist-info/entry_points.txt").open("a") as points:
        points.write(f"[{NEEDS_GROUP}]\ncolour-counter = {module}:NEEDS\n")
    importlib.invalidate_caches()
    monkeypatch.setitem(REGISTRY, "colour-counter", with_plugins()["colour-counter"])


def games_counted(tmp_path):
    call_command("generate", "--model", "colour-counter", "--split", "all", "-o", tmp_path / "out.jsonl")
    return {json.loads(line)["game"] for line in (tmp_path / "out.jsonl").read_text().splitlines()}


@pytest.mark.parametrize(
    ("needs", "known"),
    [
        (None, "m"),
        ("Needs()", "mcv"),
        ("Needs(target=True)", "mc"),
        ("Needs(empty_start=True)", "mv"),
        ("Needs(poses=True)", "mc"),
        ("Needs(languages=('fr',), empty_start=True)", "v"),
    ],
)
def test_a_plug_in_gets_the_games_that_it_declares(installed, project, tmp_path, monkeypatch, needs, known):
    games = {"m": make_games(project, 1), "c": make_cube_games(project, 1), "v": make_chat_games(project, 1)}
    if needs:
        declare(tmp_path, monkeypatch, needs)
    assert games_counted(tmp_path) == {games[letter][0].name for letter in known}


@pytest.mark.parametrize(("needs", "cause"), [("1 / 0", "ZeroDivisionError"), ("'any'", "must name a Needs")])
def test_a_faulty_declaration_stops_only_its_generator(installed, manager, tmp_path, monkeypatch, needs, cause):
    declare(tmp_path, monkeypatch, needs)
    assert cause in client_for(manager).get(url("models", manager.project)).text
    with pytest.raises(CommandError, match=cause):
        games_counted(tmp_path)


class Echo:
    def generate(self, moment):
        return " ".join(event.speaker for event in moment.events)


def test_a_plug_in_that_declares_nothing_sees_the_mdcs_names():
    point = EntryPoint("echo", f"{__name__}:Echo", GROUP)
    moment = Moment.before(5, chat_entry("game").events, {})
    assert Plugin(point).generate(moment) == "Builder Architect Builder Architect Passante"
    assert Plugin(point, knows_roles=True).generate(moment) == "Visiteur Guide Visiteur Guide Passante"
