"""What text may hold. Every way in checks it here.

Neither PostgreSQL nor UTF-8 can hold all that a Python string can, so NUL and lone surrogates are
refused. Where nobody could correct them, as in a model's reply or an old backup, they are mended.
Other control characters come with pasted text and are kept. Writers of XML and XLSX replace them.
"""

import re
from typing import Any

from msgspec import Struct
from msgspec.json import encode as json_encode

from annotator.limits import MAX_OUTPUT, MAX_TEXT

REPLACEMENT = "\ufffd"
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# All that XML lacks.
UNPRINTABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

# The first two branches pass over an escaped backslash and a whole pair.
_JSON_ESCAPE = re.compile(
    r"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\u(0000|d[89a-f][0-9a-f]{2})", re.IGNORECASE
)
_MAYBE_JSON_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")


def name_of(character: str) -> str:
    if character == "\0":
        return "a NUL character"
    kind = "broken" if UNSTORABLE.match(character) else "control"
    return f"a {kind} character (U+{ord(character):04X})"


def text_fault(text: str, *, longest: int = MAX_TEXT, printable: bool = False) -> str | None:
    """Why this text cannot be taken, in words that follow its name."""
    if len(text) > longest:
        return f"has {len(text):,} characters, and the limit is {longest:,}"
    if found := (UNPRINTABLE if printable else UNSTORABLE).search(text):
        return f"cannot hold {name_of(found[0])}"
    return None


def output_fault(text: str) -> str | None:
    """An output is judged blind, and a control character's box would give its system away."""
    return text_fault(text, longest=MAX_OUTPUT, printable=True)


def _is_plainly_sound(value: object) -> bool:
    """Encoding it is far quicker than walking it, and shows every kind of fault."""
    try:
        encoded = json_encode(value)
    except (TypeError, ValueError):  # a broken character, or something that JSON lacks
        return False
    return len(encoded) <= MAX_TEXT and b"\\u0000" not in encoded


def find_fault(value: object, place: str = "$") -> tuple[str, str] | None:
    """The place and the fault of the first bad text in something that was decoded."""
    if isinstance(value, str):
        fault = text_fault(value)
        return (place, fault) if fault else None
    if _is_plainly_sound(value):
        return None
    if isinstance(value, Struct):
        names = zip(value.__struct_fields__, value.__struct_encode_fields__, strict=True)
        value = {written: getattr(value, name) for name, written in names}
    if isinstance(value, dict):
        for key, item in value.items():
            if found := find_fault(key, place) or find_fault(item, f"{place}.{key}"):
                return found
    elif isinstance(value, list | tuple):
        for number, item in enumerate(value):
            if found := find_fault(item, f"{place}[{number}]"):
                return found
    return None


def mend(text: str) -> str:
    return UNSTORABLE.sub(REPLACEMENT, text)


def mend_all(value: Any) -> Any:
    """Every text in a JSON value, keys included."""
    if isinstance(value, dict):
        return {mend_all(key): mend_all(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [mend_all(item) for item in value]
    return mend(value) if isinstance(value, str) else value


def unstorable_escape(json: str) -> tuple[int, str] | None:
    """Where JSON first spells a character that cannot be stored, and that character."""
    escapes = _JSON_ESCAPE.finditer(json) if _MAYBE_JSON_ESCAPE.search(json) else ()
    return next(((each.start(), chr(int(each[1], 16))) for each in escapes if each[1]), None)


def mend_escapes(json: str, replacement: str = REPLACEMENT) -> str:
    return _JSON_ESCAPE.sub(lambda each: replacement if each[1] else each[0], json)
