"""Campaigns that ask for labels, from making one to approving its graphs."""

import json

import msgspec
import pytest
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.discourse.campaigns.reviewing import approve, send_back, start_review, submit
from annotator.discourse.editing import copy_graph, live_origin
from annotator.discourse.models import Campaign
from annotator.discourse.schemes import scheme_of
from annotator.errors import UserError
from annotator.rubrics.rubric import Condition, Criterion, Option
from annotator.rubrics.scheme import Focus, Scheme, builder_acts
from annotator.sdrt.graph import Graph, Label
from annotator.sdrt.segmentation import units_from_events
from tests.annotator.discourse.campaigns.labelling import ACTS, EVERYTHING, MENTIONS, label_all, make_labelling
from tests.annotator.discourse.campaigns.scenes import graphs_of, hand_over, links, make_team, save
from tests.factories import add_imported_graph, client_for, make_chat_games, make_cube_games

POLITE = Criterion(
    "polite", "Polite", "single", options=(Option("Yes"), Option("No")), when=Condition("builder_act", "Greeting")
)
NOTE = Criterion("note", "Note", "text")
FORM = {"key": "k", "name": "Acts", "split": "all", "seed": 1, "overlap": 1, "rounds": 1, "blank_percent": 0}
FORM |= {"annotators": ["anna"], "start": "parser", "parser": "bilstm"}


def act(unit, value, origin="drawn"):
    return Label(unit, "builder_act", value, origin)


def mention(unit, words, *blocks):
    return Label(unit, "mention", "Shape", "drawn", words, blocks)


def imported(game, *labels):
    units = units_from_events(game.version.events, game.corpus.builder)
    return add_imported_graph(game, Graph(units, links((0, 1, "Result")), labels=labels), "acts.json")


def relabel(member, stored, *labels):
    save(member, stored, replace(stored.graph, labels=labels))


@pytest.fixture
def team(project):
    return make_team(project, "anna", "ben")


def test_a_save_is_held_to_the_scheme(manager, team):
    imported(*make_cube_games(manager.project, 1))
    scheme = replace(EVERYTHING, criteria=(*EVERYTHING.criteria, POLITE, NOTE))
    [stored] = graphs_of(make_labelling(manager, team[:1], scheme))
    polite = Label("u2", "polite", "Yes", "drawn")
    refused = {
        "which is not a unit": [act("u99", "Greeting")],
        "twice": [act("u2", "Greeting"), act("u2", "Greeting", "accepted")],
        "Unit 1 .*moves are not labelled": [act("u1", "Greeting")],
        "Unit 2 \\(“Like this\\?”\\): .*has no option “Hello”": [act("u2", "Hello")],
        "no question “mood”": [Label("u2", "mood", "Glad", "drawn")],
        "takes one answer": [act("u2", "Greeting"), act("u2", "Others")],
        "“Polite” is asked only if": [act("u2", "Others"), polite],
        "takes a text of 1 to": [Label("u2", "note", "x" * 5001, "drawn")],
        "does not lie in its text": [mention("u2", (5, 11))],
        "must mark some words": [mention("u2", (4, 5))],
        "marks no words": [replace(act("u2", "Others"), words=(0, 4))],
        "no block stood at 13 0 8": [mention("u0", (0, 3), (13, 0, 8))],  # it is placed just after
        "must be sorted": [mention("u2", (5, 9), (13, 0, 8), (12, 0, 8))],
    }
    for message, labels in refused.items():
        with pytest.raises(UserError, match=message):
            relabel(team[0], stored, *labels)
    assert stored.revision == 0
    good = (
        act("u2", "Greeting"),
        polite,
        mention("u2", (5, 9), (12, 0, 8), (13, 0, 8)),
        mention("u0", (0, 3), (12, 1, 8)),
    )
    relabel(team[0], stored, *good)
    with pytest.raises(UserError, match="asked only if"):
        relabel(team[0], stored, *good[1:])
    assert stored.graph.labels == good


