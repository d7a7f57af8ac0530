import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from annotator.errors import InputError
from annotator.formats.tables import write_csv
from annotator.world.acting import Act
from annotator.world.game import Message, Pick, Place
from annotator.world.outline import outline_of
from annotator.world.turns import BuilderTurn, builder_turns
from evaluation.protocol.act_texts import unmistakable, written_act
from evaluation.protocol.acts import spell_act
from evaluation.protocol.output_files import OtherRoleError, role_of_file
from evaluation.protocol.outputs import Turns, match_rows
from evaluation.protocol.sampling import outlined_turns, serving_order
from tests.corpora import mdc_games

EVENTS = [
    Message("Builder", "Mission has started ."),
    Message("Architect", "a red one"),
    Place("red", (0, 1, 0)),
    Place("red", (0, 2, 0)),
    Message("Visitor", "why two?"),
    Pick("red", (0, 2, 0)),
    Message("Builder", " "),
    Message("Builder", "like so?"),
    Message("Architect", "yes"),
]
OUTLINE = outline_of(EVENTS)
BUILDERS = Turns(outlined_turns("g", "", OUTLINE, role="builder"), {"g": "g"}, role="builder")
ARCHITECTS = Turns(outlined_turns("g", "", OUTLINE), {"g": "g"})
TWO = "[place red 0 1 2, pick blue -1 1 0]"
LINES = ["[Builder puts down a red block at X:0 Y:1 Z:2]", "[Builder picks up a blue block at X:-1 Y:1 Z:0]"]


def lines(*rows):
    return "\n".join(json.dumps({"game": "g"} | row) for row in rows).encode()


def outputs(data):
    return {str(turn): text for turn, text in match_rows(data, "f", BUILDERS).outputs["f"].items()}


def test_the_opening_line_an_empty_message_and_a_visitors_are_no_turns_and_the_rest_keep_their_numbers():
    served = serving_order(BUILDERS.all, seed=1)
    found = [(str(turn), turn.moment, turn.before) for turn in served]
    assert found == [("g, run 0", 2, "architect"), ("g, run 1", 5, "question"), ("g, message 2", 7, "builder")]
    [fault] = match_rows(lines({"message": 0, "text": "hi"}), "f", BUILDERS).unmatched
    assert "automatic opening line" in fault


def test_outlines_give_the_turns_of_the_real_games():
    runs = messages = 0
    for name, events, _ in mdc_games("test"):
        turns = outlined_turns(name, "", outline_of(events), role="builder")
        found = {BuilderTurn.coded(turn.utterance): turn.moment for turn in turns}
        assert found.items() <= builder_turns(events).items()
        runs += sum(turn.kind == "run" for turn in found)
        messages += sum(turn.kind == "message" for turn in found)
    assert (runs, messages) == (477, 311 - 36)


@pytest.mark.parametrize("column", ["moves", "text"])
@pytest.mark.parametrize(
    "written",
    [
        "place red 0 1 2, pick blue -1 1 0",
        "Place Red 0 1 2\npick blue - 1 1 0.",
        "1rh1r 0bg1p ",
        "\n".join(LINES),
        " ".join(LINES),
        "```\n- place red 0 1 2\n- pick blue -1 1 0\n```",
        TWO,
        LINES,
        ["1rh1r", "0bg1p"],
        ["place red 0 1 2", "pick blue -1 1 0"],
        [["place", "red", 0, 1, 2], ["pick", "blue", -1.0, 1, 0]],
        [
            {"kind": "place", "colour": "red", "cell": [0, 1, 2], "time": 3.5},
            {"action": "pick", "color": "blue", "x": -1, "y": 1, "z": 0},
        ],
    ],
)
def test_every_spelling_gives_the_same_moves(column, written):
    assert outputs(lines({"run": 0, column: written})) == {"g, run 0": TWO}
    assert outputs(write_csv(["Game", "Run", column], [["g", 0, str(written)]])) == {"g, run 0": TWO}


