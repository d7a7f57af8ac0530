"""A campaign opens in many short transactions, and nobody sees anything of it before the last."""

from contextlib import suppress

import pytest
from django.urls import reverse

from annotator.accounts.access import url
from annotator.assignments.models import Assignment, Item
from annotator.assignments.slots import sent_later
from annotator.corpus.games import build_version, make_current
from annotator.corpus.models import GameVersion
from annotator.discourse.campaigns import assigning, drafts, setup
from annotator.discourse.campaigns.dealing import deal
from annotator.discourse.campaigns.drafts import discard_draft
from annotator.discourse.campaigns.plans import CampaignPlan
from annotator.discourse.graphs import reanchor_graphs, starting_units
from annotator.discourse.models import Campaign, StoredGraph
from annotator.discourse.tasks import run_open_campaign
from annotator.jobs.catalogue import ObsoleteError, StoppedError
from annotator.progress import silent
from annotator.sdrt.anchoring import anchor
from annotator.sdrt.graph import Graph
from annotator.world.game import Message
from tests.annotator.discourse.campaigns.scenes import annotate, draw, graphs_of, links, make_team
from tests.factories import add_imported_graph, client_for, make_games

SIZE = 10  # more than a first batch holds
NAMES = ["anna", "ben", "chloe"]


@pytest.fixture
def team(project):
    return make_team(project, *NAMES)


@pytest.fixture
def draft(manager, team, monkeypatch):
    monkeypatch.setattr(setup, "_OPENED_AT_ONCE", 0)
    for game in make_games(manager.project, SIZE):
        add_imported_graph(game, Graph(starting_units(game), links((0, 1, "Comment"))), "file.json")
    plan = CampaignPlan("k", "Pilot", NAMES, overlap=2, start="import", blank_share=0.3, seed=7)
    return setup.create_campaign(member=manager, plan=plan)


def run(campaign, progress=silent):
    run_open_campaign.run(campaign.project, progress, **campaign.job.arguments)
    campaign.refresh_from_db()


def once_at(moment, action):
    """A `progress` that acts when the job reports this stage and count."""
    waiting = [action]
    return lambda stage, done=0, total=None: (stage, done) == moment and waiting and waiting.pop()()


def stop():
    raise StoppedError


def hands(campaign):
    return [(each.owner.username, each.based_on_id is None) for each in graphs_of(campaign)]


def as_the_seed_deals():
    dealt = deal(dialogues=SIZE, annotators=3, overlap=2, blank_share=0.3, seed=7)
    return [(NAMES[hand.annotator], hand.blank) for own in dealt for hand in own]


def give_new_version(game):
    """As an import does. Every event moves by one."""
    game.refresh_from_db()
    events = [Message("Architect", "zzz qqq"), *game.version.events]
    make_current(game, build_version(events, GameVersion.Source.LOG))
    reanchor_graphs(game)


def is_anchored(stored):
    return stored.graph == anchor(stored.graph, stored.game.version.events)


@pytest.mark.parametrize("moment", [("Dealing the dialogues", 9), ("Opening", 0)])
def test_an_opening_that_is_cut_off_shows_nothing_and_runs_again(manager, team, draft, moment):
    project, anna, boss = manager.project, client_for(team[0]), client_for(manager)

    def seen():
        games = list(project.games.all())
        return [
            boss.get(url("api-campaign", project, draft.pk)).json(),
            boss.get(url("api-links", project), {"source": "person"}).json(),
            boss.get(url("api-export-graphs", project)).getvalue(),
            [boss.get(url("game", project, games[0].pk)).context[name] for name in ("withheld", "standing")],
            [
                boss.get(reverse(f"admin:{table}_changelist")).context["cl"].result_count
                for table in ("assignments_assignment", "discourse_storedgraph")
            ],
            anna.get(url("api-campaign-work", project, draft.pk)).json(),
            anna.get(url("campaign-work", project, draft.pk)).context["rows"],
            "Pilot" in anna.get(url("home", project)).text,
            [sent_later(team[0].user_id, game.pk, 0).exists() for game in games],
        ]

    before = seen()
    with pytest.raises(StoppedError):
        run(draft, once_at(moment, stop))
    hidden = graphs_of(draft, team[0])[0]
    assert seen() == before
    assert anna.get(url("graph", project, hidden.pk)).status_code == 404

    run(draft)
    assert (draft.state, hands(draft)) == ("open", as_the_seed_deals())
    assert set(draft.items.values_list("taken", "full")) == {(2, True)}
    assert sent_later(team[0].user_id, hidden.game_id, 0).exists()


def test_the_job_adds_the_entries_that_a_killed_request_did_not(draft):
    games = [entry.game_id for entry in draft.entries]
    draft.items.filter(position__gte=3).delete()
    run(draft)
    assert ([entry.game_id for entry in draft.entries], hands(draft)) == (games, as_the_seed_deals())


def test_two_runs_at_once_deal_once(draft):
    run(draft, once_at(("Dealing the dialogues", 9), lambda: run(Campaign.objects.get())))
    assert hands(draft) == as_the_seed_deals()


def test_an_import_meanwhile_leaves_every_graph_anchored_to_the_new_version(draft):
    entries = list(draft.entries)
    written, read = entries[0].game, entries[8].game
    run(draft, once_at(("Dealing the dialogues", 9), lambda: list(map(give_new_version, (written, read)))))
    assert hands(draft) == as_the_seed_deals()
    assert all(map(is_anchored, graphs_of(draft)))


def test_a_draft_that_is_being_deleted_never_opens(draft, monkeypatch):
    def begin_to_discard():
        with monkeypatch.context() as patch, suppress(StoppedError):
            patch.setattr(drafts, "take_back", lambda *_, **__: stop())
            discard_draft(campaign=draft)

    with pytest.raises(ObsoleteError, match="deleted before it opened"):
        run(draft, once_at(("Opening", 0), begin_to_discard))
    assert (Campaign.objects.get().state, Assignment.objects.count()) == ("draft", 2 * SIZE)
    discard_draft(campaign=draft)
    assert [table.objects.count() for table in (Campaign, Item, Assignment, StoredGraph)] == [0, 0, 0, SIZE]


def test_handing_on_minds_what_happens_meanwhile(project, team, draft, monkeypatch):
    run(draft)
    [dana] = make_team(project, "dana")
    submitted, reanchored, begun, *_ = hers = graphs_of(draft, team[0])
    start = begun.graph
    draw(team[0], begun, (1, 2, "Result"))
    interruptions = [lambda: (annotate(team[0], submitted, (0, 1, "Result")), give_new_version(reanchored.game))]
    fresh_starts = assigning._fresh_starts

    def interrupted(*given):
        yield from fresh_starts(*given)
        while interruptions:
            interruptions.pop()()

    monkeypatch.setattr(assigning, "_fresh_starts", interrupted)
    assert assigning.reassign(campaign=draft, source="anna", target="dana") == len(hers) - 1
    moved = graphs_of(draft, dana)
    assert [each.game for each in moved] == [each.game for each in hers[1:]]
    assert all(map(is_anchored, moved))
    assert moved[1].graph == start
    assert Assignment.objects.exclude(slot=None).count() == 2 * SIZE
