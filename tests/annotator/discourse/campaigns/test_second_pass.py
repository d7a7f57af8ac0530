import pytest
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.corpus.models import Demo
from annotator.discourse.campaigns import setup
from annotator.discourse.campaigns.plans import CampaignPlan
from annotator.discourse.campaigns.reviewing import approve, send_back, start_review, submit
from annotator.discourse.editing import Edit, save_edit
from annotator.discourse.models import Campaign
from annotator.errors import UserError
from annotator.rubrics.scheme import Focus, Scheme, architect_acts
from annotator.sdrt.graph import Graph, Group, Link
from annotator.sdrt.patches import Patch
from tests.annotator.discourse.campaigns.labelling import ACTS, label_all
from tests.annotator.discourse.campaigns.scenes import graphs_of, hand_over, links, make_campaign, make_team, save
from tests.annotator.discourse.campaigns.test_labelling import FORM, imported
from tests.factories import client_for, make_chat_games, move_to_demo, run_jobs

RESULT, NARRATION = (0, 1, "Result"), (1, 3, "Narration")
NARRATION_ONLY = Scheme(focus=Focus(("Narration",)))


class First:
    """A campaign of links and Builder acts, with one of its two dialogues approved."""

    def __init__(self, manager):
        for game in make_chat_games(manager.project, 2):
            imported(game)
        self.manager, self.team = manager, make_team(manager.project, "anna", "ben")
        self.campaign = make_campaign(manager, self.team[:1], scheme=replace(ACTS, links=True))
        stored, self.unfinished = graphs_of(self.campaign)
        label_all(self.team[0], stored, "Greeting")
        save(self.team[0], stored, replace(stored.graph, links=links(RESULT, NARRATION)))
        hand_over(submit, self.team[0], stored)
        self.review = start_review(member=manager, item=stored.assignment.item)
        settled = replace(self.review.graph.links[0], drawn_by=("anna",))
        save(manager, self.review, replace(self.review.graph, links=(settled, *self.review.graph.links[1:])))
        hand_over(approve, manager, self.review)
        self.approved = replace(self.review.graph, links=links(RESULT, NARRATION))

    def follow(self, scheme, **choices):
        return make_campaign(
            self.manager, self.team, scheme=scheme, start="campaign", follows=self.campaign.pk, **choices
        )


@pytest.fixture
def first(manager):
    return First(manager)


def content(graph):
    return graph.units, {each.key for each in graph.links}, set(graph.labels)


def test_only_the_focus_can_change_and_the_result_is_whole(first):
    second = first.follow(NARRATION_ONLY)
    (anna, ben), ([hers], [his]) = first.team, (graphs_of(second, each) for each in first.team)
    graph = hers.graph
    assert (content(graph), hers.based_on) == (content(first.approved), first.review)
    assert not any(link.drawn_by for link in graph.links)
    shorter = replace(graph.units[0], text="Bonjour,", spans=())
    locked = [
        ("type “Result” are locked", {"links": links(NARRATION)}),
        ("type “Result” are locked", {"links": links((0, 1, "Narration"), NARRATION)}),
        ("type “Comment” are locked", {"links": links(RESULT, (1, 3, "Comment"))}),
        ("labels of “Builder dialogue act” are locked", {"labels": graph.labels[1:]}),
        ("units and groups are locked", {"units": (shorter, *graph.units[1:])}),
        ("units and groups are locked", {"groups": (Group("g", ("u2", "u3")),)}),
    ]
    for message, change in locked:
        with pytest.raises(UserError, match=message):
            save(anna, hers, replace(graph, **change))
    update = Edit("p", 0, Patch(add=Graph(links=(Link("u2", "u3", "Comment", "suggested"),))), "Parsed", by_parser=True)
    with pytest.raises(UserError, match="no parser updates it"):
        save_edit(member=anna, pk=hers.pk, edit=update)

    save(anna, hers, replace(graph, links=links(RESULT, (1, 5, "Narration"))))
    hand_over(submit, anna, hers)
    hand_over(submit, ben, his)
    review = start_review(member=first.manager, item=second.items.get())
    assert {link.key[1:]: link.drawn_by for link in review.graph.links} == {
        ("u1", "Result"): (),
        ("u5", "Narration"): ("anna",),
        ("u3", "Narration"): ("ben",),
    }
    with pytest.raises(UserError, match="are locked"):
        save(first.manager, review, replace(review.graph, links=()))
    save(first.manager, review, replace(review.graph, links=hers.graph.links))
    assert content(hand_over(approve, first.manager, review).snapshot) == content(hers.graph)


