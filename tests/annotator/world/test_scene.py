"""The scene keeps its alignments up to date move by move. Here each step is aligned afresh, by brute force."""

from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.world.blocks import from_blocks, in_region
from annotator.world.game import ARCHITECT, Message, Pick, Place, replay
from annotator.world.scene import build_scene

COLOURS = st.sampled_from(["red", "blue"])
ACROSS = st.sampled_from([-6, -5, -1, 0, 1, 5, 6])  # few, so that moves meet, and some outside the region
CELLS = st.tuples(ACROSS, st.integers(0, 2), ACROSS)
EVENTS = st.one_of(st.builds(Place, COLOURS, CELLS), st.builds(Pick, COLOURS, CELLS), st.just(Message(ARCHITECT, "")))


def every_layout(target):
    layouts = set()
    for _ in range(4):
        target = {(-z, y, x): colour for (x, y, z), colour in target.items()}
        for dx, dz in product(range(-10, 11), repeat=2):
            if all(in_region((x + dx, y, z + dz)) for x, y, z in target):
                layouts.add(frozenset(((x + dx, y, z + dz), colour) for (x, y, z), colour in target.items()))
    return layouts


def off_centre(layout):
    xs, _, zs = zip(*(cell for cell, _ in layout), strict=True)
    return (min(xs) + max(xs)) ** 2 + (min(zs) + max(zs)) ** 2


@settings(max_examples=60, deadline=None)
@given(
    st.lists(EVENTS, max_size=20),
    st.dictionaries(CELLS.filter(in_region), COLOURS, min_size=1, max_size=4),
    st.integers(0, 5),
)
def test_each_step_shows_a_best_layout_and_keeps_it_while_it_is_one(events, target, first):
    scene = build_scene(events, target, first)
    layouts = every_layout(target)
    assert len(scene.fits) == len(events[first:]) + 1
    before = None
    for step, fit in enumerate(scene.fits):
        world = set(replay(events[: first + step]).items())
        distance = min(len(world ^ layout) for layout in layouts)
        best = {layout for layout in layouts if len(world ^ layout) == distance}
        shown = frozenset(from_blocks(scene.layouts[fit.layout]).items())
        assert (fit.distance, fit.ties) == (distance, len(best))
        assert shown in best
        if before in best:
            assert shown == before
        else:
            assert off_centre(shown) == min(map(off_centre, best))
        before = shown
