"""Which of a game's imported graphs counts."""

import json
from importlib import import_module
from itertools import permutations
from pathlib import Path

import pytest
from django.apps import apps
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.discourse.gold import gold_graphs, gold_sets, reserved_games
from annotator.discourse.graphs import imported_graph, starting_units
from annotator.discourse.models import StoredGraph
from annotator.formats.material import Material
from annotator.library.importing import import_files, store_material
from annotator.library.selectors import corpus_stats
from tests.annotator.discourse.campaigns.scenes import graphs_of, make_campaign, make_team
from tests.corpora import corpus_path
from tests.factories import client_for, make_games, make_member, make_project
from tests.parser_worker.scenes import chain_graph

STAC = Path(__file__).parents[1] / "formats/inputs/8-empty-graph-wins"


def variant(game, *, links=None, units=None, text=None):
    whole = chain_graph(game)
    kept = list(whole.graph.units[:units])
    if text:
        kept.append(replace(kept[0], id="more", position=1000.0, text=text))
    return replace(whole, graph=replace(whole.graph, units=tuple(kept), links=whole.graph.links[:links]))


def add(project, file, *dialogues):
    return str(store_material(project=project, material=Material(dialogues=[(file, each) for each in dialogues])))


def choose(member, **choice):
    return client_for(member).post(url("api-imported-graphs", member.project), choice, "application/json")


@pytest.fixture
def games(project):
    """Each has 2 links from a.json, and then 3 from b.json."""
    games = make_games(project, 2, "train")
    for file, links in (("a.json", 2), ("b.json", 3)):
        add(project, file, *(variant(game, links=links) for game in games))
    return games


@pytest.mark.parametrize("folders", [[""], *permutations(["discourse", "unannotated"])])
def test_a_campaign_starts_from_the_annotated_layer_in_any_order(manager, folders):
    for folder in folders:
        import_files(project=manager.project, files=[(STAC / folder, "stac")])
    campaign = make_campaign(manager, make_team(manager.project, "anna"), start="import", split="all")
    assert [stored.link_count for stored in graphs_of(campaign)] == [6]


@pytest.mark.parametrize(
    ("earlier", "later", "counts", "said"),
    [
        ({}, {"links": 1}, "later", "and the later one counts."),
        ({}, {"links": 0}, "earlier", "the earlier one counts, since the later has no links."),
        ({}, {"links": 1, "units": 3}, "earlier", "the earlier one counts, since the later is worse anchored."),
        ({}, {"text": "nobody said this"}, "earlier", "worse anchored"),
        ({"links": 0}, {"links": 1, "units": 3}, "later", "the later one counts"),
        ({"links": 1, "units": 3}, {}, "later", "the later one counts"),
    ],
)
def test_an_import_and_an_upgrade_choose_alike(project, earlier, later, counts, said):
    [game] = make_games(project, 1)
    assert "already had" not in add(project, "earlier", variant(game, **earlier))
    assert said in add(project, "later", variant(game, **later)).splitlines()[1]
    assert imported_graph(game).label == counts
    StoredGraph.objects.update(precedence=0)
    import_module("annotator.discourse.migrations.0003_pass_over_worse_graphs").pass_over(apps, None)
    assert imported_graph(game).label == counts


def test_everything_follows_the_choice_and_a_file_can_still_be_asked_for(manager, games):
    project, client, team = manager.project, client_for(manager), make_team(manager.project, "anna")

    def exported(**query):
        reply = client.get(url("api-export-graphs", project), {"source": "import", **query})
        return sum(len(each["relations"]) for each in json.loads(reply.getvalue()))

    def links():
        sets = gold_sets(project)
        return {
            corpus_stats(project).links,
            exported(),
            client.get(url("api-links", project)).json()["count"],
            sum(each.link_count for each in gold_graphs([sets["imported"]])),
            sum(each.link_count for each in gold_graphs([sets["file:a.json"], sets["file:b.json"]])),
            sum(each.link_count for each in graphs_of(make_campaign(manager, team, start="import", split="all"))),
        }

    assert (links(), exported(label="a.json")) == ({6}, 4)
    assert choose(manager, file="a.json").json() == {"games": 2, "changed": 2}
    assert (links(), exported(label="b.json")) == ({4}, 6)
    assert client.get(url("api-links", project), {"label": "b.json"}).json()["count"] == 6
    assert choose(manager, imported="first").json() == {"games": 2, "changed": 0}
    assert choose(manager, imported="last").json() == {"games": 2, "changed": 2}
    assert links() == {6}


def test_a_choice_on_the_games_page_is_audited_and_no_import_undoes_it(manager, games):
    project, client, game = manager.project, client_for(manager), games[0]
    add(project, "short.json", variant(game, links=1, units=3))
    short = game.graphs.get(label="short.json")
    reply = client.post(url("choose-graphs", project), {"graph": short.pk, "to_game": 1}, follow=True)
    assert (reply.request["PATH_INFO"], reply.text.count("counts: chosen")) == (url("game", project, game.pk), 1)
    assert f"The graph from short.json counts now in {game}," in reply.text
    action = f"Chose graph {short.pk} as the imported graph that counts in the game “{game}”"
    assert project.audit_log.latest("pk").action == action
    said = add(project, "c.json", *(variant(each) for each in games))
    assert "the later one counts for 1; a manager’s choice stands for 1." in said
    assert len(starting_units(game)) == 3
    reviewer = client_for(make_member(project, "reviewer"))
    assert "Make it count" not in reviewer.get(url("game", project, game.pk)).text
    listed = {
        each["game"]: each["graphs"] for each in reviewer.get(url("api-imported-graphs", project)).json()["results"]
    }
    assert [(each["file"], each["chosen"]) for each in listed[game.pk] if each["counts"]] == [("short.json", True)]


def test_an_import_says_that_it_displaced_a_graph_even_if_an_empty_one_follows(project, games):
    said = add(project, "c.json", variant(games[0], links=1), variant(games[0], links=0))
    assert (imported_graph(games[0]).link_count, "and the later one counts." in said) == (1, True)


def test_a_choice_that_cannot_be_made_names_its_cause(manager, games):
    project = manager.project
    twins = sorted(games[0].graphs.values_list("pk", flat=True))
    [elsewhere] = make_games(make_project(), 1)
    add(elsewhere.project, "a.json", variant(elsewhere))
    wrong = {
        "are of one game": {"graphs": twins},
        "has no imported graph": {"graphs": [twins[0], elsewhere.graphs.get().pk]},
        "has the graph from “c.json”": {"file": "c.json"},
        "Choose either": {"file": "a.json", "imported": "last"},
    }
    for cause, choice in wrong.items():
        assert cause in choose(manager, **choice).json()["error"]["message"]
    assert choose(make_member(project, "reviewer"), file="a.json").status_code == 403
    assert set(StoredGraph.objects.values_list("precedence", flat=True)) == {0}


@pytest.mark.parametrize("names", list(permutations(["msdc/DEV_32_bert.json", "msdc-glozz.tar.gz"])))
def test_the_glozz_originals_of_the_dev_games_stay_out_of_training(project, names):
    for name in names:
        import_files(project=project, files=[(corpus_path(name), name)])
    sets = gold_sets(project)
    assert (StoredGraph.objects.count(), corpus_stats(project).graphs) == (45, 32)
    assert (len(sets["file:DEV_32_bert.json"].graphs), sets["imported"].graphs) == (32, {})
    assert len(reserved_games(project)) == 32
