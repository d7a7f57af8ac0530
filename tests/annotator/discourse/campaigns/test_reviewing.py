import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.test.utils import CaptureQueriesContext
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.assignments.pools import set_state
from annotator.corpus.models import Demo
from annotator.discourse.campaigns.progress import statuses
from annotator.discourse.campaigns.reviewing import approve, send_back, start_review, submit
from annotator.discourse.comments import NewComment, add_comment
from annotator.discourse.models import Campaign, Handover, StoredGraph
from annotator.discourse.permissions import visible_graphs
from annotator.discourse.standing import final_graphs
from annotator.errors import ConflictError, UserError
from annotator.sdrt.graph import Graph, Group, Link
from tests.annotator.discourse.campaigns.scenes import (
    annotate,
    draw,
    graphs_of,
    hand_over,
    links,
    make_campaign,
    make_team,
    save,
)
from tests.factories import client_for, make_games, make_member, make_project, run_jobs

AGREED, ANNA, BEN = (0, 1, "Result"), (1, 2, "Comment"), (1, 2, "Contrast")


class Scene:
    """One dialogue, two annotators and two reviewers."""

    def __init__(self, manager, **choices):
        make_games(manager.project, 1)
        self.manager, self.project = manager, manager.project
        self.anna, self.ben = team = make_team(self.project, "anna", "ben")
        self.rita, self.rob = (make_member(self.project, "reviewer", name) for name in ("rita", "rob"))
        self.campaign = make_campaign(manager, team, **choices)
        self.item = self.campaign.items.get()
        [self.hers], [self.his] = (graphs_of(self.campaign, member) for member in team)

    def submitted(self):
        annotate(self.anna, self.hers, AGREED, ANNA)
        annotate(self.ben, self.his, AGREED, BEN)
        return self

    def review(self, reviewer=None, **options):
        return start_review(member=reviewer or self.rita, item=self.item, **options)

    @property
    def stage(self):
        [status] = statuses(self.campaign.entries)
        return status.stage, status.round

    def post(self, member, route, *arguments, **body):
        return client_for(member).post(url(route, self.project, *arguments), body, content_type="application/json")


def types(stored):
    stored.refresh_from_db()
    return {link.type: link.origin for link in stored.graph.links}


def test_two_rounds_from_submission_to_the_final_graph(manager):
    scene = Scene(manager, rounds=2)
    annotate(scene.anna, scene.hers, AGREED, ANNA)
    with pytest.raises(ConflictError, match="Not every annotator"):
        scene.review()
    with pytest.raises(PermissionDenied, match="has been submitted"):
        draw(scene.anna, scene.hers, AGREED)
    annotate(scene.ben, scene.his, AGREED, BEN)
    assert scene.stage == ("waiting", 1)

    first = scene.review()
    assert scene.review() == first
    assert types(first) == {"Result": "drawn", "Comment": "disputed", "Contrast": "disputed"}
    with pytest.raises(UserError, match="Settle every dispute"):
        hand_over(approve, scene.rita, first)
    draw(scene.rita, first, AGREED, ANNA)
    with pytest.raises(PermissionDenied):
        hand_over(approve, scene.rob, first)
    hand_over(approve, scene.rita, first)
    assert (scene.stage, list(final_graphs(scene.campaign))) == (("waiting", 2), [])

    second = scene.review(scene.rob)
    assert second.graph == first.graph
    draw(scene.rob, second, AGREED, ANNA, (2, 3, "Narration"))
    hand_over(send_back, scene.rob, first, "Is that a Comment?")
    assert scene.stage == ("reviewing", 1)
    draw(scene.rita, first, AGREED, BEN)
    hand_over(approve, scene.rita, first)
    last = scene.review(scene.rob)
    assert types(last).keys() == {"Result", "Contrast", "Narration"}
    hand_over(approve, scene.rob, last)
    assert (scene.stage[0], list(final_graphs(scene.campaign))) == ("finished", [last])
    with pytest.raises(ConflictError, match="no more review"):
        scene.review()
    assert (types(scene.hers).keys(), types(scene.his).keys()) == ({"Result", "Comment"}, {"Result", "Contrast"})


