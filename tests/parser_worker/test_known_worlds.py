"""Generators are offered for, run on and trained on only the games that they know."""

import io
import json

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from msgspec import json as fast_json
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.demo_games import demo_games
from annotator.errors import UserError
from annotator.formats.corpora import MDC, GameEntry
from annotator.world.blocks import to_blocks
from annotator.world.game import Message, Place, replay
from annotator.world.roles import Roles
from evaluation.protocol.design import Design, Sampling, StudyFile, System
from evaluation.studies.changes import changing
from evaluation.studies.contents import create_study, resample
from evaluation.studies.models import Study
from evaluation.studies.study_files import load_study
from parser_worker.collection.material import train_split
from parser_worker.registry import REGISTRY
from tests.factories import client_for, make_chat_games, make_cube_games, make_games, store_entries
from tests.parser_worker.scenes import needs_training

OWN = ("grounded", "planner", "seq2seq", "seq2seq-global", "seq2seq-local", "seq2seq-global-local")
PLANNER = System("planner", "generator")


def generate(tmp_path, model, *more):
    out = tmp_path / "out.jsonl"
    call_command("generate", "--model", model, "-o", out, *more, stderr=(said := io.StringIO()))
    return [json.loads(line) for line in out.read_text().splitlines()], said.getvalue()


def study_of(project, split, *systems):
    design = Design(Sampling(split, 3), (System("human", "corpus"), *systems))
    return create_study(project=project, file=StudyFile(name="Pilot", design=design))


def replayed(project, split=""):
    """The first demo game in a corpus that has the MDC's world, but other names for itself and its roles."""
    game, names = demo_games()[0], {"architect": "Boss", "builder": "Hand"}
    events = [replace(e, speaker=names[e.part], role=e.part) if isinstance(e, Message) else e for e in game.events]
    profile = replace(MDC, key="ours", name="Ours", roles=Roles("Boss", "Hand"))
    store_entries(project, profile, [GameEntry("ours", "again", events, split, blocks=to_blocks(game.target))])
    return project.corpora.get(key="ours")


@pytest.mark.parametrize("model", ["grounded", "planner", "seq2seq-global-local"])
def test_the_mdcs_world_under_other_names_gets_the_same_utterances(project, tmp_path, model):
    make_games(project, 1)
    replayed(project)
    theirs, _ = generate(tmp_path, model, "--split", "test")
    ours, _ = generate(tmp_path, model, "--split", "none", "--corpus", "ours")
    assert [line["text"] for line in ours] == [line["text"] for line in theirs] != []


@pytest.mark.parametrize("model", ["grounded", "planner"])
def test_a_starting_world_counts_as_built(project, tmp_path, model):
    start = to_blocks(replay([Place("red", (0, 1, 0)), Place("red", (0, 2, 0))]))
    events = [Message("Architect", "hello"), Message("Builder", "what colour next?"), Message("Architect", "blue")]
    store_entries(project, MDC, [GameEntry("mdc", "begun", events, start=start, blocks=[*start, (0, 3, 0, "blue")])])
    lines, _ = generate(tmp_path, model, "--split", "all")
    assert "blue" in lines[-1]["text"]


def test_generate_leaves_out_what_the_model_does_not_know_and_says_why(project, tmp_path):
    [game] = make_games(project, 1)
    make_cube_games(project, 1, "test")
    make_chat_games(project, 1, "test")
    lines, said = generate(tmp_path, "planner", "--split", "test")
    assert {line["game"] for line in lines} == {game.name}
    assert "planner is not for “Cubes”: it knows only a world of 11 × 9 × 11" in said
    assert "--corpus" not in said
    replayed(project, "test")
    assert "“MDC” and “Ours” in the test split. To keep to one" in generate(tmp_path, "planner", "--split", "test")[1]
    with pytest.raises(CommandError, match="planner is not for “Visites”: it needs a world"):
        generate(tmp_path, "planner", "--split", "all", "--corpus", "Visites")
    with pytest.raises(CommandError, match=r"The val split of “Visites” has no games.*--split all"):
        generate(tmp_path, "planner", "--split", "val", "--corpus", "Visites")
    with pytest.raises(CommandError, match="no corpus called “Nothing”"):
        generate(tmp_path, "planner", "--split", "all", "--corpus", "Nothing")


def test_only_the_model_that_reads_no_target_does_without_one(project, tmp_path):
    store_entries(
        project, replace(MDC, key="ours", name="Ours"), [GameEntry("ours", "bare", [Message("Architect", "hello")])]
    )
    assert len(generate(tmp_path, "seq2seq", "--split", "none")[0]) == 1
    with pytest.raises(CommandError, match="the games of “Ours” that have no target: it needs one"):
        generate(tmp_path, "seq2seq-global", "--split", "none")


