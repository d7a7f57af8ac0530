"""The shipped weights."""

from dataclasses import replace

import msgspec
import pytest

from annotator.demo_games import demo_games
from annotator.errors import UserError
from annotator.world.acting import Act, carry_out
from annotator.world.arena import MDC_ARENA, Arena, Paint
from annotator.world.game import ARCHITECT, BUILDER, START_POSE, Backdrop, Message, Moment, Pick, Place, Pose
from annotator.world.perspective import from_view
from annotator.world.turns import builder_moment, builder_turns
from parser_worker.ml.builder.builder import NetworkBuilder
from parser_worker.ml.builder.site import net_moves
from parser_worker.ml.builder.small_talk import FAREWELL, WHAT_FIRST, WHAT_NEXT, WHICH_FIRST
from parser_worker.ml.builder.supports import with_supports
from parser_worker.ml.grounded.ending import DONE as GROUNDED_DONE
from parser_worker.ml.planner.wording import DONE as PLANNER_DONE
from parser_worker.registry import REGISTRY
from tests.corpora import mdc_games
from tests.factories import CUBE_ARENA

MODEL = REGISTRY["builder"]


def after(text, *moves, yaw=0, backdrop=None):
    """The Builder stands four cells from the middle of the grid, and faces it."""
    x, _, z = from_view((0, 0, -4), yaw)
    events = [*moves, Message(ARCHITECT, text, pose=Pose(x + 0.5, 1, z + 0.5, yaw, 20))]
    return builder_moment(len(events), events, backdrop or Backdrop())


def effect_at(moment):
    effect = carry_out(MODEL.load().act(moment).moves, moment.world, moment.backdrop.arena)
    assert effect.impossible == []
    return effect


@pytest.mark.parametrize(("yaw", "colour"), [(0, "red"), (90, "green"), (180, "yellow"), (-90, "purple")])
def test_it_follows_plain_instructions_in_any_colour_and_from_any_side(yaw, colour):
    blue = Place("blue", (0, 1, 0))
    for text, views in (
        (f"put two {colour} blocks on top of that", [(0, 2, 0), (0, 3, 0)]),
        (f"now add a {colour} block to the left of the blue one", [(-1, 1, 0)]),
        (f"place 3 {colour} blocks to the right of it", [(1, 1, 0), (2, 1, 0), (3, 1, 0)]),
    ):
        assert effect_at(after(text, blue, yaw=yaw)).added == sorted((*from_view(v, yaw), colour) for v in views)
    removal = effect_at(after(f"remove the {colour} block", Place(colour, (0, 1, 1)), blue, yaw=yaw))
    assert (removal.added, removal.removed) == ([], [(0, 1, 1, colour)])


def test_every_move_is_feasible_with_poses_and_without():
    game = demo_games()[0]
    for events in (game.events, [msgspec.structs.replace(event, pose=None) for event in game.events]):
        for turn, index in builder_turns(events).items():
            effect = effect_at(builder_moment(index, events))
            assert effect.added or effect.removed or turn.kind != "run"


RED = Place("red", (0, 1, 0))


def chat(*events):
    """Bare words are the Architect's."""
    return Moment([Message(ARCHITECT, each) if isinstance(each, str) else each for each in events], {}, START_POSE)


@pytest.mark.parametrize(
    ("events", "reply"),
    [
        ((), WHAT_FIRST),
        ((Message(BUILDER, "Mission has started."), "Hello there, Builder!", "are you ready? :)"), WHAT_FIRST),
        (("hi", Message(BUILDER, WHAT_FIRST), "hmm, one sec"), WHAT_FIRST),
        (("hi! this one is a many-coloured kite",), WHICH_FIRST),
        (("a red block, please", RED), WHAT_NEXT),
        ((RED, Message(BUILDER, "like this?"), "Yes, that’s right. Well done!"), WHAT_NEXT),
        ((RED, Message(BUILDER, WHAT_NEXT), "ok", "👍"), WHAT_NEXT),
        # "That's it!" may praise just one step.
        *(((RED, text), WHAT_NEXT if text == "that's it!" else FAREWELL) for text in (PLANNER_DONE, *GROUNDED_DONE)),
    ],
)
def test_it_builds_nothing_after_small_talk(events, reply):
    assert MODEL.load().act(chat(*events)) == Act(text=reply)


@pytest.mark.parametrize(
    "events",
    [
        ("hello! start with two REDS",),
        ("it is a kite", Message(BUILDER, WHICH_FIRST), "any, in the middle"),
        (RED, "great, do that again"),
        (RED, "one more on top", "thanks"),
        (RED, Message(BUILDER, "another on top?"), "yes"),
        (RED, "we're not done, one more"),
    ],
)
def test_small_talk_does_not_hide_an_instruction(events):
    act = MODEL.load().act(chat(*events))
    assert (bool(act.moves), act.text) == (True, "")


def test_it_keeps_to_the_stock_even_if_some_lies_outside_the_region():
    reds = [Place("red", (x, 1, z)) for x in range(2, 7) for z in range(4)]
    effect = effect_at(after("put three more red blocks on top", *reds))
    assert [colour for *_, colour in effect.added].count("red") <= len(effect.removed)


def test_it_works_in_other_worlds_and_refuses_none():
    cubes = Backdrop(CUBE_ARENA, start={(12, 0, 9): "white"})
    moment = after("put a pink block on top of the white one", backdrop=cubes)
    assert effect_at(moment).added == [(12, 1, 9, "pink")]
    nothing_left = Backdrop(Arena((0, 0, 0), (0, 0, 0), (Paint("red", stock=0),)))
    assert MODEL.load().act(after("put a red block", backdrop=nothing_left)) == Act()
    with pytest.raises(UserError, match="needs a world"):
        MODEL.load().act(replace(moment, backdrop=Backdrop(None)))


def test_a_floating_block_gets_supports_that_are_taken_away():
    world = {(0, 1, 0): "blue"}
    for cell, count in (((0, 2, 0), 0), ((1, 2, 0), 1), ((4, 3, 4), 2)):
        moves = with_supports(Place("red", cell), world, MDC_ARENA)
        effect = carry_out(moves, world, MDC_ARENA)
        assert (len(moves), effect.added, effect.removed, effect.impossible) == (
            1 + 2 * count,
            [(*cell, "red")],
            [],
            [],
        )
    last_red = {(x, 1, z): "red" for x in range(-5, 5) for z in (-5, -4) if (x, z) != (0, -5)}
    assert with_supports(Place("red", (0, 2, 3)), last_red, MDC_ARENA)[0].colour != "red"
    assert with_supports(Place("red", (0, 9, 0)), world, MDC_ARENA) == []


def test_net_moves_keep_their_order_and_lose_slips():
    a, b, c = (0, 1, 0), (1, 1, 0), (2, 1, 0)
    kept = [Place("red", c), Pick("blue", a), Place("green", a)]
    moves = [Place("red", b), kept[0], Pick("red", b), kept[1], Place("red", a), Pick("red", a), kept[2]]
    assert net_moves(moves, {a: "blue"}) == kept
    assert net_moves([Pick("blue", a), Place("blue", a)], {a: "blue"}) == []


def test_the_weights_are_small_and_damaged_ones_are_refused():
    assert MODEL.shipped.stat().st_size < 10_000_000
    with pytest.raises(UserError, match="not weights of builder"):
        NetworkBuilder(MODEL.shipped.read_bytes()[:1000])


def test_it_was_trained_on_the_train_split_alone():
    names = {"-".join(name.split("-")[part] for part in (2, 0, 1)) for name, _, _ in mdc_games("train")}
    assert set(MODEL.card["games"]) == names
