"""Labels in merges, in carried reviews and in digests."""

import hashlib
from functools import partial

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from annotator.discourse.graphs import digest_of
from annotator.rubrics.label_faults import clashing_labels, label_faults
from annotator.rubrics.rubric import Condition, Criterion, Option
from annotator.rubrics.scheme import Scheme
from annotator.sdrt.anchoring import anchor
from annotator.sdrt.carrying import carry_over
from annotator.sdrt.checks import check_graph
from annotator.sdrt.deciding import EARLIER_REVIEW
from annotator.sdrt.graph import Label
from annotator.sdrt.merge import has_disputes, merge
from annotator.world.game import Message
from tests.annotator.sdrt.merge_cases import EVENTS, WORDS, build

OPTIONS = tuple(map(Option, "XYZ"))
SCHEME = Scheme(
    criteria=(
        Criterion("act", "Act", "single", options=OPTIONS),
        Criterion("why", "Why", "multiple", options=OPTIONS, when=Condition("act", "X")),
        Criterion("thing", "Thing", "spans", options=OPTIONS),
    )
)
BLOCK = ((0, 1, 0),)


def act(unit, value, origin="drawn"):
    return Label(unit, "act", value, origin)


def thing(unit, start, end, blocks=()):
    return Label(unit, "thing", "X", "drawn", (start, end), blocks)


def labelled(*labels, cuts=()):
    return replace(build(cuts), labels=labels)


def merged(anna, ben):
    return merge({"anna": anna, "ben": ben}, EVENTS)


def shown(graph):
    """Each label's words, its value, and its sides or else its origin."""
    texts = {unit.id: unit.text for unit in graph.units}
    return {
        (texts[each.unit][slice(*each.words or (None,))], each.value, each.drawn_by or each.origin)
        for each in graph.labels
    }


def carried(now, before, after):
    clashing = partial(clashing_labels, SCHEME)
    return carry_over(now, before=before, after=after, people=("anna", "ben"), events=EVENTS, clashing=clashing)


def test_what_only_some_gave_is_disputed_and_says_if_it_was_only_suggested():
    graph = merged(labelled(act("u2", "X", "suggested")), labelled(act("u2", "Y")))
    assert shown(graph) == {("good", "X", ("anna",)), ("good", "Y", ("ben",))}
    assert {each.value: each.unreviewed for each in graph.labels} == {"X": True, "Y": False}
    assert has_disputes(graph)
    agreed = merged(labelled(act("u2", "X", "suggested")), labelled(act("u2", "X", "accepted")))
    assert (shown(agreed), has_disputes(agreed)) == ({("good", "X", "accepted")}, False)


def test_a_whole_units_label_counts_for_each_part():
    graph = merged(labelled(act("u0", "X")), labelled(act("u0", "X"), act("u1", "Y"), cuts=[10]))
    assert shown(graph) == {
        ("one red 🧱", "X", "drawn"),
        ("then two cafés", "X", ("anna",)),
        ("then two cafés", "Y", ("ben",)),
    }


def test_a_part_that_nobody_labelled_by_itself_has_a_suggestion():
    anna = labelled(act("u0", "X"), act("u1", "X"), cuts=[4])
    ben = labelled(act("u0", "X"), cuts=[])
    cleo = labelled(act("u0", "X"), act("u1", "X"), cuts=[10])
    graph = merge({"anna": anna, "ben": ben, "cleo": cleo}, EVENTS)
    assert {origin for _, _, origin in shown(graph)} == {"drawn"}  # each part starts somebody's unit
    split = labelled(act("u0", "X"), cuts=[10])  # by a reviewer, of a unit that had no label then
    again = carried(labelled(act("u0", "Y")), labelled(), replace(split, labels=()))
    assert shown(again) == {("one red 🧱", "Y", "drawn"), ("then two cafés", "Y", "suggested")}


