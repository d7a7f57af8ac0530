"""Chat tables and lists of messages. All the dialogues are invented."""

import csv
import io
import json
from pathlib import PurePosixPath

import pytest

from annotator.errors import InputError
from annotator.formats.corpora import Casting
from annotator.formats.files import File
from annotator.formats.gathering import gather
from annotator.formats.material import Material
from annotator.formats.tables import write_workbook
from annotator.notes import taking_notes
from tests.chat_files import HELP, TOURS, lines, said

ROWS = list(csv.reader(io.StringIO(TOURS.decode())))


def read(files, *, chosen=True, corpus=""):
    """The material, and the notes as one text."""
    notes = []
    given = (File(PurePosixPath(name), lambda data=data: data, chosen) for name, data in files.items())
    with taking_notes(notes.append):
        return gather(given, into=Material(casting=Casting(corpus))), "\n".join(notes)


def table(*rows, header="dialogue,speaker,text"):
    return read({"t.csv": "\n".join([header, *rows]).encode()})


def spoken(material):
    return {game.id: [(each.speaker, each.text) for each in game.events] for game in material.games}


def test_a_column_of_roles_beside_the_speakers_is_not_passed_over_in_silence():
    material, notes = table("1,P01,Guide,Bonjour.", header="dialogue,Speaker,Role,text")
    assert spoken(material) == {"1": [("P01", "Bonjour.")]}
    assert "“role” was not read. If people are to go by their roles, remove the column “Speaker”." in notes
    assert "not read" not in table("1,Guide,Bonjour.", header="dialogue,Role,text")[1]


def test_interleaved_rows_become_dialogues_with_their_times_and_splits():
    material, notes = read({"tours.csv": TOURS})
    first, second = material.games
    assert [(each.speaker, each.time) for each in first.events] == [
        ("Visiteur", 0),
        ("Guide", 7),
        ("Passante", 9),
        ("Guide", 30),
    ]
    assert [each.text for each in second.events] == ["أين السوق؟", "بعد الجسر."]
    assert [(game.id, game.split) for game in material.games] == [("1", "val"), ("2", "train")]
    assert (material.corpora["tours"].arena, notes) == (None, "tours.csv: the split “dev” was read as val.")


def separated(separator):
    csv.writer(out := io.StringIO(), delimiter=separator).writerows(ROWS)
    return out.getvalue()


RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
FORMS = {
    "tours.tsv": separated("\t").encode(),
    "tours.txt": separated("\t").encode("utf-16"),
    "tours.csv": f"Visites de mai\n\n{separated(';')}".encode("utf-8-sig"),
    "tours.xlsx": write_workbook({"Notes": [["Read me"]], "Chat": ROWS}),
    "tours.jsonl": lines(*RECORDS),
    "tours.json": json.dumps(RECORDS, indent=2).encode(),
}


@pytest.mark.parametrize("chosen", [True, False])
@pytest.mark.parametrize("name", FORMS)
def test_every_kind_of_table_gives_the_same(name, chosen):
    material, _ = read({name: FORMS[name]}, chosen=chosen)
    assert (material.games, material.skipped) == (read({"tours.csv": TOURS})[0].games, 0)


def test_other_tables_in_a_folder_are_skipped_and_a_chosen_one_says_what_it_lacks():
    others = {"people.csv": b"name,age\nann,3\n", "people.xlsx": write_workbook({"a": [["name"], ["ann"]]})}
    material, _ = read(others | {"g.txt": b"game-1\n<Architect> hi\n"}, chosen=False)
    assert (list(material.transcripts), material.skipped) == (["game-1"], 2)
    for name, data in others.items():
        with pytest.raises(InputError, match="needs a header row with the columns dialogue, speaker and text"):
            read({name: data})


def test_other_names_of_columns_are_noted():
    material, notes = table("hi,7.0,Ann,x", "ho,7,ann ,y", header="Utterance,Conversation ID,Author,mood")
    assert spoken(material) == {"7": [("Ann", "hi"), ("Ann", "ho")]}
    assert "“Conversation ID” as dialogue, “Author” as speaker and “Utterance” as text" in notes
    assert "“ann” was taken to be “Ann”" in notes


