import io
import json
import zipfile
from argparse import ArgumentParser

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.accounts.access import url
from annotator.accounts.commands import ProjectCommand
from annotator.discourse.campaigns.plans import CampaignPlan
from annotator.discourse.campaigns.setup import create_campaign
from annotator.discourse.exports.command import add_graph_arguments, export_graphs
from annotator.discourse.graphs import add_model_graph
from annotator.discourse.models import StoredGraph
from annotator.errors import UserError
from annotator.formats.registry import WRITERS
from annotator.sdrt.graph import Graph, Link
from annotator.sdrt.segmentation import units_from_events
from tests.factories import add_imported_graph, client_for, make_games, make_member, make_project, move_to_demo


def graph_of(game, *origins):
    links = (Link(f"u{index}", f"u{index + 1}", "Result", origin) for index, origin in enumerate(origins))
    return Graph(units_from_events(game.version.events), tuple(links))


def imported(project, number, split):
    games = make_games(project, number, split)
    for game in games:
        add_imported_graph(game, graph_of(game, "imported"), f"{split}.json")
    return games


@pytest.fixture
def games(project):
    return imported(project, 2, "test") + imported(project, 1, "val")


def get(member, route, *arguments, **query):
    return client_for(member).get(url(route, member.project, *arguments), query)


def ids(response):
    return [entry["id"] for entry in json.loads(response.getvalue())]


def names(response):
    return zipfile.ZipFile(io.BytesIO(response.getvalue())).namelist()


@pytest.mark.parametrize("to", WRITERS)
def test_the_page_and_the_api_send_the_same_file(manager, games, to):
    pk = games[0].graphs.get().pk
    for route, arguments in (("export-graph", [pk]), ("export-graphs", [])):
        assert (f"to={to}" in get(manager, route, *arguments).text) != WRITERS[to].is_table  # these have no labels
        page, api = (get(manager, name, *arguments, to=to) for name in (route, f"api-{route}"))
        assert page["Content-Disposition"].startswith("attachment")
        assert page.getvalue() == api.getvalue() != b""


def test_a_set_is_chosen_by_split_source_and_file_and_never_mixes_in_the_demo(project, manager, games):
    add_model_graph(games[0], graph_of(games[0], "suggested"), "bilstm")
    move_to_demo(games[1])
    imported(make_project(), 1, "val")
    wanted = [({"split": "val"}, [2]), ({"source": "model"}, [0]), ({"label": "test.json"}, [0])]
    for query, found in [*wanted, ({"source": "import"}, [0, 2]), ({"split": "demo"}, [1])]:
        assert ids(get(manager, "api-export-graphs", **query)) == [games[index].dialogue_id for index in found]
    assert names(get(manager, "api-export-graphs")) == [
        "imported/imported.json",
        "parsed-by-bilstm/parsed-by-bilstm.json",
        "LEFT-OUT.txt",
    ]


def test_an_export_says_what_it_leaves_out(manager, games):
    stored = add_model_graph(games[0], graph_of(games[0], "suggested", "disputed", "drawn"), "bilstm")
    response = get(manager, "api-export-graph", stored.pk)
    assert [link["x"] for link in json.loads(response.getvalue())[0]["relations"]] == [0, 2]
    assert json.loads(response["Blocktalk-Left-Out"]) == [
        "links that are still disputed in a review (1)",
        "the mark on links that are suggestions which nobody has reviewed (1)",
    ]
    assert "Links that are still disputed in a review (1)" in get(manager, "export-graph", stored.pk).text


@pytest.fixture
def campaign(project, manager, games):
    for name in ("anna", "bo"):
        make_member(project, "annotator", name)
    plan = CampaignPlan("key", "Pilot", ["anna", "bo"], split="val", overlap=2, rounds=0)
    return create_campaign(member=manager, plan=plan)


def test_a_campaign_gives_its_finished_graphs_or_each_annotators_work(manager, campaign):
    assert "no finished graph yet" in get(manager, "export-graphs", campaign=campaign.pk).text
    work = get(manager, "api-export-graphs", campaign=campaign.pk, source="person")
    assert sorted(names(work)) == ["annotated-by-anna/annotated-by-anna.json", "annotated-by-bo/annotated-by-bo.json"]
    campaign.items.get().assignments.filter(user__username="anna").update(state="done")
    assert len(ids(get(manager, "api-export-graphs", campaign=campaign.pk))) == 1


def test_people_get_only_the_graphs_that_they_may_see(project, campaign):
    anna, outsider = project.members.get(user__username="anna"), make_member(make_project(), "manager")
    evaluator, own = make_member(project, "evaluator"), StoredGraph.objects.get(owner=anna.user)
    assert len(ids(get(anna, "api-export-graphs"))) == 1
    assert "val.json" not in get(anna, "export-graphs").text
    for route in ("export-graph", "api-export-graph"):
        statuses = {get(anna, route, each.pk, to="json").status_code for each in StoredGraph.objects.exclude(pk=own.pk)}
        assert statuses == {404}
        assert [get(who, route, own.pk).status_code for who in (anna, evaluator, outsider)] == [200, 403, 404]
        assert get(evaluator, f"{route}s").status_code == 403
        assert get(outsider, f"{route}s", campaign=campaign.pk).status_code == 400


@pytest.mark.parametrize("query", [{"to": "pdf"}, {"first": "x"}, {"first": 5, "last": 2}, {"last": 10**30}])
def test_a_bad_choice_is_explained(manager, games, query):
    pk = games[0].graphs.get().pk
    page, api = (get(manager, route, pk, **query) for route in ("export-graph", "api-export-graph"))
    assert (page.status_code, api.status_code) == (400, 400)
    assert api.json()["error"]["message"] in page.text


def test_a_set_takes_no_query_per_graph(project, manager, games):
    client, counts = client_for(manager), []
    for _ in range(2):
        with CaptureQueriesContext(connection) as queries:
            client.get(url("export-graphs", project))
        counts.append(len(queries))
        imported(project, 3, "train")
    assert counts[0] == counts[1]


def test_the_command_writes_the_chosen_graphs(project, campaign, tmp_path):
    def export(*arguments):
        parser, command = ArgumentParser(), ProjectCommand(stdout=(said := io.StringIO()))
        command.project = project
        add_graph_arguments(parser)
        export_graphs(command, vars(parser.parse_args([*arguments, "-o", str(tmp_path)])))
        return said.getvalue()

    assert "Left out: the speakers" in export("--campaign", "Pilot", "--source", "person", "--to", "disrpt")
    assert len(list(tmp_path.glob("annotated-by-*/*.rels"))) == 2
    with pytest.raises(UserError, match=r"No campaign is called 'Other'.* \d+ \(Pilot, open\)"):
        export("--campaign", "Other")
    with pytest.raises(UserError, match="No graph fits"):
        export("--split", "train")
