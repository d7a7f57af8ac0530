"""JSON Lines, or a JSON list of objects, as a table."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from annotator.errors import InputError
from annotator.formats.decoding import parse_json
from annotator.formats.tables.rows import Row, Wanted, cell_text
from annotator.text import name_of, unstorable_escape

_REMARK = re.compile(r"^[ \t]*(?:```|//|#).*", re.MULTILINE)  # no line of JSON can start so
_START = re.compile(r"\s*(\{|\[\s*[{\]])")
_STRING_OR_NAN = re.compile(r'("(?:[^"\\\n]|\\.)*")|\bNaN\b')


def is_json(text: str) -> bool:
    return bool(_START.match(_REMARK.sub("", text)))


def _objects(text: str, file: str) -> Iterator[tuple[str, dict[str, Any]]]:
    if "NaN" in text:  # how Python writes a missing number
        text = _STRING_OR_NAN.sub(lambda found: found[1] or "null", text)
    if text.lstrip().startswith("["):
        for number, entry in enumerate(parse_json(text, file, list[dict[str, Any]]), 1):
            yield f"entry {number}", entry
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
    for place, whole in _objects(_REMARK.sub("", text), wanted.file):
        for entry in wanted.rows_in(whole):
            keys = tuple(entry)
            if keys not in layouts:
                if missing := wanted.missing(keys):
                    raise InputError(wanted.file, f"it has no {missing[0]!r}.", place)
                layouts[keys] = wanted.locate(keys, place)
            table.append(_row(entry, layouts[keys], wanted, place))
    return table
