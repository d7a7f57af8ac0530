"""Suggesting again after an annotator's decisions, through the API that the editor uses."""

from secrets import token_hex

import msgspec
import pytest
from django.core.files.base import ContentFile
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.discourse.campaigns.reviewing import submit
from annotator.discourse.editing import copy_graph
from annotator.discourse.history import graph_at, rejected_pairs
from annotator.discourse.models import RelationSet, StoredGraph
from annotator.discourse.parsing import parse_games
from annotator.sdrt.cycles import find_cycle
from annotator.sdrt.graph import Graph, Group, Link
from annotator.sdrt.patches import Patch
from annotator.sdrt.relations import default_relations
from evaluation.reports.discourse.records import load_campaign
from parser_worker.applying.suggestions import SuggestionUpdate
from parser_worker.models import TrainedWeights
from parser_worker.registry import REGISTRY
from tests.annotator.discourse.campaigns.scenes import graphs_of, hand_over, make_campaign, make_team
from tests.factories import client_for, make_games, make_member


class Editor:
    """Does what the page does."""

    def __init__(self, member, stored):
        self.member, self.stored, self.client = member, stored, client_for(member)

    @property
    def links(self):
        return self.stored.graph.links

    def address(self, route):
        return url(route, self.member.project, self.stored.pk)

    def save(self, patch, **others):
        body = {"key": token_hex(8), "base": self.stored.revision, "patch": patch, "summary": "Edit", "seconds": 2}
        body = msgspec.json.encode(body | others)
        response = self.client.post(self.address("api-graph-revisions"), body, "application/json")
        self.stored.refresh_from_db()
        return response

    def ask(self):
        response = self.client.get(self.address("api-graph-suggestions"))
        return msgspec.json.decode(response.content, type=SuggestionUpdate)

    def edit(self, *, add=(), remove=()):
        assert self.save(Patch(Graph(links=remove), Graph(links=add))).status_code == 200
        update = self.ask()
        assert (update.revision, update.off) == (self.stored.revision, None)
        assert self.save(update.patch, by_parser=True).status_code == 200
        return update


@pytest.fixture
def game(project):
    return make_games(project, 1)[0]


@pytest.fixture
def parsed(project, game):
    return parse_games(project=project, games=[game.pk], model="bilstm")[0]


@pytest.fixture
def editor(manager, parsed):
    return Editor(manager, copy_graph(member=manager, original=parsed))


def pairs(links):
    return {link.key[:2] for link in links}


def test_with_nothing_decided_nothing_changes(editor):
    assert editor.ask().patch == Patch()


def test_rejected_links_never_come_back_and_decided_ones_are_never_touched(editor):
    first = editor.links
    decided = (replace(first[0], origin="accepted"), replace(first[1], origin="changed", type="Sequence"))
    editor.edit(remove=first[:2], add=decided)
    rejected = []
    for _ in range(12):
        rejected.append(next(link for link in reversed(editor.links) if link.origin == "suggested"))
        update = editor.edit(remove=rejected[-1:])
        assert not pairs(rejected) & pairs([*editor.links, *update.alternatives])
        assert {link for link in editor.links if link.key[:2] in pairs(decided)} == set(decided)
    assert pairs(rejected) - pairs(first), "the parser suggested something in place of a rejected link"


def test_undoing_takes_back_a_rejection_and_rejects_nothing(editor):
    link, drawn = editor.links[3], Link("u0", "u9", "Comment", "drawn")
    patches = [Patch(remove=Graph(links=(link,))), Patch(add=Graph(links=(drawn,)))]
    for patch in patches:
        editor.save(patch)
    assert rejected_pairs(editor.stored) == pairs([link])
    for patch in reversed(patches):
        editor.save(patch.inverse())
    assert rejected_pairs(editor.stored) == set()
    editor.save(patches[1], summary="Added Comment 0 → 9")
    editor.save(patches[1].inverse(), summary="Deleted Comment 0 → 9")
    assert rejected_pairs(editor.stored) == pairs([drawn])


def test_a_rejected_link_stays_away_from_both_parts_of_a_split_unit(editor):
    units = {unit.id: unit for unit in editor.stored.graph.units}
    link = next(each for each in editor.links if each.type == "Result" and not units[each.source].is_action)
    editor.edit(remove=[each for each in editor.links if each.key[:2] == link.key[:2]])
    whole = units[link.source]
    head = replace(whole, text=whole.text[:5], spans=())
    tail = replace(whole, id="tail", position=whole.position + 0.5, text=whole.text[5:], spans=())
    assert editor.save(Patch(Graph((whole,)), Graph((head, tail)))).status_code == 200
    update = editor.ask()
    assert not {link.key[:2], ("tail", link.target)} & pairs([*update.patch.add.links, *update.alternatives])


