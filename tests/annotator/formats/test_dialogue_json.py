"""Dialogue JSON in the shapes that other people's scripts give it."""

import json

import pytest
from django.core.management import CommandError

from annotator.formats.files import walk
from annotator.formats.gathering import gather
from annotator.notes import MOST_NOTES, note, taking_notes
from tests.annotator.formats.samples import INPUTS, convert
from tests.corpus_files import dialogue, dialogues, save

[GOLD] = json.loads((INPUTS / "gold.json").read_bytes())
SECOND = GOLD | {"id": "game-2"}
BARE = {"edus": GOLD["edus"], "relations": GOLD["relations"]}


def converted(tmp_path, source):
    if not hasattr(source, "suffix"):
        text = source if isinstance(source, str) else json.dumps(source)
        source = save(tmp_path, {"in.json": text.encode()}) / "in.json"
    said = convert(source, "-o", tmp_path / "out.json")
    return json.loads((tmp_path / "out.json").read_bytes()), said


@pytest.mark.parametrize(
    ("source", "choice"),
    [
        (INPUTS / "11-json-shapes/lines.json", "was read as JSON Lines"),
        (f"\n{json.dumps([GOLD])}\r\n\r\n{json.dumps(SECOND)}", "was read as JSON Lines"),
        ({"data": [GOLD, SECOND]}, "were read under “data”."),
        ({"version": 2, "corpus": {"Dialogues": [GOLD, SECOND]}}, "the field “version” of the file (1)"),
        ({"game-1": BARE, "game-2": BARE}, "were read from the values of its object."),
        ({"train": [GOLD], "dev": [SECOND]}, "were read under “train” and “dev”."),
        ([BARE | {"Dialogue ID": name} for name in ("game-1", "game-2")], "ids were read from “Dialogue ID”."),
        (f"{json.dumps(GOLD, indent=2)}\n\n{json.dumps([SECOND], indent=0)}\n", "as several JSON values"),
        ([{"id": name, "dialogue": BARE} for name in ("game-1", "game-2")], "from within the values of its list."),
        ({"rows": [{"n": 0, "row": GOLD}, {"n": 1, "row": SECOND}]}, "the field “n” of dialogues (2)"),
        ([[GOLD], [SECOND]], "from within the values of its list."),
        (f"{json.dumps(GOLD)}\n{json.dumps({'data': [SECOND]})}", "from within the values of its list."),
    ],
    ids=[
        *("lines", "lines of lists", "wrapped", "nested", "by id", "splits", "another id"),
        *("jq", "each wrapped", "rows", "batches", "mixed"),
    ],
)
def test_every_layout_gives_the_same_graphs_and_says_how(tmp_path, source, choice):
    graphs, said = converted(tmp_path, source)
    assert graphs == [GOLD, SECOND]
    assert choice in said


def test_one_dialogue_alone_and_one_with_no_id(tmp_path):
    assert converted(tmp_path, GOLD)[0] == [GOLD]
    graphs, said = converted(tmp_path, INPUTS / "11-json-shapes/no-id.json")
    assert graphs == [GOLD | {"id": "no-id-1"}]
    assert "1 dialogue with no id, named by position, as in no-id-1." in said


def test_a_folder_may_hold_them_and_a_split_stays_in_the_files_name(tmp_path):
    files = {"a.jsonl": json.dumps(GOLD), "b.json": json.dumps({"dev": [GOLD], "test": [GOLD]}), "c.jsonl": '{"a": 1}'}
    material = gather(walk(save(tmp_path, {name: text.encode() for name, text in files.items()})))
    assert ([file for file, _ in material.dialogues], material.skipped) == (
        ["a.jsonl", "b.json (dev)", "b.json (test)"],
        1,
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (f"{json.dumps(GOLD)}\n\n{json.dumps(SECOND)[:-9]}", "in.json, line 3: the JSON is cut off."),
        ('{\n "edus": []\n}\n{\n "edus": [', "in.json, line 5: the JSON is cut off."),
        ({"rows": [1], "size": 1}, "it holds no dialogue, .* Its keys are “rows” and “size”."),
        (
            [{"edus": GOLD["edus"], "a": GOLD["relations"], "b": GOLD["relations"]}],
            "links under “a” and “b”. Keep only",
        ),
    ],
    ids=["cut off", "cut off after a value", "no dialogue", "ambiguous"],
)
def test_what_cannot_be_read_is_named(tmp_path, source, message):
    with pytest.raises(CommandError, match=message):
        converted(tmp_path, source)


def test_unknown_fields_and_repeated_links_are_listed_as_left_out(tmp_path):
    edus = [edu | {"act": "offer"} for edu in GOLD["edus"]]
    links = [link | {"by": "ann"} for link in GOLD["relations"]] + GOLD["relations"][:1]
    graphs, said = converted(tmp_path, [GOLD | {"edus": edus, "relations": links, "_id": 9}])
    assert graphs == [GOLD]
    assert said.splitlines()[1:] == [
        "Left out: in.json: the field “_id” of dialogues (1).",
        "Left out: in.json: the field “act” of units (7).",
        "Left out: in.json: the field “by” of links (6).",
        "Left out: in.json: relations that repeat another (1).",
    ]


def test_a_corpus_keeps_its_own_links_and_says_that_there_are_predictions(tmp_path):
    graphs, said = converted(tmp_path, INPUTS / "2-other-key/both.json")
    assert graphs == [GOLD]
    assert "the links were read from “relations”, and not from “pred_relations”." in said


def test_a_round_trip_says_what_it_renames_and_keeps_an_empty_speaker(tmp_path):
    edus = [("", "any : wood"), ("bo", "no")]
    save(tmp_path, {"in.json": dialogues(dialogue("d", edus, [(0, 1, "QAP")]))})
    said = convert(tmp_path / "in.json", "--to", "glozz", "-o", tmp_path / "d.aa")
    assert "under their usual names: “QAP” as Question-answer_pair." in said
    assert converted(tmp_path, tmp_path / "d.aa")[0] == [dialogue("d", edus, [(0, 1, "Question-answer_pair")])]


def test_moves_of_a_speaker_who_is_not_the_builder_are_pointed_out(tmp_path):
    graphs, said = converted(tmp_path, [dialogue("d", [("Buil", "place red 0 1 2")], [])])
    assert graphs[0]["edus"] == [{"speaker": "Buil", "text": "place red 0 1 2"}]
    assert "was read as speech. Its speaker is “Buil”." in said


def test_convert_says_what_it_skipped_and_that_one_id_has_two_graphs(tmp_path):
    files = {"a.json": dialogues(GOLD), "b.json": dialogues(GOLD | {"relations": []}), "c.json": b'[{"id": "c", "ed'}
    graphs, said = converted(tmp_path, save(tmp_path / "in", files))
    assert [len(graph["relations"]) for graph in graphs] == [6, 0]
    assert "Several files have different graphs for 1 id, such as game-1. All were kept." in said
    assert "Skipped 1 file of no known format." in said


def test_many_notes_of_one_kind_hide_none_of_another():
    with taking_notes((notes := []).append):
        for number in range(20):
            note(f"Saved {number}.")
        note("Masked.", "masks")
    assert (len(notes), notes[-1]) == (MOST_NOTES + 2, "Masked.")