def test_blank_cells():
    material, notes = table("007,A,None", ",B,NA", "007,A,", "8,,0")
    assert spoken(material) == {"007": [("A", "None"), ("B", "NA")], "8": [("Unknown", "0")]}
    assert len(notes.splitlines()) == 3
    material, _ = table("1,A,a", "2,B,b", ",B,whose?", "1,A,c")
    assert spoken(material) == {"1": [("A", "a"), ("A", "c")], "2": [("B", "b")]}
    assert str(*material.refused) == "t.csv, dialogue with no id, line 4: the dialogue is blank in 1 row."


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.5", '"2,5"'], [("a", 1.5), ("b", 2.5)]),
        (["1700000009000", "1700000001500"], [("b", 0), ("a", 7.5)]),
        (["2024-05-01T10:00:00+02:00", "2024-05-01T08:00:05Z"], [("a", 0), ("b", 5)]),
        (["01/02/2024 11:59:00 AM", "01/02/2024 12:01:00 PM"], [("a", 0), ("b", 120)]),
        (["45413.4166666667", "45413.4167476852"], [("a", 0), ("b", 7)]),
        (["23:59", "00:01"], [("a", None), ("b", None)]),
        (["noon", "3"], [("a", None), ("b", None)]),
        (["4", ""], [("a", 4), ("b", None)]),
    ],
)
def test_times(cells, expected):
    material, notes = table(f"1,A,a,{cells[0]}", f"1,B,b,{cells[1]}", header="dialogue,speaker,text,time")
    assert [(each.text, each.time) for each in material.games[0].events] == expected
    assert ("could not be read" in notes) == (expected[0][1] is None)


def test_turn_numbers_order_the_rows_only_if_they_differ():
    material, _ = table("1,A,b,10", "1,B,a,9", "2,A,c,1", "2,A,d,2", "2,B,e,1", header="dialogue,speaker,text,turn")
    assert ["".join(each.text for each in game.events) for game in material.games] == ["ab", "cde"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["2,A,a,pilot"], "its split is “pilot”, and the splits are train, val and test"),
        (["2,A,a,train", "2,B,b,test"], "its rows are in the splits “test” and “train”"),
        ([f"2,{'A' * 101},a,"], "has 101 characters, and the limit is 100"),
    ],
)
def test_a_faulty_dialogue_is_refused_alone(rows, cause):
    material, _ = table("1,A,fine,Validation", "1,B,too,", *rows, header="dialogue,speaker,text,split")
    [refusal] = material.refused
    assert ([(game.id, game.split) for game in material.games], refusal.document) == ([("1", "val")], "dialogue 2")
    assert cause in refusal.cause


def test_names_of_files_give_splits_only_side_by_side():
    train, dev = (f"dialogue,speaker,text\n1,A,{text}\n".encode() for text in "ab")
    material, notes = read({"tours_train.csv": train, "tours_dev.csv": dev, "test.csv": dev})
    found = [(game.corpus, game.id, game.split) for game in material.games]
    assert found == [("tours", "1", "train"), ("tours", "1#2", "val"), ("test", "1", "")]
    assert "1 id came more than once" in notes
    assert [game.id for game in read({"a.csv": train, "b.csv": train}, corpus="One")[0].games] == ["1"]


def test_lists_of_messages():
    material, notes = read({"help.jsonl": HELP})
    assert spoken(material) == {
        "7": [("system", "Be brief."), ("user", "Which way?"), ("assistant", "Left.")],
        "help-2": [("user", "And this?"), ("assistant", "Up.")],
    }
    assert "1 dialogue with no id" in notes
    assert material.left_out == ["help.jsonl: parts of messages that are not text (1)"]


ONE = {"messages": said(("user", "a"), ("assistant", None), ("assistant", "b")), "tools": [{"name": "map"}]}


@pytest.mark.parametrize(
    "data",
    [
        lines(ONE),
        b"```json\n" + lines(ONE) + b"```\n",
        json.dumps([ONE], indent=2).encode(),
        json.dumps({"data": [ONE], "version": 2}, indent=2).encode(),
        lines({"conversations": [{"from": "user", "value": "a"}, {"from": "assistant", "value": "b"}]}),
    ],
)
def test_layouts_of_messages(data):
    assert spoken(read({"x.json": data})[0]) == {"x-1": [("user", "a"), ("assistant", "b")]}


def test_a_faulty_list_is_refused_alone_and_a_cut_file_altogether():
    material, _ = read({"x.jsonl": lines(ONE, {"messages": [{"content": "whose?"}]}, {"messages": []}, {"id": "n"})})
    assert [each.where for each in material.refused] == ["dialogue x-2, message 0", "dialogue x-3", "dialogue n"]
    with pytest.raises(InputError, match="line 2: each line must be one whole JSON object"):
        read({"x.jsonl": HELP[:-9]})