def test_a_fault_that_a_graph_had_can_be_put_back(manager):
    gone = mention("u0", (0, 3), (1, 1, 1))
    original = imported(*make_cube_games(manager.project, 1), gone, act("u2", "Greeting"))
    copy = copy_graph(member=manager, original=original)
    relabel(manager, copy)
    assert [each.name for each in scheme_of(copy).criteria] == ["mention", "builder_act"]
    assert scheme_of(copy).criteria[1] == builder_acts()
    relabel(manager, copy, gone, act("u2", "Others"))
    with pytest.raises(UserError, match="no block stood at 2 1 1"):
        relabel(manager, copy, replace(gone, blocks=((2, 1, 1),)))


def test_labels_go_from_annotators_through_a_return_to_an_approved_graph(manager, team):
    imported(*make_chat_games(manager.project, 1), act("u0", "Greeting", "imported"))
    campaign = make_labelling(manager, team)
    (anna, ben), ([hers], [his]) = team, (graphs_of(campaign, each) for each in team)
    assert (hers.graph.links, hers.graph.labels, hers.based_on) == ((), (), None)
    with pytest.raises(UserError, match="takes no links"):
        save(anna, hers, replace(hers.graph, links=links((0, 1, "Result"))))
    with pytest.raises(UserError, match="the words of Guide are not labelled"):
        relabel(anna, hers, act("u1", "Greeting"))
    relabel(anna, hers, act("u0", "Greeting", "suggested"))
    with pytest.raises(UserError, match=r"needs an answer for units 2 \(“Avant.*”\) and 6 \(“Merci") as refusal:
        hand_over(submit, anna, hers)
    assert refusal.value.details == {"units": ["u2", "u6"]}

    label_all(anna, hers, "Greeting", "Suggestions", "Others")
    label_all(ben, his, "Greeting", "Status Update", "Greeting")
    hand_over(submit, anna, hers)
    hand_over(submit, ben, his)
    review = start_review(member=manager, item=campaign.items.get())
    with pytest.raises(UserError, match="Settle every dispute"):
        hand_over(approve, manager, review)
    kept = [each for each in review.graph.labels if each.unit != "u2"]
    relabel(manager, review, *kept, act("u2", "Task-level Questions"))
    hand_over(send_back, manager, his, "Look at the last one.")
    label_all(ben, his, "Greeting", "Status Update", "Others")
    hand_over(submit, ben, his)
    review = start_review(member=manager, item=campaign.items.get())
    decided = review.graph.labels
    relabel(manager, review, *decided[1:])
    with pytest.raises(UserError, match="needs an answer for unit 0"):
        hand_over(approve, manager, review)
    relabel(manager, review, *decided)
    values = {each.unit: each.value for each in hand_over(approve, manager, review).snapshot.labels}
    assert values == {"u0": "Greeting", "u2": "Task-level Questions", "u6": "Others"}
    assert scheme_of(copy_graph(member=manager, original=review)) == replace(ACTS, links=True)


def test_links_and_labels_start_apart(manager, team):
    with_labels, without = make_chat_games(manager.project, 2)
    given = act("u0", "Greeting", "imported")
    source = imported(with_labels, given, act("u1", "Others", "imported"), act("u2", "Shrug", "imported"))
    imported(without)
    both = replace(ACTS, links=True)

    def started(scheme, **choices):
        stored = graphs_of(make_labelling(manager, team[:1], scheme, dialogues=[with_labels.name], **choices))[0]
        return len(stored.graph.links), stored.graph.labels, stored.based_on

    assert started(both, start="import") == (1, (given,), source)
    assert started(Scheme(), start="import") == (1, (), source)
    assert started(replace(both, imported_labels=False), start="import") == (1, (), source)
    assert started(replace(both, imported_labels=True)) == (0, (given,), source)
    assert started(both, start="import", blank_share=1) == (0, (), None)
    campaign = make_labelling(manager, team[:1], replace(ACTS, imported_labels=True))
    assert [entry.game for entry in campaign.entries] == [with_labels]


