import pytest
from msgspec.structs import replace

from annotator.errors import ConflictError, UserError
from annotator.sdrt.checks import CycleError, check_graph
from annotator.sdrt.graph import Graph, Group, Link, Span
from annotator.sdrt.patches import Patch, apply_patch
from annotator.sdrt.segmentation import units_from_events
from annotator.world.game import Message, Place

EVENTS = [Message("Architect", "one 🧱"), Place("red", (0, 1, 0)), Message("Architect", "good")]
SPEECH, ACTION, LAST = UNITS = units_from_events(EVENTS)


def link(source, target, origin="drawn"):
    return Link(source, target, "Result", origin)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (Graph(UNITS, (link("u0", "u9"),)), "ends at u9"),
        (Graph(UNITS, (link("u0", "u0"),)), "linked to itself"),
        (Graph(UNITS, (link("u0", "u1"), link("u0", "u1", "accepted"))), "Result from u0 to u1 is there twice"),
        (Graph(UNITS, groups=(Group("u1", ("u0", "u2")),)), "have the id u1"),
        (Graph(UNITS, groups=(Group("g", ("u0", "u9")),)), "needs members"),
        (Graph(UNITS, groups=(Group("g", ()),)), "needs members"),
        (Graph(UNITS, groups=(Group("g", ("u0", "u0")),)), "holds u0 twice"),
        (Graph(UNITS, groups=(Group("g", ("u0", "g")),)), "cycle: g → g"),
        (Graph((SPEECH, replace(LAST, position=0))), "have the position"),
        (Graph((replace(SPEECH, spans=(Span(0, 0, 6),)),)), "span outside"),  # its length in UTF-16
        (Graph((replace(SPEECH, spans=(Span(-1, 0, 1),)),)), "span outside"),
        (Graph((replace(SPEECH, spans=(Span(1, 0, 0),)),)), "span outside"),
        (Graph((replace(ACTION, moves=(0,)),)), "not event 0"),
        (Graph((replace(ACTION, moves=(7,)),)), "not event 7"),
        (Graph((replace(ACTION, text="place blue 0 1 0"),)), "not event 1"),
        (Graph((replace(ACTION, moves=(1, None)),)), "must spell each"),
    ],
)
def test_each_fault_is_named(graph, message):
    with pytest.raises(UserError, match=message):
        check_graph(graph, EVENTS)


def test_opposite_links_may_be_disputed_but_not_both_kept():
    units = (SPEECH, replace(ACTION, moves=(None,)))  # a move that the game lacks is no fault either
    check_graph(Graph(units, (link("u0", "u1"), link("u1", "u0", "disputed"))), EVENTS)
    with pytest.raises(CycleError) as refusal:
        check_graph(Graph(units, (link("u0", "u1"), link("u1", "u0"))), EVENTS)
    assert set(refusal.value.details["cycle"]) == {"u0", "u1"}


def test_a_patch_cannot_remove_what_has_changed():
    with pytest.raises(ConflictError):
        apply_patch(Graph(UNITS, (link("u0", "u1"),)), Patch(remove=Graph(links=(link("u0", "u1", "suggested"),))))