def test_no_suggestion_closes_a_cycle_through_a_link_or_a_group(editor):
    groups = (Group("g", ("u5", "u6")),)
    backwards = (Link("g", "u1", "Comment", "drawn"), Link("u13", "u9", "Comment", "drawn"))
    assert all(find_cycle([*editor.links, link], groups) for link in backwards)
    editor.save(Patch(remove=Graph(links=editor.links), add=Graph(links=backwards, groups=groups)))
    editor.edit()
    assert len(editor.links) > 10
    assert not find_cycle(editor.links, editor.stored.graph.groups)


def test_only_the_projects_types_are_suggested(project, editor):
    kept = [relation for relation in default_relations() if relation.name != "Result"]
    RelationSet.objects.update_or_create(project=project, defaults={"data": msgspec.to_builtins(kept)})
    update = editor.edit(remove=editor.links[:1])
    assert "Result" in {link.type for link in update.patch.remove.links}
    assert "Result" not in {link.type for link in (*editor.links, *update.alternatives)}


def test_the_weights_that_made_the_graph_answer_whichever_are_in_use(project, manager, game):
    weights = REGISTRY["bilstm"].shipped.read_bytes().replace(b'"Result"', b'"Rezult"')
    kept = [replace(r, name="Rezult") if r.name == "Result" else r for r in default_relations()]
    RelationSet.objects.update_or_create(project=project, defaults={"data": msgspec.to_builtins(kept)})
    file = ContentFile(weights, "bilstm.onnx")
    TrainedWeights.objects.create(project=project, model="bilstm", card={}, file=file, in_use=True)
    [parsed] = parse_games(project=project, games=[game.pk], model="bilstm")
    TrainedWeights.objects.update(in_use=False)
    assert "Rezult" in {
        link.type for link in Editor(manager, copy_graph(member=manager, original=parsed)).ask().alternatives
    }


def test_an_uploaded_parser_and_a_read_only_graph_get_no_update(manager, parsed, editor):
    assert "not yours" in Editor(manager, parsed).ask().off
    StoredGraph.objects.filter(pk=parsed.pk).update(label="theirs")
    assert editor.ask() == SuggestionUpdate(0, off="theirs cannot suggest again.")


def test_an_update_may_change_suggestions_alone_and_is_saved_once(editor):
    link, start = editor.links[0], editor.stored.graph
    accepting = Patch(Graph(links=(link,)), Graph(links=(replace(link, origin="accepted"),)))
    assert "nothing but suggested links" in editor.save(accepting, by_parser=True).json()["error"]["message"]
    for _ in range(2):
        assert editor.save(Patch(accepting.remove), by_parser=True, key="k", base=0).status_code == 200
    assert list(editor.stored.revisions.values_list("author", "seconds")) == [(None, 0)]
    assert rejected_pairs(editor.stored) == set()
    assert set(graph_at(editor.stored, 0).links) == set(start.links)


def test_in_a_campaign_updates_are_no_edits_and_blank_starts_and_other_people_get_none(project, manager, game):
    team = make_team(project, "ana", "bo")
    campaign = make_campaign(manager, team, start="parser", parser="bilstm", blank_share=0.5)
    editors = [Editor(member, graphs_of(campaign, member)[0]) for member in team]
    blank, filled = sorted(editors, key=lambda editor: len(editor.links))
    assert blank.ask() == SuggestionUpdate(0, off="This graph did not start from a parser's suggestions.")
    assert blank.save(Patch(add=Graph(links=filled.links[:1])), by_parser=True).status_code == 400
    assert blank.client.get(blank.address("graph")).context["data"]["suggestionsUrl"] is None
    assert blank.client.get(filled.address("api-graph-suggestions")).status_code == 404
    assert "not yours" in Editor(make_member(project, "reviewer"), filled.stored).ask().off

    filled.edit(remove=filled.links[2:3])
    hand_over(submit, filled.member, filled.stored)
    [submission] = load_campaign(campaign).record.submissions
    assert (filled.stored.revision, submission.edits, submission.seconds) == (2, 1, 2)
    assert "submitted" in filled.ask().off
