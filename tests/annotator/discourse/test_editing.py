"""The editor's page and API: saving, history, comments and copies."""

import msgspec
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.accounts.access import url
from annotator.corpus.games import add_version
from annotator.discourse.graphs import reanchor_graphs, starting_units
from annotator.discourse.models import StoredGraph
from annotator.discourse.parsing import parse_games
from annotator.predictors import MODELS
from annotator.sdrt.graph import Graph, Link, Unit
from annotator.sdrt.patches import Patch, diff
from annotator.world.game import Message
from tests.factories import client_for, make_cube_games, make_games, make_member, make_project

OLD = Link("u0", "u1", "Background", "imported")
NEW = Link("u1", "u2", "Result", "drawn")
COMMENT = {"key": "c", "target": "u1", "source": "u0", "text": " is this right? "}


@pytest.fixture
def game(project):
    return make_games(project, 1)[0]


@pytest.fixture
def owner(project):
    return make_member(project, "annotator")


@pytest.fixture
def stored(game, owner):
    return game.graphs.create(source="person", owner=owner.user, graph=Graph(starting_units(game), (OLD,)))


def get(member, route, stored, *args):
    return client_for(member).get(url(route, stored.game.project, stored.pk, *args))


def post(member, route, stored, body):
    address = url(route, stored.game.project, stored.pk)
    return client_for(member).post(address, msgspec.json.encode(body), content_type="application/json")


def edit(member, stored, *, add=(), remove=(), base=0, **others):
    patch = Patch(Graph(links=remove), Graph(links=add))
    body = {"key": f"key-{base}", "base": base, "patch": patch, "summary": "An edit", **others}
    response = post(member, "api-graph-revisions", stored, body)
    stored.refresh_from_db()
    return response


@pytest.mark.parametrize(
    ("make", "colour", "status"),
    [
        (make_games, "purple", 200),
        (make_games, "white", 400),
        (make_cube_games, "white", 200),
        (make_cube_games, "purple", 400),
    ],
)
def test_a_unit_may_move_only_the_colours_of_its_corpus(project, owner, make, colour, status):
    stored = make(project, 1)[0].graphs.create(source="person", owner=owner.user, graph=Graph())
    unit = Unit("new", 0, "Builder", f"place {colour} 0 1 0", moves=(None,))
    response = edit(owner, stored, patch=Patch(add=Graph((unit,))))
    assert (response.status_code, len(stored.graph.units)) == (status, int(status == 200))


def test_an_edit_sent_twice_is_one_revision(owner, stored):
    first, again = (edit(owner, stored, add=(NEW,), seconds=4.5) for _ in range(2))
    assert first.json() == again.json()
    assert stored.graph.links == (OLD, NEW)
    assert list(stored.revisions.values_list("number", "author", "seconds")) == [(1, owner.user_id, 4.5)]


def test_a_stale_edit_gets_409(owner, stored):
    edit(owner, stored, add=(NEW,))
    response = edit(owner, stored, remove=(OLD,), key="other tab")
    assert (response.status_code, response.json()["error"]["revision"]) == (409, 1)
    assert stored.graph.links == (OLD, NEW)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"add": (Link("u1", "u0", "Result", "drawn"),)}, "cycle"),
        ({"add": (Link("u1", "u2", "Parallel", "drawn"),)}, "no relation type “Parallel”"),
        ({"seconds": -1}, "seconds"),
        ({"summary": "x" * 301}, "summary"),
        ({"patch": {"add": {"units": [{}]}}}, "units"),
    ],
)
def test_a_bad_edit_is_named_and_changes_nothing(owner, stored, fields, message):
    response = edit(owner, stored, **fields)
    assert response.status_code == 400
    assert message in response.json()["error"]["message"]
    assert (stored.revision, stored.graph.links) == (0, (OLD,))


def test_deleting_a_type_from_outside_the_set_can_be_undone(owner, stored):
    edit(owner, stored, remove=(OLD,))
    edit(owner, stored, add=(OLD,), base=1)
    assert (stored.revision, stored.graph.links) == (2, (OLD,))


