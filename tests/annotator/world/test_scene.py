"""The scene keeps its alignments up to date move by move. Here each step is aligned afresh, by brute force."""

from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.world import scene as scenes
from annotator.world.arena import MDC_ARENA, Arena, Paint
from annotator.world.blocks import from_blocks
from annotator.world.game import ARCHITECT, MDC_BACKDROP, Backdrop, Message, Pick, Place, replay
from annotator.world.roles import Roles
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
            if all(MDC_ARENA.holds((x + dx, y, z + dz)) for x, y, z in target):
                layouts.add(frozenset(((x + dx, y, z + dz), colour) for (x, y, z), colour in target.items()))
    return layouts


def off_centre(layout):
    xs, _, zs = zip(*(cell for cell, _ in layout), strict=True)
    return (min(xs) + max(xs)) ** 2 + (min(zs) + max(zs)) ** 2


@settings(max_examples=60, deadline=None)
@given(
    st.lists(EVENTS, max_size=20),
    st.dictionaries(CELLS.filter(MDC_ARENA.holds), COLOURS, min_size=1, max_size=4),
    st.integers(0, 5),
)
def test_each_step_shows_a_best_layout_and_keeps_it_while_it_is_one(events, target, first):
    scene = build_scene(events, target, MDC_BACKDROP, first)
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


def test_a_fixed_target_stays_where_it_is_and_the_game_starts_from_its_world():
    arena = Arena((0, 63, 0), (15, 70, 9), (Paint("white"), Paint("black")), north="-z")
    backdrop = Backdrop(arena, Roles("Instructor", "Follower"), {(1, 63, 1): "white"})
    target = {(1, 63, 1): "white", (2, 63, 1): "black"}
    events = [Place("black", (1, 63, 2)), Pick("black", (1, 63, 2)), Place("black", (2, 63, 1))]

    scene = build_scene(events, target, backdrop)

    assert (scene.start, scene.arena, scene.roles) == ([(1, 63, 1, "white")], arena, backdrop.roles)
    assert [from_blocks(layout) for layout in scene.layouts] == [target]
    assert [(fit.distance, fit.ties) for fit in scene.fits] == [(1, 1), (2, 1), (1, 1), (0, 1)]
    assert len(build_scene(events, target, backdrop, 1).start) == 2


def test_a_game_with_no_world_has_nothing_to_align():
    scene = build_scene([Message("Guide", "Bonjour", "architect")], {(0, 1, 0): "red"}, Backdrop(None))
    assert (scene.arena, scene.layouts, scene.fits) == (None, [], [])


def test_a_scene_that_is_full_of_layouts_chooses_among_them(monkeypatch):
    monkeypatch.setattr(scenes, "MAX_LAYOUT_BLOCKS", 2)
    events = [move("red", (x, 1, 0)) for x in (3, 4, 3) for move in (Place, Pick)]
    scene = build_scene(events, {(0, 1, 0): "red"}, MDC_BACKDROP)
    assert scene.layouts == [[(0, 1, 0, "red")], [(3, 1, 0, "red")]]
    assert [fit.distance for fit in scene.fits] == [1, 0, 1, 2, 1, 0, 1]
