"""Labels in dialogue JSON and in the table, and the file of Builder dialogue acts."""

import csv
import io
import json

import openpyxl
import pytest
from msgspec.structs import replace

from annotator.errors import InputError
from annotator.formats.builder_acts import CRITERION, LABELS, Act, read_acts
from annotator.formats.dialogue_json import read_dialogues, read_into, write_dialogues
from annotator.formats.exporting import Selection, select_one
from annotator.formats.material import Material
from annotator.formats.registry import WRITERS
from annotator.formats.writing import Authored, Options
from annotator.rubrics.scheme import builder_acts
from annotator.sdrt.graph import Dialogue, Graph, Group, Label, Link, Unit

GRAPH = Graph(
    (
        Unit("u0", 0, "Architect", "🙂 the red arch"),
        Unit("u1", 1, "Builder", "=like so?"),
        Unit("u2", 2, "Builder", "place red 0 1 0", moves=(None,)),
    ),
    (Link("u0", "c0", "Result", "drawn"),),
    (Group("c0", ("u1", "u2")),),
    (
        Label("u0", "referent", "shape", "drawn", (2, 14), ((-1, 1, 0), (0, 1, 0))),
        Label("u0", "topics", "colour", "drawn"),
        Label("u1", "builder_act", "Verification Questions", "suggested", model="tagger", confidence=0.75),
        Label("u2", "fit", "4", "changed", model="tagger", confidence=0.5),
    ),
)


def read(*edus):
    material = Material(strict=True)
    data = json.dumps([{"id": "d", "edus": [{"speaker": "Ann", "text": "a red arch", **edu} for edu in edus]}])
    return read_into(material, data.encode(), "d.json")[0].graph, material.left_out


def test_dialogue_json_keeps_labels_spans_and_confidences():
    export = Selection({"d": [Dialogue("d", GRAPH)]}, Options(multiple=["topics"])).export("json")
    first, second, third = json.loads(export.files["d.json"])[0]["edus"]
    span = {"start": 2, "end": 14, "criterion": "referent", "label": "shape", "blocks": [[-1, 1, 0], [0, 1, 0]]}
    assert (first["labels"], first["spans"]) == ({"topics": ["colour"]}, [span])
    assert (second["labels"], second["label_confidence"]) == ({CRITERION: LABELS[1]}, {CRITERION: 0.75})
    assert third == {"speaker": "Builder", "text": "place red 0 1 0", "labels": {"fit": "4"}}
    [back] = read_dialogues(export.files["d.json"], "d.json")
    assert {label.key for label in back.graph.labels} == {label.key for label in GRAPH.labels}
    assert {(label.origin, label.confidence) for label in back.graph.labels} == {("imported", None), ("imported", 0.75)}
    assert "the mark on labels that are suggestions which nobody has reviewed (1)" in export.left_out


def test_a_unit_with_no_labels_has_no_new_field():
    [written] = json.loads(write_dialogues([Dialogue("d", replace(GRAPH, labels=()))]))
    assert all(list(edu) == ["speaker", "text"] for edu in written["edus"])


def test_labels_as_scripts_write_them():
    graph, _ = read({"Labels": {"fit": 4, "speech act": ["a", "b", "a"], "none": None, "blank": " "}})
    assert [label.key[1:3] for label in graph.labels] == [("fit", "4"), ("speech_act", "a"), ("speech_act", "b")]


def test_other_corporas_fields_of_these_names_are_left_out_as_before():
    graph, left_out = read({"labels": [3, 4], "spans": [[0, 5]]})
    assert graph.labels == ()
    assert left_out == ["d.json: the field “labels” of units (1)", "d.json: the field “spans” of units (1)"]


@pytest.mark.parametrize(
    ("edu", "cause"),
    [
        ({"spans": [{"start": 2, "end": 11, "criterion": "c", "label": "x"}]}, "no part of its 10 characters"),
        ({"spans": [{"start": 2, "end": 2, "criterion": "c", "label": "x"}]}, "no part of"),
        ({"spans": [{"start": 2, "criterion": "c", "label": "x"}]}, "end"),
        ({"labels": {"c": ["a", "b"]}, "label_confidence": {"c": [0.5]}}, "2 labels, but 1 confidences"),
    ],
)
def test_a_faulty_label_is_refused_with_its_cause(edu, cause):
    with pytest.raises(InputError, match=cause):
        read(edu)


@pytest.mark.parametrize("to", [to for to in WRITERS if not to.startswith(("json", "labels"))])
def test_other_formats_say_that_they_leave_labels_out(to):
    left_out = Selection({"d": [Dialogue("d", GRAPH)]}, Options()).export(to).left_out
    assert {"labels on units (3)", "labelled spans of words (1)"} <= set(left_out)


def test_the_table_has_a_row_a_label_of_every_part_and_runs_no_formula():
    selection = Selection({name: [Authored("d", GRAPH, name)] for name in ("ann", "@bo")}, Options())
    rows = list(csv.DictReader(io.StringIO(selection.export("labels-csv").files["labels.csv"].decode("utf-8-sig"))))
    assert [row["annotator"] for row in rows] == ["ann"] * 4 + ["'@bo"] * 4
    assert (rows[1]["words"], rows[1]["blocks"], rows[1]["start"]) == ("the red arch", "(-1,1,0) (0,1,0)", "2")
    assert (rows[2]["text"], rows[2]["origin"], rows[2]["confidence"]) == ("'=like so?", "suggested", "0.75")
    sheet = openpyxl.load_workbook(io.BytesIO(selection.export("labels-xlsx").files["labels.xlsx"])).active
    assert (sheet.max_row, sheet["D4"].value, sheet["D4"].data_type) == (9, "=like so?", "s")


def test_an_excerpt_keeps_the_labels_of_its_units_and_their_numbers():
    table = select_one(Authored("d", GRAPH, "ann"), Options(), 2, 2).export("labels-csv").files["labels.csv"]
    assert table.decode().splitlines()[1:] == ["d,2,Builder,place red 0 1 0,fit,4,,,,,changed,tagger,,ann"]


def test_the_acts_are_read_as_the_criterion_spells_them():
    assert (CRITERION, set(LABELS)) == (builder_acts().name, set(builder_acts().labels))
    data = json.dumps({"b1-a2-c3-4": [["<Builder>  on top? ", "instruction level questions"]]}).encode()
    assert read_acts(data, "f") == {"B1-A2-C3-4": [Act("on top?", "Instruction-level Questions")]}
    with pytest.raises(InputError, match="game g, message 1: “Joke” is none of"):
        read_acts(b'{"g": [["<builder> ha", "Joke"]]}', "f")
