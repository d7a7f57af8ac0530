"""The parser and the segmenter on corpora that are not the MDC."""

import io
import json
from itertools import pairwise

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.demo_games import demo_games
from annotator.discourse.familiarity import caution
from annotator.discourse.gold import gold_sets, reserved_games
from annotator.discourse.parsing import parse_games
from annotator.formats.corpora import MDC, GameEntry
from annotator.formats.dialogue_json import write_dialogues
from annotator.sdrt.casting import cast_of, in_roles
from annotator.sdrt.graph import Dialogue, Graph, Link
from annotator.sdrt.segmentation import cut_into_units, units_from_events
from annotator.world.game import Message, Pick, Place
from annotator.world.roles import Roles
from parser_worker.collection.versions import version_in_use
from parser_worker.comparing.comparisons import ComparisonPlan
from parser_worker.mistakes.search import SearchPlan, make_folds
from parser_worker.registry import load_parser, load_segmenter
from parser_worker.retraining.promotion import promote
from parser_worker.retraining.runs import TrainingPlan, retrain
from parser_worker.tasks import queue_comparison
from tests.annotator.discourse.campaigns.scenes import graphs_of, make_campaign, make_team
from tests.factories import (
    CHAT,
    CUBES,
    add_imported_graph,
    chat_entry,
    client_for,
    cube_entry,
    make_chat_games,
    make_cube_games,
    make_games,
    run_jobs,
    store_entries,
)
from tests.parser_worker.scenes import needs_training

UNTRAINED = "not on other speakers and languages"
SWAPPED = {"architect": "Builder", "builder": "Architect"}

cells = st.tuples(*[st.integers(-40, 40)] * 3)
colours = st.sampled_from(["red", "white", "light blue", "紫"])
texts = st.text(max_size=30) | st.sampled_from(["把红色的放在左边。", "ضع المكعب هنا؟", "ก้อนสีแดง", " "])
roles = st.sampled_from([None, "architect", "builder", "other"])
messages = st.builds(Message, st.sampled_from(["Builder", "Zoé", "دليل", "Builder #2"]), texts, roles)


def annotated(games):
    """Each gets a chain of links, through messages that are split at their commas."""
    for game in games:
        events = game.version.events
        said = ((index, each.text) for index, each in enumerate(events) if isinstance(each, Message))
        units = cut_into_units(events, [(index, text.index(", ") + 2) for index, text in said if ", " in text], ())
        links = (Link(first.id, second.id, "Result", "imported") for first, second in pairwise(units))
        add_imported_graph(game, Graph(units, tuple(links)), "graphs.json")
    return games


def renamed(events):
    """With the names that would mislead most."""
    return [replace(e, speaker=SWAPPED[e.part], role=e.part) if isinstance(e, Message) else e for e in events]


@settings(max_examples=40)
@given(st.lists(messages | st.builds(Place, colours, cells) | st.builds(Pick, colours, cells), max_size=12))
def test_any_game_is_segmented_and_parsed(events):
    units = load_segmenter().segment(events)
    said = {index for index, event in enumerate(events) if not isinstance(event, Message) or event.text.strip()}
    assert {index for unit in units for index in unit.events} == said
    links = load_parser("bilstm").parse(in_roles(units, cast_of(events)))
    assert {end for link in links for end in (link.source, link.target)} <= {unit.id for unit in units}


def test_the_models_go_by_roles_and_not_by_names(manager):
    project = manager.project
    [usual] = make_games(project, 1)
    profile = replace(MDC, key="ours", name="Ours", roles=Roles("Boss", "Hand"))
    store_entries(project, profile, [GameEntry("ours", "again", renamed(usual.version.events))])
    games = list(project.games.values_list("pk", flat=True))
    first, second = (each.graph for each in parse_games(project=project, games=games, model="bilstm"))
    assert [unit.text for unit in first.units] == [unit.text for unit in second.units]
    assert first.links == second.links != ()
    assert {unit.speaker for unit in second.units if unit.is_action} == {"Hand"}
    [anna] = make_team(project, "anna")
    [own] = graphs_of(make_campaign(manager, [anna], corpus="Ours", start="parser", parser="bilstm"))
    update = client_for(anna).get(url("api-graph-suggestions", project, own.pk)).json()
    assert update["alternatives"]
    assert not any(side["links"] for side in update["patch"].values())


