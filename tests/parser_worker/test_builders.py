"""Builders in studies and on the command line: built in, from a package, and behind a chat endpoint."""

import json
import tomllib
from importlib.metadata import EntryPoint
from itertools import groupby

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from annotator.errors import UserError
from annotator.sdrt.moves import read_moves
from annotator.world.acting import Act
from annotator.world.game import ARCHITECT, START_POSE, Message, Moment, Pick, Place
from evaluation.protocol.acts import read_act
from evaluation.protocol.chat_prompts import BUILDER_PROMPT
from evaluation.protocol.design import System
from evaluation.reports.files.catalogue import Source
from evaluation.reports.review import load_inputs
from evaluation.studies.drafts import add_systems
from evaluation.studies.models import Study
from evaluation.studies.opening import open_study
from parser_worker.ml.plugins import BUILDERS_GROUP, Plugin, with_plugins
from parser_worker.registry import REGISTRY
from tests.factories import client_for, make_cube_games, make_games, run_jobs
from tests.parser_worker.ml.chat.chat_server import prompt_of, reply, server  # noqa: F401
from tests.server import ROOT
from tests.study_factories import make_builder_study, make_study

EXAMPLE = ROOT / "docs" / "examples" / "tower-builder"
RED = Place("red", (0, 1, 0))


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The manual's example, with the metadata that pip would write for it."""
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    (info := tmp_path / "tower_builder-1.0.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    [(name, value)] = project["entry-points"][BUILDERS_GROUP].items()
    (info / "entry_points.txt").write_text(f"[{BUILDERS_GROUP}]\n{name} = {value}\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLE)
    monkeypatch.setitem(REGISTRY, name, with_plugins()[name])


def generate(tmp_path, *arguments):
    call_command("generate", *arguments, "-o", tmp_path / "out.jsonl")
    return [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]


def test_generate_writes_a_row_for_each_run_and_with_a_flag_for_each_message(installed, project, tmp_path):
    [game] = make_games(project, 1, "val")
    events = game.version.events
    runs = sum(not is_chat for is_chat, _ in groupby(events, lambda event: isinstance(event, Message)))
    said = sum(isinstance(event, Message) and event.part == "builder" for event in events)
    rows = generate(tmp_path, "--model", "tower-builder", "--split", "val")
    assert [(row["game"], row["run"], row["system"]) for row in rows] == [
        (game.name, run, "tower-builder") for run in range(runs)
    ]
    assert all(len(read_moves(row["moves"])) == ("text" not in row) for row in rows)
    both = generate(tmp_path, "--model", "literal", "--split", "val", "--messages")
    assert [row["message"] for row in both if "run" not in row] == list(range(1, said))  # 0 is the game's own line
    assert len(both) == runs + said - 1
    with pytest.raises(CommandError, match="--messages is for a Builder"):
        generate(tmp_path, "--model", "planner", "--split", "val", "--messages")
    with pytest.raises(CommandError, match=r"Or choose a Builder: .*literal"):
        generate(tmp_path, "--model", "bilstm", "--split", "val")


def test_a_builder_is_refused_a_world_that_it_does_not_know(project, tmp_path):
    make_cube_games(project)
    with pytest.raises(CommandError, match=r"literal is not for .* it knows only a world of 11"):
        generate(tmp_path, "--model", "literal", "--split", "all")


def test_builders_fill_a_study_of_their_own_role_only(installed, manager):
    study = make_builder_study(manager.project, count=4, turns="either", outputs={}, opened=False)
    client = client_for(manager)
    names = ("builder", "literal", "tower-builder")
    for name in names:
        client.post(f"/p/main/studies/{study.pk}/setup/systems/", {"add": name})
    assert {job.message for job in run_jobs()} == {f"{name} has 4 outputs." for name in names}
    study = Study.objects.get(pk=study.pk)
    for scenario in study.scenarios.all():
        made = study.outputs_of("tower-builder").get(game=scenario.key[0], utterance=scenario.key[1])
        assert read_act(made.text) == REGISTRY["tower-builder"].load().act(scenario.moment())
    assert made.provenance == {"model": "tower-builder", "package": "tower-builder 1.0"}
    with pytest.raises(UserError, match="planner plays the Architect"):
        add_systems(study=study, systems=[System("planner", "generator")])
    with pytest.raises(UserError, match="literal plays the Builder"):
        add_systems(study=make_study(manager.project, games=0, opened=False), systems=[System("literal", "generator")])
    assert "From the package tower-builder 1.0." in client.get("/p/main/models/").text.partition("Builders")[2]


def test_the_example_stacks_the_last_colour_or_asks(installed):
    builder = REGISTRY["tower-builder"].load()
    heard = [RED, Message(ARCHITECT, "not red, Blue")]
    assert builder.act(Moment(heard, {}, START_POSE)) == Act((Place("blue", (0, 2, 0)),))
    assert builder.act(Moment([], {}, START_POSE)) == Act(text="which colour should I use?")


class Parrot:
    def act(self, moment):
        return moment.target["reply"]


def parrot(given):
    plugin = Plugin(EntryPoint("parrot", "unittest.mock:Mock", BUILDERS_GROUP))
    plugin._model = Parrot()
    return plugin.act(Moment([], {"reply": given}, START_POSE))


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("place red 0 1 0", "must return an Act"),
        (Act(("place",)), "neither a Place nor a Pick"),
        (Act((Place("red", (0.5, 1, 0)),)), "a move that is not one"),
        (Act((Place("", (0, 1, 0)),)), "moves that no world has"),
        (Act(text="a\0"), "NUL"),
    ],
)
def test_a_packages_bad_output_is_named(given, words):
    with pytest.raises(UserError, match=f"The Builder parrot of .*{words}"):
        parrot(given)


