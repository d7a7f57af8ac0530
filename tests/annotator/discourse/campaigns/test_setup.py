import pytest

from annotator.accounts.access import url
from annotator.assignments.models import Pool
from annotator.discourse.campaigns import setup
from annotator.discourse.campaigns.plans import CampaignPlan
from annotator.discourse.graphs import starting_units
from annotator.discourse.models import Campaign, StoredGraph
from annotator.errors import UserError
from annotator.jobs.catalogue import TASKS
from annotator.progress import silent
from annotator.sdrt.graph import Graph, Link
from parser_worker.registry import load_segmenter
from tests.annotator.discourse.campaigns.scenes import graphs_of, make_campaign, make_team
from tests.factories import (
    add_imported_graph,
    client_for,
    make_games,
    make_member,
    make_project,
    move_to_demo,
    run_jobs,
)

FORM = {"key": "k", "name": "Pilot", "split": "test", "seed": 1, "overlap": 1, "rounds": 1, "blank_percent": 0}


@pytest.fixture
def team(project):
    return make_team(project, "anna", "ben")


def games_in(campaign):
    return [entry.game for entry in campaign.entries]


def test_a_campaign_that_opens_while_its_page_is_made_is_not_shown_as_a_draft(manager, team, monkeypatch):
    make_games(manager.project, 1)
    client = client_for(manager)
    form = FORM | {"annotators": ["anna", "ben"], "overlap": 2, "start": "parser", "parser": "bilstm"}
    page = client.post(url("new-campaign", manager.project), form).url

    def find_and_then_open(member, pk):
        found = Campaign.objects.get(pk=pk)
        run_jobs()
        return found

    monkeypatch.setattr("annotator.discourse.campaigns.views.find_campaign", find_and_then_open)
    assert client.get(page).context["pool"].state == "open"


def test_a_job_parses_and_then_opens(manager, team):
    make_games(manager.project, 4)
    form = FORM | {"annotators": ["anna", "ben"], "overlap": 2, "start": "parser", "parser": "bilstm"}
    client = client_for(manager)
    for _ in range(2):  # a double click
        response = client.post(url("new-campaign", manager.project), form | {"blank_percent": 25}, follow=True)
    campaign = Campaign.objects.get()
    assert (campaign.state, graphs_of(campaign)) == ("draft", [])
    assert "opens by itself" in response.text

    assert [job.message for job in run_jobs()] == ["Opened with 4 dialogues."]
    TASKS["open_campaign"].run(manager.project, silent, campaign=campaign.pk)  # as after a worker's death
    graphs = graphs_of(campaign)
    blank = [stored for stored in graphs if not stored.based_on]
    assert (len(graphs), len(blank), len({stored.game for stored in blank})) == (8, 2, 1)
    assert all(stored.unit_count and not stored.link_count for stored in blank)
    assert {link.origin for stored in graphs for link in stored.graph.links} == {"suggested"}

    anna = client_for(team[0])
    assert url("campaign-work", manager.project, campaign.pk) in anna.get(url("home", manager.project)).text
    listed = anna.get(url("campaign-work", manager.project, campaign.pk)).text
    assert [url("graph", manager.project, g.pk) in listed for g in graphs] == [g.owner == team[0].user for g in graphs]


def test_dialogues_are_chosen_by_split_seed_or_name(manager, team):
    test, val = make_games(manager.project, 6), make_games(manager.project, 2, "val")
    first, again, other = (games_in(make_campaign(manager, team, split="test", number=3, seed=s)) for s in (1, 1, 2))
    assert first == again != other
    assert set(first + other) <= set(test)
    named = make_campaign(manager, team, dialogues=[test[0].name, val[0].dialogue_id])
    assert set(games_in(named)) == {test[0], val[0]}


def test_starting_from_imported_graphs_takes_only_games_that_have_one(manager, team):
    game, bare = make_games(manager.project, 2)
    graph = Graph(starting_units(game), (Link("u0", "u1", "Comment", "imported"),))
    add_imported_graph(game, graph, "file.json")
    assert [stored.graph for stored in graphs_of(make_campaign(manager, team, start="import"))] == [graph, graph]
    with pytest.raises(UserError, match="has no imported graph"):
        make_campaign(manager, team, start="import", dialogues=[bare.name])