def test_spans_go_with_their_words_and_keep_their_blocks():
    anna = labelled(thing("u0", 3, 15, BLOCK))  # “ red 🧱 then ”
    ben = labelled(thing("u0", 4, 9, BLOCK), thing("u1", 0, 4), cuts=[10])
    graph = merged(anna, ben)
    assert shown(graph) == {("red 🧱", "X", "drawn"), ("then", "X", ("anna",)), ("then", "X", ("ben",))}
    assert {each.drawn_by: each.blocks for each in graph.labels} == {(): BLOCK, ("anna",): BLOCK, ("ben",): ()}


def test_a_decision_stands_until_someone_moves_against_it():
    anna, ben = labelled(act("u0", "X"), act("u2", "X")), labelled(act("u0", "Y"), act("u2", "X"))
    before = merged(anna, ben)
    after = labelled(act("u0", "Y", "accepted"), act("u2", "Z", "changed"))
    assert shown(carried(before, before, after)) == shown(after)

    both = labelled(act("u0", "Y"), act("u2", "Y"))
    graph = carried(merged(both, both), before, after)
    assert {each for each in shown(graph) if each[0] == "good"} == {
        ("good", "Y", ("anna", "ben")),
        ("good", "Z", (EARLIER_REVIEW,)),
    }
    assert [each.origin for each in graph.labels if each.unit == "u0"] == ["accepted"]


def test_a_reviewers_answer_whose_condition_has_gone_is_disputed():
    before = labelled(act("u2", "X"))
    after = labelled(act("u2", "X"), Label("u2", "why", "Z", "drawn"))
    graph = carried(labelled(act("u2", "Y")), before, after)
    assert shown(graph) == {("good", "Y", "drawn"), ("good", "Z", (EARLIER_REVIEW,))}


@st.composite
def annotations(draw):
    graph = build(draw(st.sets(st.sampled_from(WORDS))))
    labels = []
    for unit in (each for each in graph.units if not each.is_action):
        labels.append(act(unit.id, draw(st.sampled_from("XY"))))
        if labels[-1].value == "X" and draw(st.booleans()):
            labels.append(Label(unit.id, "why", "Z", "drawn"))
        if draw(st.booleans()):
            labels.append(thing(unit.id, draw(st.integers(0, len(unit.text) - 1)), len(unit.text)))
    return replace(graph, labels=tuple(labels))


def marked(graph, side):
    """The marked characters, by their place among all that are not white space."""
    found, offset = set(), 0
    for unit in graph.units:
        spans = [e.words for e in graph.labels if e.unit == unit.id and e.words and side in (e.drawn_by or (side,))]
        for at, char in enumerate(unit.text if not unit.is_action else ""):
            offset += not char.isspace()
            found |= {offset for start, end in spans if start <= at < end and not char.isspace()}
    return found


@settings(max_examples=40)
@given(annotations(), annotations(), annotations(), annotations())
def test_merging_loses_no_marked_word_and_carrying_breaks_no_rule(anna, ben, again, reviewed):
    before = merged(anna, ben)
    assert (marked(before, "anna"), marked(before, "ben")) == (marked(anna, "anna"), marked(ben, "ben"))
    for graph in (before, carried(merged(anna, again), before, reviewed)):
        check_graph(graph, EVENTS)
        assert label_faults(SCHEME, graph, {unit.id for unit in graph.units}, EVENTS, {}) == {}


def test_labels_stay_with_their_units_in_a_new_version_of_the_game():
    graph = labelled(act("u2", "X"), thing("u0", 4, 9, BLOCK))
    moved = anchor(graph, [Message("Builder", "ready"), *EVENTS])
    assert (moved.units[0].spans[0].event, moved.labels) == (1, graph.labels)


def test_labels_count_in_a_digest_only_if_there_are_any():
    graph = build(links=[("u0", "u1", "Result")])
    units = [(unit.speaker, unit.text) for unit in graph.units]
    released = msgspec.json.encode(("", units, [("u0", "u1", "Result")], ()))
    assert digest_of(graph) == hashlib.sha256(released).hexdigest()
    one, other = act("u0", "X"), thing("u0", 0, 3)
    digests = [digest_of(replace(graph, labels=each)) for each in [(), (one,), (one, other), (other, one)]]
    assert (len(set(digests)), digests[2]) == (3, digests[3])