def test_numpys_numbers_are_taken():
    assert parrot(Act([Place("red", np.array([0, 1, 0]))], " ok ")) == Act((RED,), "ok")


def test_a_chat_builder_is_read_in_every_form_and_never_sees_the_target(server, manager):  # noqa: F811
    study = make_builder_study(manager.project, count=5, outputs={}, opened=False, show_target=True)
    client = client_for(manager)
    address = f"/p/main/studies/{study.pk}/setup/chat/"
    page = client.get(address).text
    assert ("place COLOUR X Y Z" in page, "$target" in page) == (True, False)
    form = {"name": "mason", "model": "stand-in", "prompt": BUILDER_PROMPT}
    for button in ({}, {"try": ""}):
        assert "cannot hold $difference" in client.post(address, form | button | {"prompt": "$difference"}).text

    line = "[Builder puts down a red block at X:0 Y:1 Z:0]"
    server.script = list(
        map(
            reply,
            [
                "Here are my moves:\n```\nplace red 0 1 0\n```",
                "1rh1p\n[The Builder removes red at (0, 1, 0), places red at (0,1,0)]",
                f"{line}\nLike so?",
                "Where?",
            ],
        )
    )
    server.script.append(reply("place red 0 1 0, then place red 0 2"))
    client.post(address, form)
    assert "mason has 4 outputs. It skipped 1 scenario" in run_jobs()[0].message
    acts = [read_act(each.text) for each in study.outputs_of("mason").order_by("pk")]
    assert acts == [Act((RED,)), Act((RED, Pick("red", RED.cell), RED)), Act((RED,), "Like so?"), Act(text="Where?")]
    for request, scenario in zip(server.asked, study.scenarios.order_by("item__position"), strict=True):
        blocks = prompt_of(request).partition("Blocks: ")[2].partition("\n")[0]
        assert blocks.count("(") == len(scenario.moment().world)
        assert all(str(cell) in blocks for cell in scenario.moment().world)
        assert "target" not in prompt_of(request)
    [skip] = client.get(f"/api/v1/projects/main/studies/{study.pk}/").json()["chats"][0]["skipped"]
    assert (list(skip), skip["run"]) == (["game", "run", "reason"], scenario.utterance // 2)
    assert "cannot be read as moves" in skip["reason"]

    client.post(f"/p/main/studies/{study.pk}/chat/", {"again": "mason"})
    run_jobs()
    open_study(study=Study.objects.get(pk=study.pk))
    assert "5 outputs from stand-in" in client.get(f"/p/main/studies/{study.pk}/chat/").text
    assert "we took 5 outputs from stand-in" in Source(load_inputs(Study.objects.get(pk=study.pk))).methods


def test_the_chat_builder_runs_from_the_command(server, project, tmp_path):  # noqa: F811
    [game] = make_games(project, 1, "val")
    (settings := tmp_path / "chat.json").write_text('{"model": "stand-in"}')
    server.behave = lambda request: reply("place red 0 1 0")
    first, *_ = generate(tmp_path, "--model", "chat-builder", "--chat", settings, "--split", "val")
    assert first.pop("provenance")["prompt"] == BUILDER_PROMPT
    assert first == {"game": game.name, "run": 0, "system": "stand-in", "moves": "place red 0 1 0"}


def test_play_pays_for_nothing_that_it_cannot_write_and_a_failure_changes_no_file(server, project, tmp_path):  # noqa: F811
    def play(output):
        systems = ["--architect", "chat", "--architect-chat", settings, "--builder", "literal"]
        call_command("play", *systems, "--split", "val", "-o", output)

    make_games(project, 1, "val")
    (settings := tmp_path / "chat.json").write_text('{"model": "stand-in"}')
    with pytest.raises(CommandError, match="cannot be written"):
        play(tmp_path)
    assert server.asked == []
    server.behave = lambda request: {"status": 401}
    (tmp_path / "old.zip").write_text("kept")
    for name in ("old.zip", "new.zip"):
        with pytest.raises(CommandError, match="nothing was written"):
            play(tmp_path / name)
    assert {file.name: file.read_text() for file in tmp_path.glob("*.zip")} == {"old.zip": "kept"}


def test_a_chat_builder_that_a_script_makes_has_the_builders_prompt_in_its_study_file(manager):
    make_games(manager.project, 1)
    systems = [{"name": "mason", "source": "chat", "chat": {"model": "stand-in"}}]
    file = {"name": "Pilot", "design": {"sampling": {"role": "builder", "count": 1}, "systems": systems}}
    client = client_for(manager)
    made = client.post("/api/v1/projects/main/studies/", file, "application/json").json()
    [system] = client.get(f"{made['url']}file/").json()["design"]["systems"]
    assert system["chat"]["prompt"] == BUILDER_PROMPT