def test_a_return_reopens_the_graph_and_the_review_keeps_its_decisions_and_comments(manager):
    scene = Scene(manager).submitted()
    add_comment(member=scene.anna, stored=scene.hers, comment=NewComment("1", "u2", "Unsure here."))
    old = scene.review()
    draw(scene.rita, old, AGREED, ANNA)
    add_comment(member=scene.rita, stored=old, comment=NewComment("1", "u1", "Anna is right."))
    with pytest.raises(UserError, match="with a comment"):
        hand_over(send_back, scene.rita, scene.his, "  ")
    hand_over(send_back, scene.rita, scene.his, "Link <b>the end</b> too.")
    with pytest.raises(ConflictError, match="set aside"):
        hand_over(approve, scene.rita, old)
    for route, pk in (("campaign-work", scene.campaign.pk), ("graph", scene.his.pk)):
        assert "Link &lt;b&gt;the end" in client_for(scene.ben).get(url(route, scene.project, pk)).text
    assert "the end" not in client_for(scene.anna).get(url("graph", scene.project, scene.hers.pk)).text

    annotate(scene.ben, scene.his, AGREED, BEN, (2, 3, "Narration"))
    new = scene.review()
    assert types(new) == {"Result": "drawn", "Comment": "drawn", "Narration": "disputed"}
    assert sorted((str(c.author), c.target) for c in new.comments.all()) == [("anna", "u2"), ("rita", "u1")]


def _merged_and_grouped(graph):
    """Units 0 and 1 as one, a group of 2 and 3, and a link between the two."""
    first, second, *rest = graph.units
    whole = replace(first, text=f"{first.text} {second.text}", spans=first.spans + second.spans)
    return Graph((whole, *rest), (Link("u0", "mine", "Elaboration", "drawn"),), (Group("mine", ("u2", "u3")),))


def test_a_return_keeps_the_reviewers_own_merges_and_groups_through_a_takeover_and_a_second_return(manager):
    scene = Scene(manager).submitted()
    review = scene.review()
    save(scene.rita, review, made := _merged_and_grouped(review.graph))
    scene.review(scene.rob, take_over=True)
    for _ in range(2):
        hand_over(send_back, scene.rob, scene.his, "Link the end too.")
        annotate(scene.ben, scene.his, AGREED, BEN, (4, 5, "Narration"))
        graph = scene.review(scene.rob).graph
        assert (graph.units, graph.groups) == (made.units, made.groups)
        assert set(graph.links) == {*made.links, Link("u4", "u5", "Narration", "disputed", drawn_by=("ben",))}


def test_a_later_round_settles_again_what_the_round_before_has_since_changed(manager):
    scene = Scene(manager, rounds=2).submitted()
    draw(scene.rita, first := scene.review(), AGREED, ANNA)
    hand_over(approve, scene.rita, first)
    second = scene.review(scene.rob)
    save(scene.rob, second, replace(second.graph, links=(replace(links(ANNA)[0], origin="accepted"),)))
    hand_over(send_back, scene.rob, first, "Look again.")
    draw(scene.rita, first, AGREED)
    hand_over(approve, scene.rita, first)
    last = scene.review(scene.rob)
    assert [(link.type, link.drawn_by) for link in last.graph.links] == [("Comment", ("earlier review",))]
    assert '["round 1", "earlier review"]' in client_for(scene.rob).get(url("graph", scene.project, last.pk)).text


def test_a_review_is_taken_over_only_on_purpose(manager):
    scene = Scene(manager).submitted()
    hers = scene.review()
    draw(scene.rita, hers, BEN)
    with pytest.raises(ConflictError, match="rita has begun"):
        scene.review(scene.rob)
    assert types(scene.review(scene.rob, take_over=True)) == {"Contrast": "drawn"}
    with pytest.raises(PermissionDenied, match="set aside"):
        draw(scene.rita, hers, ANNA)


