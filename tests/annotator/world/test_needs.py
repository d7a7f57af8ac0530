import pytest
from msgspec.structs import replace

from annotator.world.arena import MDC_ARENA, Paint
from annotator.world.needs import MDC_NEEDS, Needs

PAINTS = MDC_ARENA.colours


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"high": (5, 12, 5)}, "a world of 11 × 9 × 11 blocks from (-5, 1, -5), and this one has 11 × 12 × 11"),
        ({"colours": (*PAINTS, Paint("white", 20))}, "it does not know “white” blocks"),
        ({"colours": PAINTS[1:]}, "it needs “red” blocks"),
        ({"colours": (Paint("red"), *PAINTS[1:])}, "another number of blocks"),
        ({"movable": False}, "structures that may stand anywhere, and these have fixed places"),
    ],
)
def test_another_world_is_refused_with_what_differs(changes, reason):
    arena = replace(MDC_ARENA, **changes)
    assert reason in MDC_NEEDS.obstacle(arena, "en")
    assert Needs(world=True).obstacle(arena, "fr") == ""


def test_a_compass_and_the_order_and_shades_of_colours_do_not_matter():
    colours = tuple(replace(paint, shade="#123456") for paint in reversed(PAINTS))
    assert MDC_NEEDS.obstacle(replace(MDC_ARENA, colours=colours, north="-z"), "en") == ""


def test_languages_go_by_their_first_part_and_an_unnamed_one_passes():
    assert [MDC_NEEDS.obstacle(MDC_ARENA, tag) for tag in ("", "EN-gb", "fr")] == [
        "",
        "",
        "it knows only the language “en”, and not “fr”",
    ]


def test_only_a_model_that_needs_nothing_of_a_world_takes_chat():
    assert Needs(empty_start=True).obstacle(None, "ar") == ""
    for needs in (Needs(world=True), Needs(target=True), Needs(poses=True)):
        assert needs.obstacle(None, "") == "it needs a world, and this corpus is only chat"
