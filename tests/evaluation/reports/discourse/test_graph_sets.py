"""Tables 1 to 3 and the link search, over sets of graphs."""

import pytest
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.discourse.campaigns.reviewing import approve, start_review
from annotator.discourse.models import RelationSet
from annotator.discourse.relation_sets import fingerprint, set_relations
from annotator.sdrt.graph import Graph, Unit
from annotator.sdrt.relations import default_relations
from tests.annotator.discourse.campaigns.scenes import (
    annotate,
    draw,
    graphs_of,
    hand_over,
    links,
    make_campaign,
    make_team,
)
from tests.factories import add_imported_graph, client_for, make_games, make_member, make_project

UNITS = (
    Unit("u0", 0, "Architect", "=Start  the STRASSE"),
    Unit("u1", 1, "Architect", "<i>in red</i>"),
    Unit("u2", 2, "Builder", "place red 0 1 0, place red 1 1 0", moves=(None, None)),
    Unit("u3", 3, "Architect", "now the roof’s edge"),
)
GRAPH = Graph(UNITS, links((1, 0, "Comment"), (1, 2, "Result"), (2, 3, "Result"), (0, 3, "Narration")))


@pytest.fixture
def get(manager):
    [test], [val] = make_games(manager.project, 1), make_games(manager.project, 1, "val")
    add_imported_graph(test, GRAPH, "a.json")
    add_imported_graph(val, replace(GRAPH, links=links((0, 1, "Contrast"))), "b.json")
    add_imported_graph(make_games(make_project(), 1)[0], GRAPH, "elsewhere.json")
    client = client_for(manager)
    return lambda route, **query: client.get(url(route, manager.project), query)


def test_the_three_tables(get):
    first, second, third = (table["rows"] for table in get("api-graph-tables", split="test").json()["tables"])
    assert [row["value"] for row in first] == [1, 3, 2, 1, 4, 1, 3, 3, 3, 4, 4, 4]
    assert [[row[key] for key in ("type", "direction", "1", "3", "longest", "total")] for row in second] == [
        ["Result", "forwards", 2, 0, 1, 2],
        ["Narration", "forwards", 0, 1, 3, 1],
        ["Comment", "backwards", 1, 0, 1, 1],
    ]
    assert b"Result,0,1,1,0,1,2" in get("graph-tables", split="test", download="table-3.csv").content
    latex = get("graph-tables", split="test", download="tables.tex").content
    assert b"Result & 0 & 1 & 1 & 0 & 1 & 2" in latex
    assert [row["multi_parent"] for row in third] == [1, 0, 1]


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ({}, 5),
        ({"split": ["test", "val"]}, 5),
        ({"label": "b.json"}, 1),
        ({"source": "model"}, 0),
        ({"type": "Result"}, 2),
        ({"nearest": 2, "furthest": 3}, 1),
        ({"furthest": 1, "direction": "backward"}, 1),
        ({"kinds": "action-speech"}, 1),
        ({"text": "start the straße"}, 3),
        ({"text": "straße start"}, 3),
        ({"text": '"straße start"'}, 0),
        ({"text": "start roof"}, 0),
        ({"text": "roof's"}, 2),
        ({"text": "start", "end": "target"}, 1),
        ({"text": "place red", "end": "source", "type": "Result"}, 1),
    ],
)
def test_links_are_found_by_type_distance_kinds_and_text(get, query, count):
    assert get("api-links", **query).json()["count"] == count


def test_a_type_that_was_renamed_or_removed_can_be_searched_for(get, project):
    kept = [replace(r, name="Outcome") if r.name == "Result" else r for r in default_relations() if r.name != "Comment"]
    set_relations(project=project, relations=kept, base=fingerprint(RelationSet.of(project)))
    assert [get("api-links", type=name).json()["count"] for name in ("Result", "Comment", "Outcome")] == [2, 1, 0]
    assert '<option value="Comment">Comment (not in the set)' in get("link-search").text
    assert get("api-links", type="Reslut").status_code == 400


def test_an_empty_result_says_whether_there_were_graphs_to_search(get):
    no_link, no_graph = get("link-search", text="zebra").text, get("link-search", source="model").text
    assert ("0 links in 2 graphs" in no_link, "holds no graphs" in no_link) == (True, False)
    assert "holds no graphs" in no_graph


def test_text_stays_text(get):
    assert "&lt;i&gt;in red" in get("link-search").text
    assert b"'=Start" in get("link-search", download="csv").content


def test_a_campaign_alone_means_its_approved_graphs(get, manager):
    team = make_team(manager.project, "anna", "ben")
    campaign = make_campaign(manager, team, split="test")
    for member, kind in zip(team, ("Comment", "Contrast"), strict=True):
        annotate(member, graphs_of(campaign, member)[0], (0, 1, kind))
    review = start_review(member=manager, item=campaign.items.get())

    def found(**query):
        return [link["type"] for link in get("api-links", campaign=campaign.pk, **query).json()["results"]]

    assert (found(), found(source="review"), found(source="person", owner="ben")) == ([], [], ["Contrast"])
    assert "each graph is counted" in get("graph-tables", campaign=campaign.pk, source="person").text
    draw(manager, review, (0, 1, "Comment"))
    hand_over(approve, manager, review)
    assert found() == ["Comment"]


@pytest.mark.parametrize("query", [{"split": ["demo", "val"]}, {"campaign": "9" * 30}, {"label": "elsewhere.json"}])
def test_a_bad_choice_is_explained(get, query):
    assert [get(route, **query).status_code for route in ("api-links", "api-graph-tables")] == [400, 400]
    assert all("errorlist" in get(route, **query).text for route in ("link-search", "graph-tables"))


def test_annotators_cannot_search(project):
    client = client_for(make_member(project, "annotator"))
    routes = ("link-search", "graph-tables", "api-links", "api-graph-tables")
    assert {client.get(url(route, project)).status_code for route in routes} == {403}
