from itertools import cycle

import pytest
from msgspec.structs import replace

from annotator.sdrt.graph import Graph, Group, Link, Unit
from annotator.sdrt.patches import Patch, apply_patch, diff
from annotator.sdrt.rejections import Change, find_rejected


def graph(units, links="", groups=()):
    """A unit's id is its text. `a>b` is a suggestion, and `a=b` a link that was drawn."""
    made = []
    for link in links.split():
        source, target = link.replace("=", ">").split(">")
        made.append(Link(source, target, "Result", "drawn" if "=" in link else "suggested"))
    return Graph(tuple(Unit(name, ord(name[0]), "A", name) for name in units.split()), tuple(made), groups)


def by_parser(state):
    return [state]


def rejected(start, *states):
    changes, current = [], start
    for state in states:
        by_person = isinstance(state, Graph)
        patch = diff(current, state if by_person else state[0])
        changes.append(Change(patch, by_person))
        current = apply_patch(current, patch)
    return " ".join(sorted(f"{source}>{target}" for source, target in find_rejected(current, changes)))


START, REJECTED = graph("ab cd e", "ab>cd cd>e"), graph("ab cd e", "cd>e")


@pytest.mark.parametrize(
    ("later", "pairs"),
    [
        ([], "ab>cd"),
        ([graph("a b cd e", "cd>e")], "a>cd b>cd"),
        ([graph("ab c d e", "d>e")], "ab>c ab>d"),
        ([graph("a b cd e", "cd>e"), graph("a b c d e")], "a>c a>d b>c b>d"),
        ([graph("a b cd e", "cd>e"), graph("a b cd e", "cd>e b=cd")], "a>cd"),
        ([graph("ab cde")], "ab>cde"),
        ([graph("ab cde"), graph("ab cd e")], "ab>cd"),
        ([graph("abcd e", "abcd>e")], ""),
        ([graph("abcd e", "abcd>e"), graph("ab cd e", "cd>e")], "ab>cd"),
    ],
)
def test_a_rejection_follows_its_text_through_splits_and_merges(later, pairs):
    assert rejected(START, REJECTED, *later) == pairs


def test_a_suggestion_that_a_merge_moves_onto_a_rejected_pair_does_not_lift_the_rejection():
    start = graph("a b c", "a>b a>c")
    assert rejected(start, graph("a b c", "a>c"), graph("a bc", "a>bc")) == "a>bc"


def test_a_rejection_on_a_group_passes_to_its_first_unit_when_the_group_goes():
    groups = (Group("g", ("a", "b")),)
    start, deleted = graph("a b c", "g=c", groups), graph("a b c", "", groups)
    assert rejected(start, deleted) == ""
    assert rejected(start, deleted, graph("a b c")) == "a>c"


def test_grouping_and_ungrouping_keep_a_rejection():
    grouped = replace(REJECTED, groups=(Group("g", ("cd", "e")),))
    assert rejected(START, REJECTED, grouped) == rejected(START, REJECTED, grouped, REJECTED) == "ab>cd"


def test_rejecting_what_the_parser_offered_instead_is_a_rejection_too():
    assert rejected(START, REJECTED, by_parser(graph("ab cd e", "cd>e ab>e")), REJECTED) == "ab>cd ab>e"


def test_replacing_a_suggestion_rejects_it_until_that_is_undone():
    replaced = graph("ab cd e", "ab>cd ab=e")
    assert rejected(START, replaced) == "cd>e"
    assert rejected(START, replaced, START) == ""
    assert rejected(START, replaced, START, replaced) == "cd>e"


def test_undoing_is_recognised_in_whatever_order_the_links_are_listed():
    drawn, accepted = graph("a b c", "a>b b>c a=c"), graph("a b c", "a=b b=c a=c")
    draw, accept = diff(graph("a b c", "a>b b>c"), drawn), diff(drawn, accepted)
    undo = Patch(Graph(links=accept.add.links[::-1]), accept.remove)
    changes = [Change(patch, by_person=True) for patch in (draw, accept, undo, draw.inverse())]
    assert find_rejected(graph("a b c", "a>b b>c"), changes) == set()


def test_restoring_a_revision_restores_its_rejections_and_lifts_those_whose_links_it_brings_back():
    later = graph("ab cd e", "cd=e ab=e")
    work = (REJECTED, graph("ab cd e", "cd=e"), later)
    assert rejected(START, *work, START) == ""
    assert rejected(START, *work, START, graph("ab cd e", "ab>cd cd>e e=ab"), later) == "ab>cd"


@pytest.mark.parametrize(
    ("summaries", "is_rejected"),
    [
        (["Undid: Added it"], False),
        (["Restored revision 0"], False),
        (["Deleted it"], True),
        (["Deleted it", "Undid: Deleted it", "Undid: Added it"], False),
        (["Deleted it", "Undid: Deleted it", "Redid: Deleted it"], True),
        (["Deleted it", "Added it", "Undid: Added it"], True),
    ],
)
def test_deleting_a_link_that_was_just_drawn_is_no_undo(summaries, is_rejected):
    draw = diff(graph("a b"), graph("a b", "a=b"))
    patches = cycle([draw, draw.inverse()])
    changes = [Change(next(patches), True, summary) for summary in ["Added it", *summaries]]
    assert find_rejected(graph("a b"), changes) == ({("a", "b")} if is_rejected else set())