def test_a_tagger_fills_in_labels_beside_any_links(manager, team):
    source = imported(*make_chat_games(manager.project, 1))
    campaign = make_labelling(manager, team, tagger="tagger", blank_share=0.5)
    blank, filled = sorted(graphs_of(campaign), key=lambda stored: len(stored.graph.labels))
    assert (blank.graph.labels, blank.based_on) == ((), None)
    assert [(each.unit, each.origin) for each in filled.graph.labels] == [(u, "suggested") for u in ("u0", "u2", "u6")]
    assert (filled.based_on.title, live_origin(filled), filled.link_count) == ("Labelled by tagger", None, 0)
    page = client_for(manager).get(url("campaign", manager.project, campaign.pk)).text
    assert ("Expect it to do worse" in page, page.count("(blank)")) == (True, 1)
    hand_over(submit, next(each for each in team if each.user == filled.owner), filled)

    both = make_labelling(manager, team, replace(ACTS, links=True), tagger="tagger", start="import")
    stored, entry = graphs_of(both)[0], both.entries.get()
    assert (stored.link_count, stored.graph.labels) == (1, filled.graph.labels)
    assert (stored.based_on, entry.start_graph, entry.label_graph) == (source, source, filled.based_on)
    with pytest.raises(UserError, match="which this campaign does not ask"):
        make_labelling(manager, team, Scheme(criteria=(MENTIONS,)), tagger="tagger")


def test_a_plan_that_cannot_work_is_refused_with_the_reason(manager, team):
    make_chat_games(manager.project, 1)
    ranking = Criterion("best", "Best", "ranking")
    refused = {
        "links, labels or both": {"scheme": Scheme(links=False)},
        "units are not ranked": {"scheme": Scheme(criteria=(ranking,))},
        "no earlier criterion offers": {"scheme": Scheme(criteria=(POLITE,))},
        "marks no words": {"scheme": replace(ACTS, pointing=("builder_act",))},
        "has no world": {"scheme": EVERYTHING},
        "without links cannot start from a parser": {"scheme": ACTS, "start": "parser", "parser": "bilstm"},
        "asks for no labels": {"tagger": "any"},
        "any imported labels": {"scheme": replace(ACTS, imported_labels=True)},
        "no relation type “Gossip”": {"scheme": Scheme(focus=Focus(("Gossip",)))},
        "Say in “follows”": {"start": "campaign"},
        "no campaign 99999999999999999999": {"start": "campaign", "follows": 99999999999999999999},
    }
    for message, choices in refused.items():
        plan = {"key": "k", "name": "Acts", "annotators": ["anna"], **msgspec.to_builtins(choices)}
        response = client_for(manager).post(url("api-campaigns", manager.project), plan, "application/json")
        assert (response.status_code, message in response.json()["error"]["message"]) == (400, True), response.text
    assert not Campaign.objects.exists()


def test_the_form_makes_a_labelling_campaign_and_its_page_says_what_it_asks(manager, team):
    imported(*make_cube_games(manager.project, 1))
    client, address = client_for(manager), url("new-campaign", manager.project)
    form = FORM | {"asks": "labels", "ready_made": "builder", "speaker": "builder", "pointing": "on"}
    row = {"id": "+1", "label": "Mention", "kind": "spans", "options": []}
    refusal = client.post(address, form | {"rows": json.dumps([row])}).json()
    assert list(refusal["problems"]) == ["+1 options"]
    row["options"] = [{"id": "+2", "label": "Shape"}, {"id": "+3", "label": "Place"}]
    assert "Name: " in client.post(address, form | {"name": "", "rows": json.dumps([row])}).json()["message"]
    page = client.get(client.post(address, form | {"rows": json.dumps([row])}).json()["next"]).text
    scheme = replace(ACTS, criteria=(builder_acts(), MENTIONS), pointing=("mention",), imported_labels=False)
    assert Campaign.objects.get().scheme == scheme
    assert "It asks for “Builder dialogue act” and “Mention” on each unit of speech by the Follower." in page
    [row] = client.get(url("api-campaigns", manager.project)).json()["results"]
    assert (msgspec.convert(row["scheme"], Scheme), row["start"]) == (scheme, "blank")