@pytest.mark.parametrize(
    ("role", "outsider", "reading", "editing"),
    [
        ("evaluator", False, 403, 403),
        ("annotator", False, 404, 404),
        ("manager", False, 200, 403),
        ("manager", True, 404, 404),
    ],
)
def test_who_else_can_read_and_edit(project, stored, role, outsider, reading, editing):
    member = make_member(make_project() if outsider else project, role)
    for route in ("graph", "api-graph", "api-graph-scene", "api-graph-revisions", "api-graph-comments"):
        assert get(member, route, stored).status_code == reading
    assert get(member, "api-graph-revision", stored, 0).status_code == reading
    assert post(member, "api-graph-comments", stored, COMMENT).status_code == reading
    assert edit(member, stored, add=(NEW,)).status_code == editing
    assert client_for(member).get(url("graph", member.project, stored.pk)).status_code == reading
    assert stored.revision == 0


def test_an_annotator_gets_the_scene_of_their_own_graph_but_no_copy(owner, stored):
    assert len(get(owner, "api-graph-scene", stored).json()["events"]) == len(stored.game.version.events)
    assert post(owner, "copy-graph", stored, {}).status_code == 403


def test_a_past_graph_is_anchored_to_the_present_game_and_can_be_restored(owner, game, stored):
    edit(owner, stored, add=(NEW,))
    add_version(game, [Message("Builder", "an earlier line"), *game.version.events], game.version.source)
    reanchor_graphs(game)
    stored.refresh_from_db()
    past = msgspec.convert(get(owner, "api-graph-revision", stored, 0).json()["graph"], Graph)
    assert past == Graph(stored.graph.units, (OLD,))
    assert edit(owner, stored, patch=diff(stored.graph, past), base=2).status_code == 200
    assert get(owner, "api-graph-revision", stored, 4).status_code == 404


def test_a_comment_is_kept_once_and_needs_text(owner, stored):
    for _ in range(2):
        post(owner, "api-graph-comments", stored, COMMENT)
    assert post(owner, "api-graph-comments", stored, COMMENT | {"key": "d", "text": " "}).status_code == 400
    (comment,) = get(owner, "api-graph-comments", stored).json()["results"]
    assert (comment["text"], comment["source"], comment["quote"]) == (
        "is this right?",
        "u0",
        stored.graph.units[1].text,
    )


@pytest.mark.parametrize("route", ["graph", "api-graph-revisions"])
def test_queries_do_not_grow_with_the_work(owner, stored, route):
    counts = []
    for base, change in enumerate(["add", "remove"]):
        edit(owner, stored, base=base, **{change: (NEW,)})
        post(owner, "api-graph-comments", stored, COMMENT | {"key": change})
        with CaptureQueriesContext(connection) as queries:
            assert get(owner, route, stored).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


@pytest.mark.parametrize("trained", [False, True])
def test_a_copy_of_a_parse_has_its_alternatives_and_its_training_flag(project, manager, game, stored, trained):
    if trained:
        project.games.update(dialogue_id=MODELS.entries["bilstm"].card["games"][0])
    (parsed,) = parse_games(project=project, games=[game.pk], model="bilstm")
    assert edit(manager, parsed, remove=parsed.graph.links).status_code == 403
    first, again = (post(manager, "copy-graph", parsed, {}).url for _ in range(2))
    copy = StoredGraph.objects.get(based_on=parsed)
    assert first == again == url("graph", project, copy.pk)
    assert (copy.source, copy.owner, copy.graph) == ("person", manager.user, parsed.graph)

    page = get(manager, "graph", copy)
    assert ("parser trained on this" in page.text) == trained
    offered = msgspec.convert(page.context["data"]["alternatives"], list[Link])
    assert set(offered) > set(parsed.graph.links)
    assert get(manager, "graph", stored).context["data"]["alternatives"] == []
