import pytest

from annotator.errors import InputError
from annotator.formats.decoding import decode_json, decode_text, decode_xml
from annotator.notes import taking_notes


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(encoding, line_end):
    assert decode_text(f"a café{line_end}“by” the door".encode(encoding), "f") == "a café\n“by” the door"


def read(data):
    with taking_notes((notes := []).append):
        return decode_text(data, "f"), notes


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize(
    "text",
    [
        "",
        "é",
        "plain",
        "красный 方块 🙂",
        "BM25,ours",
        "a\x07b",
        '<?xml version="1.0" encoding="windows-1252"?><a/>',
        '<?xml version="1.0" encoding="windows-1252"?><é/>',
    ],
)
def test_unicode_is_read_without_a_note(text, encoding):
    assert read(text.encode(encoding)) == (text, [])


@pytest.mark.parametrize(
    ("data", "piece"),
    [
        ("a\n1,café\nb".encode("cp1252"), "1,café"),
        ("a\n1,привет\nb".encode("cp1251"), "1,ïðèâåò"),
        ("a\n1,café ".encode() + b"\xe9\nb", "1,cafÃ© é"),
    ],
)
def test_any_other_text_gets_a_note_of_how_it_was_read(data, piece):
    how = f"f is not Unicode, so it was read as Windows-1252: line 2 has “{piece}”."
    cure = "If that is garbled, save the file as UTF-8 and give it again."
    assert read(data) == (f"a\n{piece}\nb", [f"{how} {cure}"])


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_end_of_a_long_file_decides_its_encoding(encoding):
    text = "plain\n" * 100_000 + "a café\n"
    assert decode_text(text.encode(encoding), "f") == text


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" \n", "f: the file is empty."),
        (b'[\n"a",\n', "f, line 3: the JSON is cut off."),
        (b'[\n"a",\n]', "f, line 3: JSON is malformed: trailing comma"),
        (b'["a", null]', "f, at $[1]: Expected `str`, got `null`."),
        (b'[\n"\\u0000"]', "f, line 2: text cannot hold a NUL"),
        (b'["a",\n"\x81"]', "f, line 2: the text is damaged, or in an encoding that cannot be"),
    ],
)
def test_bad_json_is_named_with_its_place_and_cause(data, message):
    with pytest.raises(InputError) as raised:
        decode_json(data, "f", list[str])
    assert str(raised.value).startswith(message)


def test_xml_needs_no_root_and_loses_its_namespaces():
    root = decode_xml('<?xml version="1.0" encoding="UTF-16"?><a xmlns="urn:x"/><b/>'.encode("utf-16"), "f")
    assert [element.tag for element in root] == ["a", "b"]


def test_xml_cannot_define_entities():
    with pytest.raises(InputError, match=r"f, line 1: .*DOCTYPE is not allowed"):
        decode_xml(b'<!DOCTYPE a [<!ENTITY x "y">]><a>&x;</a>', "f")
