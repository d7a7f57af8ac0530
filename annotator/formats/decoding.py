"""The one place where bytes become text, JSON or XML. Every reader starts here."""

import codecs
import re
from typing import TypeVar
from xml.etree.ElementTree import Element, ParseError

import msgspec
from defusedxml.ElementTree import fromstring

from annotator.errors import InputError
from annotator.limits import MAX_DEPTH, MAX_ELEMENTS, MAX_VALUES

T = TypeVar("T")

# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_UTF8_SEQUENCE = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}")
_DECLARATION = re.compile(r"<\?xml[^>]*\?>")
_WHOLE = re.compile(r"\s*([-+]?[0-9]{1,9})(?:\.0*)?\s*")
_ESCAPED_NUL = re.compile(r"(?<!\\)(?:\\\\)*\\u0000")


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:200]
    if head[1::2].count(0) > len(head) / 4 and 0 not in head[::2]:
        return "utf-16-le"
    if head[::2].count(0) > len(head) / 4 and 0 not in head[1::2]:
        return "utf-16-be"
    return "utf-8"


def _line(text: str, offset: int) -> str:
    number = text.count("\n", 0, offset) + 1
    return f"line {number}"


def decode_text(data: bytes, file: str, *, keep_line_ends: bool = False) -> str:
    """Text from UTF-8, UTF-16, UTF-32 or Windows-1252, with `\\n` ending each line.

    Statistical detectors misread short files, so this follows rules. Windows-1252 is used only when
    nothing in the file is UTF-8, because a mixture has no right reading.
    """
    if len(data) > MAX_VALUES and sum(map(data.count, b"\n\r\t,;|[{")) > MAX_VALUES:
        raise InputError(file, f"it holds more than the limit of {MAX_VALUES:,} lines, cells or values.")
    encoding = _encoding(data)
    try:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            if encoding != "utf-8" or _UTF8_SEQUENCE.search(data):
                raise
            text = data.decode("cp1252")
    except UnicodeDecodeError as error:
        before = data[: error.start].decode(encoding, "replace")
        cause = "the text is damaged or mixes encodings. Save it as UTF-8."
        raise InputError(file, cause, _line(before, len(before))) from None
    if "\r" in text and not keep_line_ends:
        text = re.sub(r"\r+\n|\r", "\n", text)
    if "\0" in text:
        raise InputError(file, "this is not text: it holds a NUL character.", _line(text, text.index("\0")))
    return text.lstrip("\ufeff")


def decode_json(data: bytes, file: str, shape: type[T]) -> T:
    """JSON checked against a type. Numbers may be written `3`, `3.0` or `"3"`."""
    text = decode_text(data, file)
    if not text or text.isspace():
        raise InputError(file, "the file is empty.")
    if "\\u0000" in text and (nul := _ESCAPED_NUL.search(text)):
        raise InputError(file, "text cannot hold a NUL character.", _line(text, nul.start()))
    try:
        return msgspec.json.decode(text, type=shape, strict=False)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at ")
        raise InputError(file, f"{cause}.", f"at {path.strip('`')}" if path else "") from None
    except msgspec.DecodeError as error:
        offset = re.search(r" \(byte (\d+)\)", str(error))
        before = text.encode()[: int(offset[1])].decode(errors="ignore") if offset else text
        cause = str(error).replace(offset[0], "") if offset else "the JSON is cut off"
        raise InputError(file, f"{cause}.", _line(before, len(before))) from None
    except RecursionError:
        raise InputError(file, "the JSON is nested too deeply.") from None


def decode_xml(data: bytes, file: str) -> Element:
    """The file's elements under a root that is added here, with no namespaces in their tags.

    Targets have no root of their own. Adding one also makes a DOCTYPE, and so any entity, a syntax error.
    """
    text = _DECLARATION.sub("", decode_text(data, file), count=1)
    if text.count("<") - text.count("</") > MAX_ELEMENTS:
        raise InputError(file, f"it holds more than the limit of {MAX_ELEMENTS:,} XML elements.")
    try:
        root = fromstring(f"<file>{text}</file>")
    except ParseError as error:
        cause = "a DOCTYPE is not allowed" if "<!DOCTYPE" in text else str(error).split(":")[0]
        raise InputError(file, f"the XML is damaged or cut off ({cause}).", f"line {error.position[0]}") from None
    level = list(root)
    for _ in range(MAX_DEPTH):
        for element in level:
            element.tag = element.tag.rpartition("}")[2]
        if not (level := [child for element in level for child in element]):
            return root
    raise InputError(file, f"the XML is nested deeper than the limit of {MAX_DEPTH} levels.")


def whole_number(element: Element, attribute: str, file: str, place: str) -> int:
    if not (number := _WHOLE.fullmatch(value := element.get(attribute, ""))):
        raise InputError(file, f"{attribute} must be a whole number, not {value!r}.", place)
    return int(number[1])
