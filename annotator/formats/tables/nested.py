"""Lists and objects that a program wrote into one cell, as JSON, Python, NumPy or R spell them."""

import ast
import re
from typing import Any

import msgspec

from annotator.text import mend_all

Nested = list[Any] | dict[str, Any]

_CALL = re.compile(r"(?:c|list|array|frozenset|set)\((.*?)(?:, dtype=[\w<>']+)?\)", re.DOTALL)
_STRING = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
# NumPy prints no commas, and Python would read its strings as one.
_WITHOUT_COMMAS = re.compile(rf"\[(?:{_STRING})(?:\s+(?:{_STRING}))+\]")
_NUMPY_SCALAR = re.compile(rf"({_STRING})|np\.\w+\(({_STRING}|[^()]*)\)")
_STRING_OR_SPACE = re.compile(rf"({_STRING})|\xa0")  # text that was pasted has no-break spaces
_MOST_LEVELS = 20


def _plain(value: object, levels: int = _MOST_LEVELS) -> Any:
    """As JSON would hold it."""
    if not levels:
        raise ValueError("nested too deeply")
    if isinstance(value, dict):
        return {str(key): _plain(each, levels - 1) for key, each in value.items()}
    if isinstance(value, set):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple):
        return [_plain(each, levels - 1) for each in value]
    if not isinstance(value, str | int | float | None):
        raise TypeError("JSON has no such value")
    return value


def _python(text: str) -> object:
    text = _STRING_OR_SPACE.sub(lambda found: found[1] or " ", text)
    if call := _CALL.fullmatch(text):
        text = call[1] if call[1].startswith(("[", "{")) else f"[{call[1]}]"
    if _WITHOUT_COMMAS.fullmatch(text):
        text = f"[{', '.join(re.findall(_STRING, text))}]"
    if "np." in text:
        text = _NUMPY_SCALAR.sub(lambda found: found[1] or found[2], text)
    return ast.literal_eval(text)


def nested_in(cell: str) -> Nested | None:
    """None for any other text, such as `[laughs]`."""
    text = cell.strip()
    if not text.endswith(("]", "}", ")")) or not (text[0] in "[{(" or _CALL.fullmatch(text)):
        return None
    for read in (msgspec.json.decode, _python):
        try:
            value = _plain(read(text))
        except (
            msgspec.DecodeError,
            ValueError,
            SyntaxError,
            TypeError,
            RecursionError,
            MemoryError,
        ):
            continue
        if isinstance(value, list | dict):
            mended: Nested = mend_all(value)  # an escape can spell what no text may hold
            return mended
    return None
