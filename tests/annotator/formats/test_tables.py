import io
import re
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.errors import InputError
from annotator.formats.tables import read_table, write_csv, write_workbook

COLUMNS = {"game": ("dialogue id",), "text": ()}
EXPECTED = [("1", "café, N/A"), ("2", "None"), ("3", "")]
CSV = 'game,text\n1,"café, N/A"\n2,None\n3,\n'


def read(data):
    return read_table(data.encode() if isinstance(data, str) else data, "f", COLUMNS, ["game", "text"])


def pairs(data):
    return [(row.cells["game"], row.cells["text"]) for row in read(data)]


def xlsx(*sheets):
    book, out = openpyxl.Workbook(write_only=False), io.BytesIO()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"S{number}")
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        CSV,
        CSV.replace("\n", "\r\n").encode("utf-8-sig"),
        CSV.replace("\n", "\r").encode("cp1252"),
        "game\ttext\n1\tcafé, N/A\n2\tNone\n3\n".encode("utf-16"),
        "sep=;\nText;Dialogue_ID;note\ncafé, N/A;1;x\nNone;2\n;3\n;;\n",
        '# A "title\n\n"game", "text"\n1, "café, N/A"\n\ngame,text\n2,None\n3,,\n',
        '{"game": 1.0, "text": "café, N/A"}\n\n{"text": "None", "game": 2}\n{"game": "3", "text": null}',
        '```json\n[{"game": 1, "text": "café, N/A"},\n{"game": 2, "text": "None"}, {"game": 3, "text": NaN}]\n```',
        f"Here you are:\n\n```csv\n{CSV}```\n\nDo you want more, or less, of it?\n",
        "| game | text |\n|---|:--|\n|1|café, N/A|\n|2|None|\n|3||\n",
        xlsx([["notes"]], [["A title"], ["game", "text"], [1.0, "café, N/A", "a remark"], [2, "None"], [3]]),
        xlsx([["game", "text"], [1, "café, N/A"]], [["text", "game"], ["None", 2], [None, 3]]),
    ],
    ids=range(12),
)
def test_a_table_reads_the_same_however_it_was_saved(data):
    assert pairs(data) == EXPECTED


def test_a_workbook_that_understates_its_size_is_read_whole():
    source, out = zipfile.ZipFile(io.BytesIO(xlsx([["game", "text"], *EXPECTED]))), io.BytesIO()
    with zipfile.ZipFile(out, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, re.sub(rb'<dimension ref="[^"]*"', b'<dimension ref="A1:B2"', source.read(name)))
    assert pairs(out.getvalue()) == EXPECTED


def test_text_that_looks_like_syntax_stays_text():
    assert pairs('game\ttext\n1\t"up" is NaN\n') == [("1", '"up" is NaN')]
    assert pairs('game\ttext\n1\t"up\n2\tdown"\n') == [("1", '"up'), ("2", 'down"')]
    assert pairs('game\ttext\n1\t"up\n""left"""\n') == [("1", 'up\n"left"')]
    assert pairs('{"game": 1, "text": "a \\" NaN # //"}') == [("1", 'a " NaN # //')]
    assert pairs('```\ngame,text\n1,"a\n```\nb"\n```\n') == [("1", "a\n```\nb")]
    assert pairs("game,text\n#1,//\n") == [("#1", "//")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "f: the file is empty."),
        ("game,text\n", "f: it has no rows."),
        ("game,words\n1,a\n", "f: no header row has the columns game, text."),
        ("game,text,Text\n1,a,b\n", "f, line 1: two columns are called 'text'."),
        ('game,text\n1,"a\nb"\n2,up, then left\n', "f, line 4: it has 3 cells, but the header has 2."),
        ('game,text\n1,"a\n2,b\n', "f, line 2: a quoted cell is not closed"),
        ('{"game": 1, "text": "a"}\n{"game": 2', "f, line 2: each line must be one whole JSON object."),
        ('[{"game": 1}]', "f, entry 1: it has no 'text'."),
        ('{"game": 1, "text": {"best": "a"}}', "f, line 1: its 'text' must be text or a number"),
        (b"PK\x03\x04 cut off", "f: it is not an XLSX workbook"),
        (b"PK\x03\x04 mimetypeapplication/vnd.oasis.opendocument.spreadsheet", "f: this is an OpenDocument file."),
        ("ï»¿game,text\n1,cafÃ©", "f, line 1: a spreadsheet opened this UTF-8 file as Windows-1252"),
        (b"\xd0\xcf\x11\xe0", "f: this is an old or encrypted Excel file."),
    ],
)
def test_a_bad_table_names_the_place_and_the_cause(data, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(data)


def test_whole_numbers_and_their_places():
    good, bad = read(xlsx([["game", "text"], ["3,0", ""]], [["game", "text"], ["1.000", ""]]))
    assert good.whole_number("game") == 3
    with pytest.raises(InputError, match=r"sheet 'S2', row 2: game '1.000' could be 1 or 1000\."):
        bad.whole_number("game")


def test_a_formula_is_defused_and_a_negative_number_is_not():
    lines = write_csv(["text"], [["=1+1"], ["-1+1"], ["@x"], ["-1"], [-1], [-0.5]]).decode("utf-8-sig").split()
    assert lines == ["text", "'=1+1", "'-1+1", "'@x", "'-1", "-1", "-0.5"]


@given(st.lists(st.sampled_from([*"'\"=-+@,;|\t\n 1.aé#", "_x0041_", "_x000D_"]), max_size=8).map("".join))
@settings(max_examples=60)
def test_what_is_written_reads_back(text):
    assert pairs(write_csv(["game", "text"], [[1, text]])) == [("1", text)]
    assert pairs(write_workbook({"one": [["game", "text"], [1, text]]})) == [("1", text)]
