import pytest

from annotator.errors import InputError
from annotator.formats.decoding import decode_json, decode_text, decode_xml


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(encoding, line_end):
    assert decode_text(f"a café{line_end}“by” the door".encode(encoding), "f") == "a café\n“by” the door"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" \n", "f: the file is empty."),
        (b'[\n"a",\n', "f, line 3: the JSON is cut off."),
        (b'[\n"a",\n]', "f, line 3: JSON is malformed: trailing comma"),
        (b'["a", null]', "f, at $[1]: Expected `str`, got `null`."),
        (b'[\n"\\u0000"]', "f, line 2: text cannot hold a NUL"),
        ('["é",\n'.encode() + b'"\xe9"]', "f, line 2: the text is damaged or mixes encodings"),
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