def test_a_blank_start_keeps_what_is_locked(first):
    stored = graphs_of(first.follow(NARRATION_ONLY, blank_share=1))[0]
    assert (content(stored.graph), stored.based_on) == (content(replace(first.approved, links=links(RESULT))), None)


def test_a_pass_can_ask_new_questions_of_other_speakers(first):
    theirs = Scheme(links=False, criteria=(architect_acts(),), speaker="architect")
    second = first.follow(theirs)
    assert (second.scheme.asked, second.scheme.asks_links) == ((architect_acts(),), False)
    assert content(graphs_of(second)[0].graph) == content(first.approved)
    with pytest.raises(UserError, match="“Builder dialogue act” was asked of other units"):
        first.follow(replace(theirs, links=True))
    again = first.follow(Scheme(focus=Focus(criteria=("builder_act",)))).scheme
    assert (again.speaker, again.asked) == ("builder", ACTS.criteria)


def test_dialogues_that_are_not_approved_are_left_out(first):
    client, project = client_for(first.manager), first.manager.project
    assert "Pilot (1 of 2 approved)" in client.get(url("new-campaign", project)).text
    form = FORM | {"follows": first.campaign.pk, "focus_types": ["Narration"], "asks": "links", "ready_made": "builder"}
    page = client.post(url("new-campaign", project), form, follow=True).text
    assert "It asks for links of the type “Narration”. All else in each graph is visible and locked." in page
    assert "It leaves out 1 dialogue of “Pilot”" in page
    with pytest.raises(UserError, match="has no approved graph in “Pilot”"):
        first.follow(Scheme(), dialogues=[first.unfinished.game.name])
    with pytest.raises(UserError, match="“Acts” has no approved graph yet"):
        make_campaign(first.manager, first.team, start="campaign", follows=Campaign.objects.get(name="Acts").pk)


def test_a_graph_that_is_returned_while_the_job_waits_is_taken_as_it_was_approved(first, monkeypatch):
    monkeypatch.setattr(setup, "_OPENED_AT_ONCE", 0)
    plan = CampaignPlan("k", "Second", ["ben"], start="campaign", follows=first.campaign.pk)
    second = setup.create_campaign(member=first.manager, plan=plan)
    hand_over(send_back, first.manager, first.review, "Once more.")
    save(first.manager, first.review, replace(first.review.graph, links=()))
    run_jobs()
    assert content(graphs_of(second)[0].graph) == content(first.approved)


def test_a_pass_over_labels_alone_in_the_demo_goes_with_the_demo(manager):
    imported(*make_chat_games(manager.project, 1))
    move_to_demo(manager.project.games.get())
    [anna] = team = make_team(manager.project, "anna")
    earlier = make_campaign(manager, team, scheme=ACTS, split="demo", number=1, rounds=0)
    [stored] = graphs_of(earlier)
    label_all(anna, stored, "Others")
    hand_over(submit, anna, stored)
    form = FORM | {"follows": earlier.pk, "asks": "labels", "ready_made": "", "split": "demo"}
    client_for(manager).post(url("new-campaign", manager.project), form)
    second = Campaign.objects.get(follows=earlier)
    assert (second.scheme, graphs_of(second)[0].graph) == (ACTS, stored.graph)
    Demo.objects.all().delete()
    assert not Campaign.objects.exists()