@pytest.mark.parametrize(
    ("cells", "stored"),
    [
        ({"moves": ""}, "[]"),
        ({"run": "NA", "moves": TWO, "text": "NA"}, TWO),
        ({"moves": [], "text": None}, "[]"),
        ({"moves": TWO, "text": "Like so?"}, f"{TWO} Like so?"),
        ({"moves": TWO, "text": "1rh1r 0bg1p"}, TWO),
        ({"moves": TWO, "text": "I could also place red 0 1 3"}, f"{TWO} I could also place red 0 1 3"),
        ({"text": "\n".join([*LINES, "<Builder> Like so?"])}, f"{TWO} Like so?"),
        ({"moves": [*LINES, "<Builder> Like so?"]}, f"{TWO} Like so?"),
        ({"text": "shall I place red 0 1 2?"}, "shall I place red 0 1 2?"),
        ({"text": ["which one?", "where?"]}, "which one?"),
        ({"text": ["1rh1r 0bg1p", "1rh1r 1rh2r"]}, TWO),
        ({"text": [{"role": "user", "content": "go"}, {"role": "assistant", "content": "1rh1r 0bg1p"}]}, TWO),
    ],
)
def test_an_output_is_moves_words_both_or_neither(cells, stored):
    assert outputs(lines({"message": 2} | cells)) == {"g, message 2": stored}


@pytest.mark.parametrize(
    "cells",
    [
        {"moves": "place red 0 1"},
        {"moves": "place red 0 1 2, jump"},
        {"moves": [{"x": 1}]},
        {"text": "1rh1r 1zz9z"},
        {"text": "Sure! place red 0 1 2"},
        {"text": "[Builder puts down a red block at X:0 Y:1]"},
    ],
)
def test_moves_that_cannot_be_read_are_named_and_never_taken_for_words_or_for_nothing(cells):
    matched = match_rows(lines({"run": 1} | cells), "f", BUILDERS)
    [fault] = matched.unreadable
    assert fault.startswith("Line 1: “")
    assert fault.endswith("cannot be read as moves, for f on g, run 1.")
    assert matched.outputs == {"f": {}}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"run": 0, "message": 2, "moves": TWO}, "either `run` or `message`"),
        ({"run": "first", "moves": TWO}, "run must be a whole number"),
        ({"utterance": 0, "text": TWO}, "needs `run` or `message`"),
        ({"run": 0, "moves": "1rh1r " * 1001}, "has 1,001 moves"),
    ],
)
def test_a_row_that_cannot_be_taken_stops_the_file(row, cause):
    with pytest.raises(InputError, match=cause):
        match_rows(lines(row), "f", BUILDERS)


@pytest.mark.parametrize(
    ("row", "role"),
    [
        ({"run": 0, "moves": TWO}, "builder"),
        ({"message": 2, "text": "so?"}, "builder"),
        ({"utterance": 0, "text": "1rh1r"}, "builder"),
        ({"utterance": 0, "moves": TWO}, "builder"),
        ({"utterance": 0, "text": "place a red one"}, "architect"),
        ({"utterance": 0, "run": 3, "text": "place a red one"}, "architect"),
    ],
)
def test_the_other_roles_file_is_refused_with_advice(row, role):
    assert role_of_file(lines(row), "f") == role
    other, command = (ARCHITECTS, "score_actions") if role == "builder" else (BUILDERS, "score_utterances")
    with pytest.raises(OtherRoleError, match=command):
        match_rows(lines(row), "f", other)


@given(st.text("[]<>,? \n1", max_size=6), st.sampled_from(["", "place red 0 1 2", "1rh1r", "<Builder> hi"]))
@example("", "place red 0 1 2 and then")
def test_words_that_look_like_moves_come_back_from_a_study_file(first, second):
    act = Act(text=first + second)
    assert written_act(unmistakable(spell_act(act))) == act