def test_without_review_the_submitted_graphs_are_final(manager):
    scene = Scene(manager, rounds=0).submitted()
    assert (scene.stage[0], set(final_graphs(scene.campaign))) == ("finished", {scene.hers, scene.his})


def test_a_retry_makes_no_second_row_and_a_stale_tab_gets_409(manager):
    scene = Scene(manager)
    draw(scene.anna, scene.hers, AGREED)
    sent = [("a", 0), ("a", 1), ("a", 1), ("b", 1)]
    replies = [scene.post(scene.anna, "api-submit-graph", scene.hers.pk, key=key, revision=n) for key, n in sent]
    assert [reply.status_code for reply in replies] == [409, 200, 200, 409]
    assert Handover.objects.get().snapshot == scene.hers.graph


@pytest.mark.parametrize("form", [{}, {"key": "k", "revision": "x"}, {"key": "k", "revision": 0, "comment": "\0"}])
def test_a_broken_form_submits_nothing(manager, form):
    scene = Scene(manager)
    page = client_for(scene.anna).post(url("submit-graph", scene.project, scene.hers.pk), form, follow=True)
    assert "Nothing was done" in page.text
    assert not Handover.objects.exists()


def test_a_graph_that_lost_text_cannot_be_submitted(manager):
    scene = Scene(manager)
    save(scene.anna, scene.hers, replace(scene.hers.graph, units=scene.hers.graph.units[1:]))
    with pytest.raises(UserError, match="lost, gained or reordered"):
        hand_over(submit, scene.anna, scene.hers)


def test_a_paused_campaign_stands_still(manager):
    scene = Scene(manager).submitted()
    review = scene.review()
    set_state(pool=scene.campaign, state=Campaign.State.PAUSED)
    for action, stored in ((approve, review), (send_back, scene.his)):
        with pytest.raises(ConflictError, match="paused"):
            hand_over(action, scene.rita, stored, "Why?")


def test_nothing_is_returned_to_someone_who_has_left(manager):
    scene = Scene(manager).submitted()
    scene.ben.delete()
    form = {"key": "k", "seen": 1, "comment": "Again, please."}
    page = client_for(scene.rita).post(url("return-graph", scene.project, scene.his.pk), form, follow=True).text
    assert "ben can no longer" in page
    assert "You had written: Again, please." in page
    assert scene.stage == ("waiting", 1)


def test_annotators_see_nothing_of_each_other(manager):
    scene = Scene(manager, start="parser", parser="bilstm").submitted()
    review, anna = scene.review(), client_for(scene.anna)
    for pk in (scene.his.pk, review.pk, scene.hers.based_on_id):
        for route in ("graph", "api-handovers"):
            assert anna.get(url(route, scene.project, pk)).status_code == 404
        assert scene.post(scene.anna, "api-submit-graph", pk, key="k", revision=0).status_code == 404
    for route in ("api-return-graph", "api-approve-graph"):
        assert scene.post(scene.anna, route, scene.hers.pk, key="k", revision=1, comment="x").status_code == 403
    assert scene.post(scene.anna, "api-start-review", scene.campaign.pk, scene.item.pk).status_code == 403
    assert anna.get(url("api-campaign", scene.project, scene.campaign.pk)).status_code == 403
    mine = anna.get(url("api-campaign-work", scene.project, scene.campaign.pk)).json()["results"]
    assert [(work["graph"], work["state"]) for work in mine] == [(scene.hers.pk, "submitted")]

    outsider = make_member(make_project(), "manager")
    scene.project = outsider.project
    assert scene.post(outsider, "api-return-graph", scene.his.pk, key="k", revision=1, comment="x").status_code == 404
    assert scene.post(outsider, "api-start-review", scene.campaign.pk, scene.item.pk).status_code == 404


