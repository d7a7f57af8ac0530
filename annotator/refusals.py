"""Saying in plain words which limit of a type a value has passed."""

import ast
import re
from typing import Any

import msgspec

_BOUND = re.compile(r"Expected `(\w+)`( of length)? (<=|>=|<|>) (\S+)")
_PATTERN = re.compile(r"Expected `str` matching regex (.+)")
_STEP = re.compile(r"\.(\w+)|\[(\d+|\.\.\.)\]")
_COMPARISONS = {
    "<=": "can {} at most",
    ">=": "must {} at least",
    "<": "must {} less than",
    ">": "must {} more than",
}
_EMPTY = "cannot be empty"
_PATTERNS = {
    r"\S": _EMPTY,
    r"^\S(.*\S)?\Z": "must be one line of text, with no space at either end",
    r"^\w{1,60}\Z": "must be 1 to 60 letters, digits or underscores",
    r"^(https?://\S+)?\Z": "must be an address that starts with http:// or https://",
}


def _value_at(value: Any, path: str) -> Any:
    for key, index in _STEP.findall(path):
        if key and isinstance(value, dict):
            value = value.get(key)
        elif index.isdigit() and isinstance(value, list | tuple):
            value = value[int(index)]
        else:
            return None
    return value


def _number(value: float) -> str:
    return f"{int(value):,}" if value % 1 == 0 and abs(value) < 10**15 else str(value)


def _subject(path: str) -> str:
    keys = [key for key, _ in _STEP.findall(path) if key]
    if not keys:
        return "the value"
    return f"an entry of “{keys[-1]}”" if path.endswith("]") else f"“{keys[-1]}”"


def _passed_bound(bound: re.Match[str], path: str, value: Any) -> str:
    kind, is_length, sign, limit = bound.groups()
    subject = _subject(path)
    comparison = _COMPARISONS[sign]
    if is_length and (sign, limit) == (">=", "1"):
        return f"{subject} {_EMPTY}"
    limit = _number(float(limit))
    key = path.rpartition(".")[2]
    if not is_length:
        rule = f"{subject} {comparison.format('be')} {limit}"
    elif kind == "str":
        rule = f"{subject} {comparison.format('have')} {limit} characters"
    elif key.endswith(("s", "criteria")):
        rule = f"there {comparison.format('be')} {limit} {key}"
    else:
        rule = f"{subject} {comparison.format('have')} {limit} entries"
    found = len(value) if is_length and value is not None else value
    return f"{rule}, not {_number(found)}" if isinstance(found, int | float) else rule


def cause_and_path(error: msgspec.ValidationError, value: object = None) -> tuple[str, str]:
    """`value` is all that was checked. With it, the cause says how much was given."""
    cause, _, path = str(error).partition(" - at ")
    path = path.strip("`")
    if bound := _BOUND.fullmatch(cause):
        cause = _passed_bound(bound, path, _value_at(value, path))
    elif pattern := _PATTERN.fullmatch(cause):
        rule = _PATTERNS.get(ast.literal_eval(pattern[1]), "is not in a form that is allowed")
        cause = f"{_subject(path)} {rule}"
    return cause, path


def refusal(error: msgspec.ValidationError, value: object = None) -> str:
    """A sentence for someone who filled in a form, to whom a path in JSON says nothing."""
    cause, _ = cause_and_path(error, value)
    return f"{cause[:1].upper()}{cause[1:]}."
