"""Every page, export and set that chooses graphs leaves out the abandoned ones."""

import io
import json
import zipfile

import pytest

from annotator.accounts.access import url
from annotator.discourse.campaigns.assigning import reassign
from annotator.discourse.campaigns.reviewing import approve, send_back, start_review
from annotator.discourse.gold import gold_sets
from parser_worker.mistakes.listing import describe, doubts_of
from parser_worker.models import Doubt
from tests.annotator.discourse.campaigns.scenes import annotate, draw, graphs_of, hand_over, make_campaign, make_team
from tests.factories import client_for, make_games, make_member


class Scene:
    """A draft that was handed on, a review that was approved and then set aside, and one that was taken over."""

    def __init__(self, manager, rounds):
        make_games(manager.project, 1)
        self.manager, self.client = manager, client_for(manager)
        anna, ben = make_team(manager.project, "anna", "ben")
        rita = make_member(manager.project, "reviewer", "rita")
        self.campaign = make_campaign(manager, [anna], rounds=rounds)
        draw(anna, graphs_of(self.campaign, anna)[0], (0, 1, "Alternation"))
        reassign(campaign=self.campaign, source="anna", target="ben")
        [his] = graphs_of(self.campaign, ben)
        annotate(ben, his, (0, 1, "Result"))
        self.abandoned = self.review(rita, "Contrast")
        hand_over(approve, rita, self.abandoned)
        hand_over(send_back, rita, his, "Once more.")
        annotate(ben, his, (0, 1, "Result"))
        self.review(rita, "Sequence")
        self.current = self.review(manager, "Comment")

    def review(self, reviewer, kind):
        stored = start_review(member=reviewer, item=self.campaign.items.get(), take_over=True)
        draw(reviewer, stored, (0, 1, kind))
        return stored

    def get(self, route, *arguments, **query):
        return self.client.get(url(route, self.manager.project, *arguments), query)


def types(content):
    return [link["type"] for dialogue in json.loads(content) for link in dialogue["relations"]]


@pytest.mark.parametrize("in_campaign", [False, True])
def test_exports_tables_and_link_search_hold_the_same_graphs(manager, in_campaign):
    scene = Scene(manager, rounds=1)
    hand_over(approve, manager, scene.current)
    for source, kind in (("review", "Comment"), ("person", "Result")):
        query = {"source": source} | ({"campaign": scene.campaign.pk} if in_campaign else {})
        assert types(scene.get("api-export-graphs", **query).getvalue()) == [kind]
        assert [link["type"] for link in scene.get("api-links", **query).json()["results"]] == [kind]
        assert scene.get("api-graph-tables", **query).json()["graphs"] == 1
    assert [scene.get("api-links", owner=name).json()["count"] for name in ("anna", "rita", "ben")] == [0, 0, 1]
    assert list(gold_sets(manager.project)["approved"].graphs) == [scene.current.pk]


def test_the_reviewed_folder_holds_the_last_round_that_was_approved(manager):
    scene = Scene(manager, rounds=2)

    def folders():
        archive = zipfile.ZipFile(io.BytesIO(scene.get("api-export-graphs", source="review").getvalue()))
        return [types(archive.read(f"{name}/{name}.json")) for name in ("reviewed", "reviewed.2")]

    hand_over(approve, manager, scene.current)
    last = scene.review(manager, "Narration")
    assert folders() == [["Comment"], ["Narration"]]
    hand_over(approve, manager, last)
    assert folders() == [["Narration"], ["Comment"]]


def test_a_review_under_way_is_said_to_be_unfinished(manager):
    scene = Scene(manager, rounds=1)
    for route in ("export-graphs", "graph-tables", "link-search"):
        assert "1 graph here has yet to be submitted or approved" in scene.get(route, source="review").text
        assert "yet to be submitted" not in scene.get(route, source="person").text
    assert "have yet to be approved (1)" in scene.get("api-export-graphs", source="review")["Blocktalk-Left-Out"]


def test_an_abandoned_graph_stays_readable_and_marked_but_has_no_likely_mistakes(manager):
    scene = Scene(manager, rounds=1)
    page = scene.get("game", scene.current.game_id).text
    assert [page.count(f">{mark}<") for mark in ("handed on", "set aside", "unfinished")] == [1, 2, 1]
    assert types(scene.get("api-export-graph", scene.abandoned.pk).getvalue()) == ["Contrast"]
    rival = {"preferred_source": "u0", "preferred_target": "u1", "preferred_type": "Result", "confidence": 0.9}
    for stored, kind in ((scene.abandoned, "Contrast"), (scene.current, "Comment")):
        Doubt.objects.create(graph=stored, source="u0", target="u1", type=kind, **rival)
    listed = describe(manager.project, [each.pk for each in doubts_of(manager)])
    assert [each.type for each in listed] == ["Comment"]
