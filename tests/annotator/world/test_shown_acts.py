import msgspec

from annotator.world.acting import Act
from annotator.world.game import MDC_BACKDROP, Pick, Place
from annotator.world.scene import build_scene
from annotator.world.shown_acts import show_acts

BUILT = [Place("red", (0, 1, 0)), Place("green", (1, 1, 0))]
SCENE = build_scene(BUILT, None, MDC_BACKDROP, first=1)
SLIP = (Place("purple", (4, 1, 4)), Pick("purple", (4, 1, 4)))


def test_an_effect_is_told_in_words():
    moves = (
        Place("blue", (9, 1, 0)),
        Pick("red", (0, 1, 0)),
        Place("blue", (0, 1, 0)),
        Pick("green", (1, 1, 0)),
        Place("yellow", (2, 1, 0)),
        Place("yellow", (2, 2, 0)),
    )
    acts = [Act(moves), Act(SLIP), Act(text="Where?")]
    assert [shown.summary for shown in show_acts(acts, SCENE)] == [
        "Adds 2 yellow, 1 blue. Removes 1 green. Changes 1 red to blue. 1 is outside the region.",
        "Its moves change nothing.",
        "Makes no move.",
    ]


def test_net_effects_hide_slips_order_and_moves_that_do_nothing():
    tidy = (Place("blue", (0, 2, 0)), Place("yellow", (0, 3, 0)))
    clumsy = (*SLIP, Place("orange", (0, 1, 0)), *reversed(tidy), Pick("red", (3, 3, 3)))
    first, second, idle, still = show_acts([Act(tidy), Act(clumsy), Act(SLIP), Act()], SCENE, net=True)
    assert msgspec.json.encode(first) == msgspec.json.encode(second)
    assert (first.moves, idle) == (tidy, still)
    assert show_acts([Act(clumsy)], SCENE)[0].moves == clumsy
