"""The one place where bytes become text, JSON or XML. Every reader starts here."""

import re
from typing import TypeVar
from xml.etree.ElementTree import Element, ParseError

import msgspec
from defusedxml.ElementTree import fromstring

from annotator.errors import InputError
from annotator.limits import MAX_DEPTH, MAX_ELEMENTS, MAX_VALUES
from annotator.notes import note
from annotator.refusals import cause_and_path
from annotator.spelling import whole
from annotator.text import find_fault, name_of, text_fault, unstorable_escape

T = TypeVar("T")

_WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", *_WIDE, "cp1252")
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]")
_DECLARATION = re.compile(r"<\?xml[^>]*\?>")


def unix_lines(text: str) -> str:
    return re.sub(r"\r+\n|\r", "\n", text) if "\r" in text else text


def _line(text: str, offset: int) -> str:
    number = text.count("\n", 0, offset) + 1
    return f"line {number}"


def _encoding(data: bytes) -> str:
    import chardet  # late, since most commands and requests read no file

    whole_file = len(data) or 1
    found = chardet.detect(data, max_bytes=whole_file, include_encodings=_ENCODINGS)
    # It names none for what looks binary, such as a table that starts “BM25”, as bitmaps do.
    return found["encoding"] or "utf-8"


def _note_guess(text: str, file: str) -> None:
    """Any other old code page reads as Windows-1252 too, so the note shows a piece to judge by."""
    if first := _BEYOND_ASCII.search(text):
        at = first.start()
        piece = text[max(at - 15, text.rfind("\n", 0, at) + 1) : at + 15].partition("\n")[0]
        how = f"{file} is not Unicode, so it was read as Windows-1252"
        cure = "If that is garbled, save the file as UTF-8 and give it again."
        note(f"{how}: {_line(text, at)} has “{piece}”. {cure}")


def glance(data: bytes) -> str:
    """Enough of a reading to recognise even a damaged file, whose reader then names the fault."""
    return unix_lines(data.decode(_encoding(data), "replace")).lstrip("\ufeff")


def count_values(data: bytes) -> int:
    return sum(map(data.count, b"\n\r\t,;|[{"))


def refuse_many_values(data: bytes, file: str) -> None:
    if len(data) > MAX_VALUES and count_values(data) > MAX_VALUES:
        cause = f"it holds more than the limit of {MAX_VALUES:,} lines, cells or values."
        raise InputError(file, cause)


def decode_text(data: bytes, file: str, *, keep_line_ends: bool = False) -> str:
    """Text from UTF-8, UTF-16, UTF-32 or Windows-1252, with `\\n` ending each line."""
    refuse_many_values(data, file)
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        before = data[: error.start].decode(encoding, "replace")
        cause = "the text is damaged, or in an encoding that cannot be read. Save it as UTF-8."
        raise InputError(file, cause, _line(before, len(before))) from None
    if not keep_line_ends:
        text = unix_lines(text)
    if "\0" in text:
        place = _line(text, text.index("\0"))
        raise InputError(file, "this is not text: it holds a NUL character.", place)
    if encoding == "Windows-1252":
        _note_guess(text, file)
    return text.lstrip("\ufeff")


def check_texts(value: T, file: str) -> T:
    """What was decoded from JSON, if every text in it can be taken."""
    if found := find_fault(value):
        raise InputError(file, f"the text {found[1]}.", f"at {found[0]}")
    return value


def check_name(name: str, longest: int, file: str) -> None:
    if fault := text_fault(name, longest=longest):
        raise InputError(file, f"the name {name[:40]!r} {fault}.")


def invalid_json(
    error: msgspec.ValidationError, file: str, root: str = "$", value: object = None
) -> InputError:
    """`root` is the path, in its file, of the `value` that was checked."""
    cause, within = cause_and_path(error, value)
    path = root + within.removeprefix("$")
    return InputError(file, f"{cause}.", "" if path == "$" else f"at {path}")


def decode_json(data: bytes, file: str, shape: type[T]) -> T:
    """JSON as a program writes it, checked against a type. `loose_json` takes other spellings."""
    return parse_json(decode_text(data, file), file, shape)


def parse_json(text: str, file: str, shape: type[T]) -> T:
    if not text or text.isspace():
        raise InputError(file, "the file is empty.")
    if escape := unstorable_escape(text):
        raise InputError(file, f"text cannot hold {name_of(escape[1])}.", _line(text, escape[0]))
    data = text.encode()
    del text  # with one wide character in it, it takes up to four times the room
    try:
        return msgspec.json.decode(data, type=shape, strict=False)
    except msgspec.ValidationError as error:
        raise invalid_json(error, file) from None
    except msgspec.DecodeError as error:
        offset = re.search(r" \(byte (\d+)\)", str(error))
        before = (data[: int(offset[1])] if offset else data).decode(errors="ignore")
        cause = str(error).replace(offset[0], "") if offset else "the JSON is cut off"
        raise InputError(file, f"{cause}.", _line(before, len(before))) from None
    except RecursionError:
        raise InputError(file, "the JSON is nested too deeply.") from None


def decode_xml(data: bytes, file: str) -> Element:
    """The file's elements under an added root. Names are in lower case, with no namespaces.

    Targets have no root of their own. Adding one also makes a DOCTYPE, and so any entity, an error.
    """
    text = _DECLARATION.sub("", decode_text(data, file), count=1)
    if text.count("<") - text.count("</") > MAX_ELEMENTS:
        raise InputError(file, f"it holds more than the limit of {MAX_ELEMENTS:,} XML elements.")
    try:
        root = fromstring(f"<file>{text}</file>")
    except ParseError as error:
        cause = "a DOCTYPE is not allowed" if "<!DOCTYPE" in text else str(error).split(":")[0]
        place = f"line {error.position[0]}"
        raise InputError(file, f"the XML is damaged or cut off ({cause}).", place) from None
    level = list(root)
    for _ in range(MAX_DEPTH):
        for element in level:
            element.tag = element.tag.rpartition("}")[2].lower()
            element.attrib = {name.lower(): value for name, value in element.attrib.items()}
        if not (level := [child for element in level for child in element]):
            return root
    raise InputError(file, f"the XML is nested deeper than the limit of {MAX_DEPTH} levels.")


def whole_number(element: Element, attribute: str, file: str, place: str) -> int:
    if (number := whole(value := element.get(attribute, ""))) is None:
        raise InputError(file, f"{attribute} must be a whole number, not {value!r}.", place)
    return number