def test_parse_takes_roles_and_says_what_the_shipped_weights_never_saw(tmp_path):
    def parse(events, *more, command="parse"):
        (tmp_path / "in.json").write_bytes(write_dialogues([Dialogue("one", Graph(units_from_events(events)))]))
        call_command(command, tmp_path / "in.json", "-o", tmp_path / "out.json", *more, stderr=(said := io.StringIO()))
        return json.loads((tmp_path / "out.json").read_text())[0]["relations"], said.getvalue()

    chat = [event for event in demo_games()[0].events if isinstance(event, Message)][1:]
    other = [replace(each, speaker={"architect": "Zoé", "builder": "Li"}[each.part]) for each in chat]
    usual, said = parse(chat)
    assert UNTRAINED not in said
    links, said = parse(other, "--architect", "zoé", "--builder", "Li")
    assert links == usual != parse(other)[0]
    assert UNTRAINED in said
    assert UNTRAINED in parse(other, "--builder", "Li", command="segment")[1]
    with pytest.raises(CommandError, match="No speaker is called “Lu”"):
        parse(other, "--builder", "Lu")
    with pytest.raises(CommandError, match="cannot have both roles"):
        parse(other, "--builder", "Li", "--architect", "Li")


def test_sets_and_held_out_games_go_by_corpus_and_by_a_games_own_split(project):
    annotated(make_games(project, 1, "train"))
    train, test = annotated(make_chat_games(project, 2, "train")), annotated(make_chat_games(project, 1, "test"))
    assert reserved_games(project) == {test[0].pk}
    assert len(gold_sets(project)["imported"].games) == 4
    assert gold_sets(project, train[0].corpus)["imported"].games == {game.pk for game in train + test}


def test_dialogues_of_two_corpora_that_share_an_id_are_not_taken_for_one(project):
    store_entries(project, CHAT, [chat_entry("1")])
    store_entries(project, CUBES, [cube_entry("1"), cube_entry("2", 1)])
    annotated(project.games.all())
    assert [len(fold.checked) for fold in make_folds(project, SearchPlan(["imported"]))] == [1, 1, 1]
    assert len(make_folds(project, SearchPlan(["imported"], corpus="Cubes"))) == 2


def test_a_comparison_goes_by_corpus_and_warns_of_other_speakers(manager):
    annotated(make_games(manager.project, 1) + make_chat_games(manager.project, 2))
    for corpus, size in (("MDC", 1), ("Visites", 2)):
        made = queue_comparison(member=manager, plan=ComparisonPlan(corpus, ["bilstm"], ["imported"], corpus=corpus))
        run_jobs()
        made.refresh_from_db()
        page = client_for(manager).get(url("comparisons", manager.project), {"corpus": corpus}).text
        assert len(made.report.dialogues) == size
        assert f"not named dev or test ({size})" in page
        assert (UNTRAINED in page) == (UNTRAINED in " ".join(made.report.warnings)) == (corpus == "Visites")


@needs_training
@pytest.mark.parametrize("make", [make_chat_games, make_cube_games])
def test_weights_that_were_trained_on_a_corpus_are_not_warned_of(manager, make):
    project = manager.project
    [mdc] = annotated(make_games(project, 1, "train"))
    games = annotated(make(project, 6))
    corpus = games[0].corpus
    held_out = []
    for model, hold_out in (("bilstm", 20), ("segmenter", 0)):
        assert UNTRAINED in caution(version_in_use(project, model), [corpus])
        assert caution(version_in_use(project, model), [mdc.corpus]) == ""
        plan = TrainingPlan(model, settings={"epochs": "1"}, hold_out=hold_out, corpus=corpus.name)
        weights = retrain(project=project, plan=plan)
        assert sorted(weights.card["games"] + weights.card["held_out"]) == sorted(game.name for game in games)
        promote(weights=weights)
        held_out += weights.card["held_out"]
        assert caution(version_in_use(project, model), [corpus]) == ""
        assert f"{weights} was not trained on “MDC”" in caution(version_in_use(project, model), [mdc.corpus])
    [new] = make(project, 1)
    campaign = make_campaign(manager, make_team(project, "anna"), corpus=corpus.name, start="parser", parser="bilstm")
    assert client_for(manager).get(url("api-campaign", project, campaign.pk)).json()["warnings"] == []
    unseen = set(campaign.entries.filter(start_graph__trained_on=False).values_list("game", flat=True))
    assert 1 <= len(held_out) <= 2  # two chats about one sight are held out together
    assert unseen == {new.pk, *(game.pk for game in games if game.name in held_out)}