def test_a_manager_who_annotates_sees_the_others_only_after_submitting(manager):
    make_games(manager.project, 1)
    [anna] = make_team(manager.project, "anna")
    campaign = make_campaign(manager, [anna, manager])
    [hers], [own] = graphs_of(campaign, anna), graphs_of(campaign, manager)
    annotate(anna, hers, AGREED)
    assert list(visible_graphs(manager)) == [own]
    annotate(manager, own, AGREED)
    assert set(visible_graphs(manager)) == {hers, own}


def test_unsubmitted_dialogues_are_handed_on_and_start_afresh(manager):
    make_games(manager.project, 2)
    anna, ben = make_team(manager.project, "anna", "ben")
    campaign = make_campaign(manager, [anna], start="parser", parser="bilstm")
    done, begun = graphs_of(campaign)
    annotate(anna, done, AGREED)
    draw(anna, begun, ANNA)
    client_for(manager).post(
        url("reassign-dialogues", manager.project, campaign.pk), {"source": "anna", "target": "ben"}
    )
    [his] = graphs_of(campaign, ben)
    assert (his.game, set(his.graph.links)) == (begun.game, set(begun.based_on.graph.links))
    assert [[work.person for work in status.annotations] for status in statuses(campaign.entries)] == [
        ["anna"],
        ["ben"],
    ]
    with pytest.raises(PermissionDenied, match="handed to someone else"):
        draw(anna, begun, BEN)


def test_the_api_runs_a_whole_campaign(manager):
    scene = Scene(manager)
    plan = {"key": "k", "name": "By script", "annotators": ["anna"]}
    assert scene.post(scene.rita, "api-campaigns", **plan).status_code == 403
    assert scene.post(manager, "api-campaigns", **plan, overlap=0).status_code == 400
    pk, client = scene.post(manager, "api-campaigns", **plan).json()["id"], client_for(scene.rita)
    run_jobs()
    [dialogue] = client.get(url("api-campaign", scene.project, pk)).json()["dialogues"]
    scene.post(scene.anna, "api-submit-graph", dialogue["annotations"][0]["graph"], key="a", revision=0)
    review = scene.post(scene.rita, "api-start-review", pk, dialogue["id"], take_over=False).json()["graph"]
    scene.post(scene.rita, "api-approve-graph", review, key="b", revision=0, comment="Fine.")
    [handover] = client.get(url("api-handovers", scene.project, review)).json()["results"]
    assert (handover["kind"], handover["author"], handover["comment"]) == ("approved", "rita", "Fine.")
    assert client.get(url("api-campaigns", scene.project)).json()["count"] == 2


def test_removing_the_demo_removes_its_reviews(manager):
    scene = Scene(manager, rounds=2).submitted()
    draw(scene.rita, review := scene.review(), AGREED)
    hand_over(approve, scene.rita, review)
    scene.review(scene.rob)
    demo = Demo.objects.create(project=scene.project)
    scene.project.games.update(demo=demo)
    scene.project.pools.update(demo=demo)
    client_for(manager).post(url("remove-demo", scene.project))
    assert (Campaign.objects.count(), StoredGraph.objects.count(), Handover.objects.count()) == (0, 0, 0)


def test_pages_make_no_query_for_each_dialogue(manager):
    make_games(manager.project, 5)
    team, counts = [*make_team(manager.project, "anna"), manager], []
    for number in (2, 5):
        campaign, client = (
            make_campaign(manager, team, number=number, start="parser", parser="bilstm"),
            client_for(manager),
        )
        for member in team:
            for stored in graphs_of(campaign, member):
                hand_over(submit, member, stored)
        with CaptureQueriesContext(connection) as queries:
            for route in ("campaign", "campaign-work", "campaign-report"):
                assert client.get(url(route, manager.project, campaign.pk)).status_code == 200
            assert "waiting" in client.get(url("campaigns", manager.project)).text
        counts.append(len(queries))
    assert counts[0] == counts[1]
