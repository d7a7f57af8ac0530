import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from annotator.errors import UserError
from annotator.formats.dialogue_json import read_dialogues, write_dialogues
from annotator.sdrt.checks import check_graph
from annotator.sdrt.graph import Dialogue, Graph, Link
from annotator.sdrt.matching import boundaries, extents, same_content
from annotator.sdrt.merge import merge
from annotator.sdrt.moves import spell_moves
from tests.annotator.sdrt.merge_cases import EVENTS, SPEECH, WORDS, build, graphs
from tests.corpora import msdc


def shown(graph):
    """Each link by its ends' text, with who drew it if it is disputed."""
    text = {unit.id: unit.text for unit in graph.units} | {group.id: "group" for group in graph.groups}
    return {
        (text[link.source], text[link.target], link.type, *(link.drawn_by if link.origin == "disputed" else ()))
        for link in graph.links
    }


@given(graphs(), st.integers(1, 3))
def test_merging_a_graph_with_itself_changes_nothing(graph, copies):
    assert merge(dict.fromkeys("abc"[:copies], graph), EVENTS) == graph


def test_merging_a_real_graph_with_itself_changes_nothing():
    dialogues = msdc("DEV_32")
    assert [merge({"a": each.graph, "b": each.graph}) for each in dialogues] == [each.graph for each in dialogues]


@given(st.lists(graphs(), min_size=2, max_size=3))
def test_any_merge_is_a_valid_graph_that_loses_nothing(theirs):
    named = dict(zip("abc", theirs, strict=False))
    merged = merge(named, EVENTS)
    check_graph(merged, EVENTS)
    assert same_content(merged, theirs[0])
    speech = [unit for unit in merged.units if not unit.is_action]
    assert [EVENTS[at.event].text[at.start : at.end] for u in speech for at in u.spans] == [u.text for u in speech]
    cuts = [boundaries(extents(graph).values()) for graph in theirs]
    assert boundaries(extents(merged).values()) == set.union(*cuts)
    assert sum(bool(unit.cut_by) for unit in merged.units) == len(set.union(*cuts) - set.intersection(*cuts))
    for name, graph in named.items():
        credited = [link.type for link in merged.links if link.origin != "disputed" or name in link.drawn_by]
        assert sorted(credited) == sorted(link.type for link in graph.links)


def test_only_what_everyone_drew_is_agreed():
    common, moves = ("u0", "u1", "Result"), spell_moves(EVENTS[1:4])
    merged = merge(
        {
            "anna": build(links=[common, ("u1", "u2", "Comment")]),
            "ben": build(links=[common, ("u1", "u2", "Comment")]),
            "chloe": build(links=[common, ("u2", "u1", "Comment")]),
        }
    )
    assert shown(merged) == {
        (SPEECH, moves, "Result"),
        (moves, "good", "Comment", "anna", "ben"),
        ("good", moves, "Comment", "chloe"),
    }


def test_a_link_on_a_whole_unit_agrees_with_the_same_link_on_a_part():
    whole = build(links=[("u0", "u1", "Result"), ("u0", "u2", "Narration")])
    split = build([WORDS[2]], links=[("u0", "u2", "Result"), ("u0", "u1", "Continuation")])
    merged = merge({"anna": whole, "ben": split}, EVENTS)
    assert [unit.cut_by for unit in merged.units] == [(), ("ben",), (), ()]
    assert shown(merged) == {
        ("one red 🧱", spell_moves(EVENTS[1:4]), "Result"),
        ("one red 🧱", "then two cafés", "Continuation", "ben"),
        ("then two cafés", "good", "Narration", "anna"),
    }


def test_moves_that_one_person_joined_across_chat_go_back_to_their_places():
    speech, first, second, last = build(move_cuts=[2]).units
    apart = Graph((speech, first, replace(last, position=2), replace(second, position=3)))
    together = Graph((speech, build().units[1], replace(last, position=2)))
    merged = merge({"anna": together, "ben": apart})
    assert [unit.text for unit in merged.units] == [unit.text for unit in apart.units]


def test_a_link_that_someone_looked_at_outranks_the_bare_suggestion():
    graph = build(links=[("u0", "u1", "Result")])
    untouched = replace(graph, links=(replace(graph.links[0], origin="suggested"),))
    assert merge({"anna": untouched, "ben": graph}) == graph


def test_graphs_of_different_text_are_refused():
    with pytest.raises(UserError, match="anna and ben do not hold the same text"):
        merge({"anna": build(), "ben": Graph(build().units[1:])})


def test_a_dispute_tells_an_unreviewed_suggestion_and_no_export_credits_the_parser_with_a_change():
    def graph(kind, origin):
        return replace(build(), links=(Link("u0", "u1", kind, origin, "bilstm", 0.75),))

    theirs = {"a": graph("Result", "suggested"), "b": graph("Comment", "changed"), "c": graph("Contrast", "accepted")}
    assert [(link.drawn_by, link.unreviewed, link.confidence) for link in merge(theirs, EVENTS).links] == [
        (("a",), True, 0.75),
        (("b",), False, None),
        (("c",), False, 0.75),
    ]
    written = read_dialogues(write_dialogues(Dialogue(*each) for each in theirs.items()), "out.json")
    assert [each.graph.links[0].confidence for each in written] == [0.75, None, 0.75]
