"""JSON Lines, a JSON list of objects, or an object that holds rows or columns, as a table."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from annotator.errors import InputError
from annotator.formats.decoding import parse_json
from annotator.formats.tables.rows import Row, Wanted, cell_text
from annotator.limits import MAX_VALUES
from annotator.notes import note
from annotator.text import name_of, unstorable_escape

_REMARK = re.compile(r"^[ \t]*(?:```|//|#).*", re.MULTILINE)  # no line of JSON can start so
_START = re.compile(r"\s*(\{|\[\s*[{\]])")
_INDENTED = re.compile(r"\s*\{[ \t]*\n")
_STRING_OR_NAN = re.compile(r'("(?:[^"\\\n]|\\.)*")|\bNaN\b')

Entries = list[tuple[str, dict[str, Any]]]  # each with its place


def is_json(text: str) -> bool:
    return bool(_START.match(_REMARK.sub("", text)))


def _is_objects(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(x, dict) for x in value)


def _by_keys(whole: dict[str, Any], wanted: Wanted) -> Entries:
    """An object of rows or, as pandas writes a table by default, of columns."""
    parts = {k: dict(enumerate(v, 1)) if isinstance(v, list) else v for k, v in whole.items()}
    inner = list(dict.fromkeys(key for part in parts.values() for key in part))
    if len(parts) * len(inner) > MAX_VALUES:
        raise InputError(wanted.file, f"it spans more than the limit of {MAX_VALUES:,} cells.")
    if wanted.fit(list(map(str, inner))) > wanted.fit(list(parts)):
        note(f"{wanted.file}: each key of its object was read as a row.")
        return [(f"entry {k!r}", {"": k} | {str(n): v for n, v in parts[k].items()}) for k in parts]
    note(f"{wanted.file}: each key of its object was read as a column.")
    return [(f"entry {k!r}", {"": k} | {n: p.get(k) for n, p in parts.items()}) for k in inner]


def _in_one_object(whole: dict[str, Any], wanted: Wanted, place: str) -> Entries:
    if wanted.is_row(whole):
        return [(place, whole)]
    lists = [key for key, value in whole.items() if _is_objects(value)]
    if len(lists) == 1 and (not wanted.required or wanted.missing(list(whole))):
        note(f"{wanted.file}: the list under “{lists[0]}” was read as the table.")
        return [(f"entry {number}", entry) for number, entry in enumerate(whole[lists[0]], 1)]
    if len(whole) > 1 and all(isinstance(value, dict | list) for value in whole.values()):
        return _by_keys(whole, wanted)
    return [(place, whole)]


def _whole_object(text: str, file: str) -> dict[str, Any] | None:
    try:
        return parse_json(text, file, dict[str, Any])
    except InputError:
        if _INDENTED.match(text):
            raise
        return None  # it is JSON Lines


def json_objects(text: str, wanted: Wanted) -> Iterator[tuple[str, dict[str, Any]]]:
    file = wanted.file
    text = _REMARK.sub("", text)
    if "NaN" in text:  # how Python writes a missing number
        text = _STRING_OR_NAN.sub(lambda found: found[1] or "null", text)
    if text.lstrip().startswith("["):
        for number, entry in enumerate(parse_json(text, file, list[dict[str, Any]]), 1):
            yield f"entry {number}", entry
        return
    if whole := _whole_object(text, file):
        first_line = text.count("\n", 0, text.index("{")) + 1
        yield from _in_one_object(whole, wanted, f"line {first_line}")
        return
    for number, line in enumerate(text.split("\n"), 1):
        place = f"line {number}"
        if escape := unstorable_escape(line):
            raise InputError(file, f"text cannot hold {name_of(escape[1])}.", place)
        if not line.strip():
            continue
        try:
            yield place, parse_json(line, file, dict[str, Any])
        except InputError:
            raise InputError(file, "each line must be one whole JSON object.", place) from None


def _row(entry: dict[str, Any], where: dict[str, int], wanted: Wanted, place: str) -> Row:
    values = list(entry.values())
    cells = {}
    nested = []
    for column, index in where.items():
        value = values[index]
        if isinstance(value, dict | list) and wanted.keeps_nested(column):
            cells[column] = msgspec.json.encode(value).decode()
            nested.append(column)
        elif isinstance(value, dict):
            cause = f"its {column!r} must be text or a number, not an object."
            raise InputError(wanted.file, cause, place)
        else:
            cells[column] = cell_text(value)
    return Row(wanted.file, place, cells, nested=tuple(nested))


def read_json_rows(text: str, wanted: Wanted) -> list[Row]:
    table: list[Row] = []
    layouts: dict[tuple[str, ...], dict[str, int]] = {}
    for place, whole in json_objects(text, wanted):
        for entry in wanted.rows_in(whole):
            keys = tuple(entry)
            if keys not in layouts:
                if missing := wanted.missing(keys):
                    raise InputError(wanted.file, f"it has no {missing[0]!r}.", place)
                layouts[keys] = wanted.locate(keys, place)
            table.append(_row(entry, layouts[keys], wanted, place))
    return table
