from hypothesis import given
from msgspec.structs import replace

from annotator.sdrt.carrying import carry_over
from annotator.sdrt.checks import check_graph
from annotator.sdrt.deciding import EARLIER_REVIEW
from annotator.sdrt.graph import Group
from annotator.sdrt.matching import extents, identities, same_content
from annotator.sdrt.merge import has_disputes, merge
from tests.annotator.sdrt.merge_cases import EVENTS, WORDS, build, graphs

PEOPLE = ("anna", "ben")
ONE, TWO = WORDS[:2]


def merged(anna, ben=None):
    return merge({"anna": anna, "ben": ben or anna}, EVENTS)


def carried(before, after, now):
    graph = carry_over(now, before=before, after=after, people=PEOPLE, events=EVENTS)
    check_graph(graph, EVENTS)
    return graph


def meaning(graph):
    """All but the ids and the order."""
    names = identities(graph)
    return (
        {(extents(graph)[unit.id], unit.cut_by) for unit in graph.units},
        {(names[group.id], group.drawn_by) for group in graph.groups},
        {(names[link.source], names[link.target], link.type, link.origin, link.drawn_by) for link in graph.links},
    )


def disputes(graph):
    return {link.type: link.drawn_by for link in graph.links if link.origin == "disputed"}


@given(graphs(), graphs(), graphs())
def test_if_the_annotators_change_nothing_the_review_is_as_it_was_left(anna, ben, review):
    before = merged(anna, ben)
    assert meaning(carried(before, review, before)) == meaning(review)


@given(graphs(), graphs(), graphs(), graphs())
def test_whatever_comes_back_the_graph_is_valid_and_keeps_or_disputes_the_reviewers_own_work(anna, ben, review, again):
    before = merged(anna, ben)
    graph = carried(before, review, merged(anna, again))
    assert same_content(graph, anna)
    starts = [{each[:2] for each in extents(one).values()} for one in (before, review, graph)]
    assert starts[1] - starts[0] <= starts[2]
    assert all(unit.cut_by for unit in graph.units if extents(graph)[unit.id][:2] in starts[0] - starts[1])


def test_the_reviewers_merge_group_and_links_stay_beside_a_new_link():
    before = merged(build([ONE, TWO], links=[("u0", "u1", "Elaboration"), ("u1", "u3", "Result")]))
    own = [("u0", "u2", "Result"), ("g", "u3", "Comment")]
    after = build([TWO], links=own, groups=[Group("g", ("u0", "u1"))])
    new = [("u0", "u1", "Elaboration"), ("u1", "u3", "Result"), ("u1", "u4", "Narration")]
    now = merged(build([ONE, TWO], links=new))
    wanted = build([TWO], links=[*own, ("u0", "u3", "Narration")], groups=after.groups)
    assert meaning(carried(before, after, now)) == meaning(wanted)


def test_the_reviewers_split_stays_with_the_links_on_its_parts():
    before = merged(build(links=[("u0", "u1", "Result")]))
    after = build([ONE], links=[("u0", "u2", "Result"), ("u0", "u1", "Continuation")])
    now = merged(build(links=[("u0", "u1", "Result")]), build(links=[("u0", "u1", "Result"), ("u1", "u2", "Comment")]))
    graph = carried(before, after, now)
    assert meaning(replace(graph, links=[link for link in graph.links if not link.drawn_by])) == meaning(after)
    assert disputes(graph) == {"Comment": ("ben",)}


def test_a_link_on_a_unit_that_an_annotator_has_since_split_stays():
    graph = carried(merged(build()), build(links=[("u0", "u2", "Comment")]), merged(build(), build([ONE])))
    assert ([unit.cut_by for unit in graph.units[:2]], [link.origin for link in graph.links]) == (
        [(), ("ben",)],
        ["drawn"],
    )


def test_a_decision_stands_unless_someone_has_moved_against_it():
    names = ("Gains", "Withdrawn", "Loses", "Spreads", "Stays")
    gains, withdrawn, loses, spreads, stays = (("u0", "u1", name) for name in names)
    before = merged(build(links=[gains, withdrawn, loses, spreads, stays]), build(links=[loses]))
    kept = [replace(link, origin="accepted") for link in before.links if link.key in (gains, withdrawn, loses)]
    now = merged(build(links=[gains, loses, spreads, stays]), build(links=[gains, spreads]))
    graph = carried(before, replace(before, links=tuple(kept)), now)
    assert [link.type for link in graph.links if link.origin == "accepted"] == ["Gains"]
    assert disputes(graph) == {"Withdrawn": (EARLIER_REVIEW,), "Loses": ("anna", EARLIER_REVIEW), "Spreads": PEOPLE}
    assert meaning(carried(now, graph, now)) == meaning(graph)


def test_a_boundary_that_comes_back_against_the_review_is_disputed():
    before = merged(build([ONE]), build())
    assert carried(before, build(), merged(build([ONE]))).units[1].cut_by == PEOPLE
    assert carried(before, build([ONE]), merged(build())).units[1].cut_by == (EARLIER_REVIEW,)
    assert not has_disputes(carried(before, build([ONE]), merged(build([ONE]))))


def test_units_that_the_reviewer_linked_are_not_merged_without_asking():
    after = build([ONE], links=[("u0", "u1", "Contrast")])
    graph = carried(merged(build([ONE])), after, merged(build()))
    assert (graph.units[1].cut_by, [link.type for link in graph.links]) == ((EARLIER_REVIEW,), ["Contrast"])


def test_a_new_link_between_units_that_the_reviewer_merged_puts_the_merge_in_dispute():
    now = merged(build([ONE]), build([ONE], links=[("u0", "u1", "Contrast")]))
    graph = carried(merged(build([ONE])), build(), now)
    assert (graph.units[1].cut_by, disputes(graph)) == (PEOPLE, {"Contrast": ("ben",)})


def test_a_cycle_disputes_one_link_and_loses_nothing_else():
    after = build([ONE], links=[("u3", "u2", "Comment"), ("u0", "u1", "Contrast")])
    graph = carried(merged(build()), after, merged(build(links=[("u1", "u2", "Result")])))
    assert (len(graph.units), len(graph.links), disputes(graph)) == (4, 3, {"Comment": (EARLIER_REVIEW,)})


def test_a_group_that_the_annotators_have_dropped_stays_for_the_reviewers_link():
    grouped = build(groups=[Group("g", ("u0", "u1"))])
    after = build(links=[("g", "u2", "Comment")], groups=grouped.groups)
    graph = carried(merged(grouped), after, merged(build()))
    assert (graph.links, [group.members for group in graph.groups]) == (after.links, [("u0", "u1")])