def test_a_game_with_no_imported_graph_is_segmented_whether_it_starts_blank_or_parsed(manager, team):
    imported, raw = make_games(manager.project, 2)
    add_imported_graph(imported, Graph(starting_units(imported)), "file.json")
    segmented = load_segmenter().segment(raw.version.events)
    assert len(segmented) > len(starting_units(raw))
    for choices in ({"start": "blank"}, {"start": "parser", "parser": "bilstm"}):
        units = {stored.game: stored.graph.units for stored in graphs_of(make_campaign(manager, team, **choices))}
        assert units == {imported: starting_units(imported), raw: segmented}
    assert make_campaign(manager, team, dialogues=[imported.name]).job is None


def test_a_large_campaign_is_opened_by_a_job(manager, team, monkeypatch):
    monkeypatch.setattr(setup, "_OPENED_AT_ONCE", 3)
    for game in make_games(manager.project, 2):
        add_imported_graph(game, Graph(starting_units(game)), "file.json")
    campaign = make_campaign(manager, team)
    assert (campaign.job.state, campaign.state, len(graphs_of(campaign))) == ("done", "open", 4)


def test_demo_and_real_games_never_meet_and_the_demo_takes_its_campaign_along(manager, team):
    real, made_up = make_games(manager.project, 2)
    move_to_demo(made_up)
    with pytest.raises(UserError, match="not both"):
        make_campaign(manager, team, dialogues=[real.name, made_up.name])
    kept = make_campaign(manager, team)
    demo = make_campaign(manager, team, split="demo", start="parser", parser="bilstm")
    assert (games_in(kept), games_in(demo)) == ([real], [made_up])

    client_for(manager).post(url("remove-demo", manager.project))
    assert list(Pool.objects.values_list("pk", flat=True)) == [kept.pk]
    assert list(StoredGraph.objects.order_by("pk")) == graphs_of(kept)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"overlap": 2}, "needs as many annotators"),
        ({"number": 5}, "the choice holds 1"),
        ({"dialogues": "nowhere"}, "no dialogue named nowhere"),
        ({"dialogues": "x" * 300}, "cannot be made"),
        ({"search": "no such words"}, "No dialogue has"),
        ({"annotators": ["eve"]}, "not one of the available choices"),
        ({"start": "parser", "parser": ""}, "There is no parser"),
        ({"blank_percent": "nan"}, "Enter a number"),
    ],
)
def test_a_bad_plan_is_explained_and_the_form_kept(manager, team, change, message):
    make_games(manager.project, 1)
    make_member(manager.project, "evaluator", "eve")
    form = FORM | {"annotators": ["anna"], "start": "blank"} | change
    page = client_for(manager).post(url("new-campaign", manager.project), form).text
    assert message in page
    assert 'value="Pilot"' in page
    assert not Campaign.objects.exists()


def test_only_a_draft_can_be_deleted(manager, team):
    make_games(manager.project, 1)
    opened, client = make_campaign(manager, team), client_for(manager)
    plan = CampaignPlan("k", "Draft", ["anna"], start="parser", parser="bilstm")
    for campaign in (opened, setup.create_campaign(member=manager, plan=plan)):
        client.post(url("discard-campaign", manager.project, campaign.pk))
    assert list(Campaign.objects.all()) == [opened]
    assert [job.message for job in run_jobs()] == ["The campaign was deleted before it opened."]


def test_roles_and_projects_are_checked(manager, team):
    make_games(manager.project, 1)
    project, pk = manager.project, make_campaign(manager, team).pk
    reviewer, outsider = make_member(project, "reviewer"), make_member(make_project(), "manager")
    assert client_for(reviewer).get(url("new-campaign", project)).status_code == 403
    assert client_for(team[0]).get(url("campaign", project, pk)).status_code == 403
    assert client_for(make_member(project, "evaluator")).get(url("campaign-work", project, pk)).status_code == 403
    assert client_for(reviewer).get(url("campaign", project, 10**30)).status_code == 404
    for name in ("campaign", "campaign-work"):
        assert client_for(outsider).get(url(name, outsider.project, pk)).status_code == 404
