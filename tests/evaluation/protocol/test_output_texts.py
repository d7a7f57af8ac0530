"""An output that was saved as beams, chat messages, tokens or a service's whole reply."""

import json
import re

import pytest

from annotator.errors import InputError
from annotator.formats.tables import write_csv
from annotator.notes import taking_notes
from evaluation.protocol.outputs import Turns, match_rows
from evaluation.protocol.sampling import Turn

TURNS = Turns([Turn("g", n, n, "C7", "early", "move", "") for n in range(4)], {"g": "d"})
SAID = "now add a red block"
ASKED = {"role": "user", "content": "what next?"}
PARTS = [
    {"type": "thinking", "thinking": "hm"},
    {"type": "text", "text": "now add "},
    {"type": "text", "text": "a red block"},
]
SHAPES = {
    "beams": ([SAID, "ok"], "a list of texts, of which the first was taken:"),
    "one beam": ([SAID], "the first was taken"),
    "scored beams": ([{"text": SAID, "score": -1}, {"text": "ok", "score": -2}], "the first was taken:"),
    "pairs": ([[SAID, 0.2], ["ok", 0.7]], "although another has a higher score"),
    "transformers": ([{"generated_text": SAID}], "the first was taken"),
    "beams of tokens": ([SAID.split(), ["ok"]], "a list of tokens"),
    "chat": (
        [
            {"role": "system", "content": "x"},
            {"role": "assistant", "content": "hi"},
            ASKED,
            {"role": "assistant", "content": SAID},
        ],
        "the assistant's last was taken:",
    ),
    "chat that goes on": ([{"role": "Assistant", "content": SAID}, ASKED], "although others follow it"),
    "chat in parts": ([ASKED, {"role": "assistant", "content": PARTS}], "a list of parts"),
    "parts": (PARTS, "a list of parts"),
    "ShareGPT": ([{"from": "human", "value": "x"}, {"from": "gpt", "value": SAID}], "chat messages"),
    "a chat completion": (
        {"id": "x", "choices": [{"index": 0, "message": {"role": "assistant", "content": SAID}}]},
        "an object",
    ),
    "a batch's line": (
        {"error": None, "response": {"body": {"choices": [{"text": SAID}, {"text": "ok"}]}}},
        "the first",
    ),
    "a response": (
        {
            "text": {"format": {"type": "text"}},
            "output": [
                {"type": "reasoning", "summary": []},
                {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": SAID}]},
            ],
        },
        "a list of parts",
    ),
    "a message": ({"type": "message", "role": "assistant", "content": PARTS}, "a list of parts"),
    "Gemini": (
        {"candidates": [{"content": {"role": "model", "parts": [{"text": "hm", "thought": True}, {"text": SAID}]}}]},
        "a list of parts",
    ),
}


def lines(*outputs):
    return "\n".join(json.dumps({"game": "g", "utterance": n, "text": each}) for n, each in enumerate(outputs)).encode()


def cells(*outputs):
    return write_csv(["game", "utterance", "text"], [["g", n, each] for n, each in enumerate(outputs)])


def read(data):
    notes = []
    with taking_notes(notes.append):
        texts = match_rows(data, "f", TURNS).outputs["f"]
    return list(texts.values()), "\n".join(notes)


@pytest.mark.parametrize(
    "save", [lines, lambda x: cells(json.dumps(x)), lambda x: cells(repr(x))], ids=["JSON", "JSON in CSV", "pandas"]
)
@pytest.mark.parametrize(("output", "how"), SHAPES.values(), ids=SHAPES)
def test_the_utterance_is_taken_with_a_note(save, output, how):
    texts, notes = read(save(output))
    assert texts == [SAID]
    assert how in notes
    assert f"gives “{SAID}”" in notes


def test_outputs_may_stand_in_one_object():
    row = {"game": "g", "utterance": 0, "text": [{"generated_text": SAID}]}
    for whole in (row, {"model": "m", "outputs": [row]}, {"0": row, "1": row}, {k: [v] * 2 for k, v in row.items()}):
        assert read(json.dumps(whole, indent=1).encode())[0] == [SAID]


def test_beams_give_one_note_for_the_whole_file():
    others = ["put another block on top of that one", "ok"]
    firsts = ["now add a red block on the left", "that is fine"]
    assert read(lines(*([first, *others] for first in firsts))) == (
        firsts,
        f"In 2 rows of f, the output is a list of texts, of which the first was taken: line 1 gives “{firsts[0]}”.",
    )


def test_lists_of_words_are_tokens_if_their_lengths_differ_and_else_are_called_unclear():
    assert read(lines(["add", "one"], ["yes", ",", "there"]))[0] == ["add one", "yes , there"]
    texts, notes = read(lines(["yes", "ok"], ["no", "stop"]))
    assert (texts, "if they are tokens, join them" in notes) == (["yes", "no"], True)


def test_text_that_looks_like_a_list_stays_text():
    said = ["[laughs]", "(0, 1, 2)", '{"place": "red"}', "[a] and [b]"]
    assert read(cells(*said))[0] == read(lines(*said))[0] == said


def test_no_beams_and_no_content_are_empty_outputs():
    matched = match_rows(lines([], {"role": "assistant", "content": None}), "f", TURNS)
    assert len(matched.empty) == 2


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ([ASKED], "line 1: its output must be text, but it holds chat messages, none of which is the assistant's."),
        ([101, 2054], "numbers, such as the ids of tokens"),
        ({"best": "a"}, "an object with no text. It has: best."),
        ({"error": {"message": "quota"}}, "a service's error: {'message': 'quota'}"),
        (json.loads("[" * 40 + "]" * 40), "nested too deeply"),
    ],
)
def test_what_holds_no_utterance_is_refused(output, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(lines(output))


def test_accents_make_no_second_system_and_no_second_text():
    matched = match_rows("game,utterance,text\ng,0,café\ng,0,cafe\u0301\n".encode(), "Zoe\u0308.csv", TURNS)
    assert (list(matched.outputs), matched.conflicting) == (["Zoë"], [])
