"""Campaigns, their reports and sets of graphs, for corpora that are not the MDC."""

import io
import json
import re

import pytest
from django.core.management import call_command
from django.utils.html import strip_tags

from annotator.accounts.access import url
from annotator.discourse.campaigns.plans import CampaignPlan, choose_games
from annotator.discourse.campaigns.reviewing import approve, start_review
from annotator.discourse.models import Campaign
from annotator.errors import UserError
from tests.annotator.discourse.campaigns.scenes import annotate, graphs_of, hand_over, make_campaign, make_team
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
from tests.parser_worker.scenes import chain_graph

UNTRAINED = "not on other speakers and languages"


def run(*arguments):
    call_command(*arguments, stdout=(out := io.StringIO()), stderr=io.StringIO())
    return out.getvalue()


@pytest.mark.parametrize(
    ("corpus", "speakers", "roles"),
    [
        ("Visites", {"Guide", "Visiteur", "Passante"}, "Guide and Visiteur"),
        ("Cubes", {"Instructor", "Follower"}, "Instructor and Follower"),
    ],
)
def test_a_corpus_goes_from_the_form_to_a_bundle_that_recomputes(manager, tmp_path, corpus, speakers, roles):
    project, client = manager.project, client_for(manager)
    make_games(project, 1), make_chat_games(project, 4), make_cube_games(project, 4)
    anna, ben = make_team(project, "anna", "ben")
    form = client.get(url("new-campaign", project), {"corpus": corpus}).text
    assert all(part in form for part in ("All corpora (9)", f"{corpus} (4)", "no split (4)"))
    assert form.count(UNTRAINED) == 2
    fields = {"key": "k", "name": "Pilot", "corpus": corpus, "split": "none", "seed": 1, "overlap": 2, "rounds": 1}
    fields |= {"annotators": ["anna", "ben"], "start": "parser", "parser": "bilstm", "blank_percent": 0}
    assert client.post(url("new-campaign", project), fields).status_code == 302
    run_jobs()
    campaign = Campaign.objects.get()
    assert client.get(url("campaign", project, campaign.pk)).text.count(UNTRAINED) == 2
    own = graphs_of(campaign, anna)
    assert {unit.speaker for stored in own for unit in stored.graph.units} == speakers
    assert UNTRAINED in client_for(anna).get(url("graph", project, own[0].pk)).text
    assert UNTRAINED in client.get(url("game", project, own[0].game_id)).text

    for number, (hers, his) in enumerate(zip(own, graphs_of(campaign, ben), strict=True)):
        annotate(anna, hers, (0, 1, "Result"), (1, 2, "Comment"))
        annotate(ben, his, (0, 1, "Result"), (1, 2, "Contrast" if number == 3 else "Comment"))
    hand_over(approve, manager, start_review(member=manager, item=campaign.entries[0], take_over=False))
    [row] = client.get(url("api-campaign-report", project, campaign.pk)).json()["tables"][0]["rows"]
    assert (row["clusters"], row["link_f1"], row["typed_f1"]) == (4, 1, 7 / 8)
    assert row["typed_low"] < 7 / 8
    page = client.get(url("campaign-report", project, campaign.pk)).text
    assert f"the corpus “{corpus}” (with the roles {roles})" in page
    assert "Architect" not in page
    assert bool(re.search(r"\btargets?\b", strip_tags(page))) == (corpus == "Cubes")
    assert ("(seed 1) of 4 dialogues." in page) == (corpus == "Visites")
    run("export", "campaign", "-o", tmp_path / "bundle.zip")
    assert "All equal the bundle's" in run("recompute", tmp_path / "bundle.zip")
    run("export", "graphs", "--campaign", "Pilot", "-o", tmp_path / "approved.json")
    [approved] = json.loads((tmp_path / "approved.json").read_text())
    assert {unit["speaker"] for unit in approved["edus"]} == speakers


def test_the_mdc_gets_no_warning_and_the_same_sample_whatever_else_is_imported(manager):
    project = manager.project
    make_games(project, 6)
    before = choose_games(project, CampaignPlan("k", "Pilot", [], number=3))
    make_chat_games(project, 3, "test")
    assert choose_games(project, CampaignPlan("k", "Pilot", [], number=3, corpus="MDC")) == before
    campaign = make_campaign(manager, make_team(project, "anna"), corpus="MDC", start="parser", parser="bilstm")
    client = client_for(manager)
    assert UNTRAINED not in client.get(url("new-campaign", project), {"corpus": "MDC"}).text
    assert UNTRAINED not in client.get(url("graph", project, graphs_of(campaign)[0].pk)).text
    assert client.get(url("api-campaign", project, campaign.pk)).json()["warnings"] == []


def test_an_id_that_two_corpora_share_names_one_dialogue(project):
    store_entries(project, CHAT, [chat_entry("1")])
    store_entries(project, CUBES, [cube_entry("1")])

    def chosen(name, corpus=""):
        games = choose_games(project, CampaignPlan("k", "Pilot", [], [name], corpus=corpus))
        return [project.games.get(pk=pk).corpus.name for pk in games]

    assert (chosen("1"), chosen("1", "Cubes"), chosen("1 (Cubes)")) == (["Visites"], ["Cubes"], ["Cubes"])
    with pytest.raises(UserError, match="The corpus “Visites” has no dialogue named 1 "):
        chosen("1 (Cubes)", "Visites")


def test_exports_tables_and_the_search_go_by_corpus(manager, tmp_path):
    project, client = manager.project, client_for(manager)
    chats = make_chat_games(project, 2)
    for game in chats + make_cube_games(project, 1):
        add_imported_graph(game, chain_graph(game).graph, "graphs.json")
    assert client.get(url("api-graph-tables", project)).json()["dialogues"] == 3
    assert client.get(url("api-graph-tables", project), {"corpus": "visites"}).json()["dialogues"] == 2
    found = client.get(url("api-links", project), {"corpus": "Visites"}).json()["results"]
    assert {link["dialogue"] for link in found} == {game.dialogue_id for game in chats}
    sent = client.get(url("api-export-graphs", project), {"corpus": "Visites"}).getvalue()
    run("export", "graphs", "--corpus", "Visites", "-o", tmp_path / "out.json")
    assert sent == (tmp_path / "out.json").read_bytes()
    assert len(json.loads(sent)) == 2
    for route in ("api-graph-tables", "api-links", "api-export-graphs"):
        refused = client.get(url(route, project), {"corpus": "Nothing"})
        assert (refused.status_code, "no corpus called “Nothing”" in refused.text) == (400, True)
