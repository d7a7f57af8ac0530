import re

from msgspec.structs import replace

from annotator.world.blocks import from_blocks
from annotator.world.game import Backdrop, Message, Moment, Place, Pose
from annotator.world.roles import Roles
from evaluation.protocol.chat import Chat
from evaluation.protocol.chat_prompts import DEFAULT_PROMPT
from parser_worker.ml.chat.prompt import fill_prompt
from tests.factories import CUBES, chat_entry, cube_entry


def test_the_world_in_words_is_as_the_builder_faces():
    events = [Message("Architect", "costs $5"), Place("red", (1, 1, 0)), Place("green", (1, 1, 2))]
    target = {(0, 1, 0): "red", (0, 2, 0): "blue", (0, 3, 0): "blue"}
    prompt = fill_prompt("$dialogue\n$difference", Moment(events, target, Pose(0.5, 1, -3.5, 0, 0)))
    # Facing +z, +x is on the left.
    assert prompt.splitlines() == [
        "Architect: costs $5",
        "[The Builder places red at (-1, 1, 0), places green at (-1, 1, 2)]",
        "To remove: 1 green at (-1, 1, 2).",
        "To place: 2 blue at (-1, 2, 0), (-1, 3, 0).",
        "Of those, on the ground or touching a block now: 1 blue at (-1, 2, 0).",
    ]


def usual(moment):
    return fill_prompt(Chat(model="any").template_for(moment), moment)


def cube_moment(index, arena=CUBES.arena, has_target=True):
    entry = cube_entry("game")
    backdrop = Backdrop(arena, CUBES.roles, from_blocks(entry.start))
    return Moment.before(index, entry.events, from_blocks(entry.blocks if has_target else []), backdrop)


def test_the_mdc_keeps_its_template_and_an_edited_one_is_kept_everywhere():
    assert Chat(model="any").template_for(Moment.before(0, [], {(0, 1, 0): "red"})) == DEFAULT_PROMPT
    assert Chat(model="any", prompt="Say $dialogue").template_for(cube_moment(0)) == "Say $dialogue"


def test_another_world_has_its_own_roles_axes_colours_and_start():
    prompt = usual(cube_moment(5))
    assert prompt.startswith("You are the Instructor in a building game. You can see the target structure")
    for part in (
        "[The Follower places pink at (13, 1, 8)]",
        "with x from 0 to 15, y from 0 to 15, z from 0 to 15. y is up, and y = 0 is on the ground.",
        "north is -z, east is +x",
        "faces +z, with -x to their right",
        "2 white at (12, 0, 8), (12, 1, 8)",
        "Blocks that stood when the game began: 2.",
        "It must be built exactly there.",
        "To remove: 1 pink at (13, 1, 8).\nTo place: 1 white at (13, 1, 8).",
    ):
        assert part in prompt
    assert not {"Architect", "Builder", "Minecraft"} & set(re.findall(r"\w+", prompt))


def test_a_movable_target_a_stock_and_a_missing_target_are_said():
    colours = tuple(replace(paint, stock=7) for paint in CUBES.arena.colours)
    prompt = usual(cube_moment(0, replace(CUBES.arena, movable=True, colours=colours, north=None)))
    assert "It may be turned and shifted" in prompt
    assert "white (at most 7)" in prompt
    assert "compass" not in prompt
    bare = cube_moment(3, has_target=False)
    assert "target" not in usual(bare)
    assert fill_prompt("$target $difference", bare) == "There is no target. There is no target."


def test_chat_has_no_world_and_names_every_speaker():
    events = [Message("Zoé", "coût : $5", "architect"), *chat_entry("game").events[2:5]]
    moment = Moment.before(4, events, {}, Backdrop(None, Roles("$Guide", "Visiteur"), language="fr"))
    opening, dialogue, closing = usual(moment).split("\n\n")
    assert opening == "You are the $Guide in a conversation with the Visiteur."
    speakers = [line.partition(":")[0] for line in dialogue.splitlines()[1:]]
    assert speakers == ["Zoé ($Guide)", "Visiteur", "Guide ($Guide)", "Passante"]
    assert closing.endswith("Write in the language of the dialogue, whose tag is “fr”.")
    assert fill_prompt("$world", moment) == "There is no world. The players only talk."