def test_the_wizard_gives_reasons_in_place_of_buttons(manager):
    make_cube_games(manager.project, 1, "val")
    study = study_of(manager.project, "val")
    address, client = url("study-systems", manager.project, study.pk), client_for(manager)
    page = client.get(address).text
    for name in OWN:
        assert f"Add {name}<" not in page
        assert f"{name} is not for “Cubes”" in page
    assert "Add a chat model" in page
    assert "Do without it" in client.post(address, {"add": "planner"}, follow=True).text
    assert [system.name for system in Study.objects.get().design.systems] == ["human"]


def test_a_study_file_and_a_new_sample_are_refused_and_change_nothing(project):
    make_games(project, 1, "test")
    make_chat_games(project, 1, "val")
    file = StudyFile(name="Pilot", design=Design(Sampling("val", 2), (PLANNER,)))
    with pytest.raises(UserError, match=r"study\.json: planner is not for “Visites”"):
        load_study(project=project, data=fast_json.encode(file), name="study.json", by=None)
    assert not Study.objects.exists()
    study = study_of(project, "test", PLANNER)
    before = list(study.scenarios.values_list("pk", flat=True))
    with pytest.raises(UserError, match="planner is not for “Visites”"), changing(study) as change:
        resample(change, Sampling("val", 2), 1, None)
    assert list(study.scenarios.values_list("pk", flat=True)) == before


def test_the_models_page_says_what_each_knows(manager):
    make_games(manager.project, 1)
    make_chat_games(manager.project, 1)
    page = client_for(manager).get(url("models", manager.project)).text
    builders = [model for model in REGISTRY.values() if model.kind == "builder" and not model.metered]
    assert page.count("is not for “Visites”") == len(OWN) + len(builders)
    assert page.count("It knows the MDC’s world") == len(OWN) + len(builders) - 1  # `builder` runs in any world
    assert "It knows any world or none, in any language." in page
    assert "is not for “MDC”" not in page


def test_other_corpora_change_nothing_in_what_a_generator_learns_from(manager):
    project, model = manager.project, REGISTRY["grounded"]
    make_games(project, 2, "train")
    before = train_split(project, model)
    cubes = make_cube_games(project, 1, "train")[0].corpus
    make_chat_games(project, 1, "train")
    ours = replayed(project, "train")
    assert train_split(project, model) == before
    assert [game.id for game in train_split(project, model, ours)] == ["again"]
    with pytest.raises(UserError, match=r"nothing to train on\. grounded is not for “Cubes”"):
        train_split(project, model, cubes)


def test_without_the_mdc_a_generator_learns_from_any_corpus_that_it_knows(project):
    make_cube_games(project, 1, "train")
    replayed(project, "train")
    assert [game.id for game in train_split(project, REGISTRY["seq2seq"])] == ["again"]


@needs_training
def test_the_training_page_counts_a_corpuss_games_or_says_why_there_are_none(manager):
    make_games(manager.project, 2, "train")
    make_cube_games(manager.project, 1)
    address, client = url("train", manager.project, "grounded"), client_for(manager)
    assert "It learns from the 2 games of the train split of “MDC”" in client.get(address).text
    assert "grounded is not for “Cubes”" in client.get(address, {"corpus": "Cubes"}).text
    assert "grounded is not for “Cubes”" in client.post(address, {"key": "k", "seed": 0, "corpus": "Cubes"}).text
    assert not manager.project.jobs.exists()
    client.post(address, {"key": "k", "seed": 0, "corpus": "MDC"})
    assert manager.project.jobs.get().arguments["plan"]["corpus"] == "MDC"


def test_only_the_games_that_were_sampled_can_keep_a_generator_out(manager):
    project, ours = manager.project, replayed(manager.project, "val")
    store_entries(project, ours.profile, [GameEntry("ours", "bare", [Message("Boss", "hello", "architect")], "test")])
    client = client_for(manager)
    aimed, bare = (
        client.get(url("study-systems", project, create_study(project=project, file=file).pk)).text
        for file in (StudyFile(name=split, design=Design(Sampling(split, 1))) for split in ("val", "test"))
    )
    assert "Add planner<" in aimed
    assert "planner is not for the games of “Ours” that have no target" in bare


def test_the_systems_step_does_not_go_through_the_scenarios(manager):
    make_games(manager.project, 1)
    address, client = url("study-systems", manager.project, study_of(manager.project, "test").pk), client_for(manager)
    queries = []

    def record(execute, sql, *rest):
        queries.append(sql)
        return execute(sql, *rest)

    with connection.execute_wrapper(record):
        assert "Add planner<" in client.get(address).text
    assert queries
    assert [sql for sql in queries if '"studies_scenario"' in sql] == []
