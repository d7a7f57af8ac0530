"""Giving each rater a row, where a corpus keeps all of an item's answers in one cell."""

import re
from collections.abc import Collection
from itertools import zip_longest
from typing import Any

import msgspec

from annotator.errors import InputError
from annotator.formats.tables.grids import Grid
from annotator.formats.tables.nested import nested_in
from annotator.formats.tables.rows import cell_text
from annotator.limits import MAX_VALUES
from annotator.notes import note
from annotator.spelling import fold
from evaluation.stats.ratings import names
from evaluation.stats.ratings.choices import quoted

_RATERS = re.compile(r"(?:annotator|rater|worker|coder|judge|evaluator)(?:id|name)?s")
_ANSWERS = re.compile(r".*(?:label|rating|score|annotation|judge?ment|vote|answer|response)s")
_RATER = "rater"

Entries = list[Any] | dict[str, Any]


def _is_numbers(value: object) -> bool:
    """Mostly, since a rater may have written “N/A”."""
    if not isinstance(value, list):
        return False
    return 2 * sum(isinstance(each, int | float) for each in value) > len(value)


def _entries(cell: str) -> Entries:
    found = nested_in(cell)
    if isinstance(found, dict) and found and all(map(_is_numbers, found.values())):
        # Each criterion lists its raters' answers.
        return [dict(zip(found, each, strict=True)) for each in zip_longest(*found.values())]
    return [each for each in cell.split(",") if each.strip()] if found is None else found


def _text(value: object) -> str:
    is_nested = isinstance(value, list | dict)
    return msgspec.json.encode(value).decode() if is_nested else cell_text(value)


def _is_by_rater(entries: Entries) -> bool:
    """One rater's set of labels never has one twice."""
    if isinstance(entries, dict) or len(entries) < 2:
        return len(entries) > 1
    return len(set(map(_text, entries))) < len(entries) or any(isinstance(x, dict) for x in entries)


def _are_alike(one: Entries, other: Entries) -> bool:
    """Whether they can be the same raters' answers to two criteria."""
    return len(one) == len(other) and not any(isinstance(x, dict) for x in (*one, *other))


def _holds_answers(name: str, cells: list[str]) -> bool:
    if _ANSWERS.fullmatch(fold(name)[-40:]):
        return True
    return _is_numbers(nested_in(cells[0])) and not names.why_no_rating(name)


def _folded_columns(grid: Grid, ignored: Collection[str]) -> dict[str, list[Entries]]:
    columns = {name: cells for name, cells in grid.columns.items() if name not in ignored}
    raters = [name for name in columns if _RATERS.fullmatch(fold(name))][:1]
    answers = [name for name, cells in columns.items() if _holds_answers(name, cells)]
    found = {name: list(map(_entries, grid.columns[name])) for name in raters + answers}
    several = {name: rows for name, rows in found.items() if max(map(len, rows)) > 1}
    for name in (name for name in raters if name in several):
        sizes = list(map(len, several[name]))
        beside = {other: rows for other, rows in several.items() if list(map(len, rows)) == sizes}
        if len(beside) > 1:
            return beside
    lists = (name for name in several if any(map(nested_in, grid.columns[name])))
    by_rater = [name for name in lists if any(map(_is_by_rater, several[name]))]
    if not by_rater:
        return {}
    by_rater.sort(key=lambda name: not _ANSWERS.fullmatch(fold(name)[-40:]))
    first = several[by_rater[0]]
    return {
        name: several[name]
        for name in by_rater
        if name == by_rater[0] or all(map(_are_alike, first, several[name]))
    }


def _rows(folded: dict[str, Entries]) -> list[dict[str, str]]:
    rows: dict[str, dict[str, str]] = {}
    for name, entries in folded.items():
        pairs = entries.items() if isinstance(entries, dict) else enumerate(entries, 1)
        for key, entry in pairs:
            row = rows.setdefault(str(key), {_RATER: str(key)})
            for field, value in (entry if isinstance(entry, dict) else {name: entry}).items():
                is_rater = _RATERS.fullmatch(fold(field)) or names.candidates([field], "rater")
                row[_RATER if is_rater else field] = _text(value)
    return list(rows.values())


def unfolded(grid: Grid, ignored: Collection[str]) -> Grid:
    """A table that has a column for the rater, or one for each, stays as it is."""
    has_raters = sum(map(names.is_one_rater, grid.columns)) > 1
    if has_raters or not grid.places or names.candidates(grid.columns, "rater"):
        return grid
    if not (folded := _folded_columns(grid, ignored)):
        return grid
    rows = [
        (at, row)
        for at in range(len(grid.places))
        for row in _rows({name: entries[at] for name, entries in folded.items()})
    ]
    fields = dict.fromkeys(field for _, row in rows for field in row)
    if (len(grid.columns) + len(fields)) * len(rows) > MAX_VALUES:
        raise InputError(grid.file, f"it spans more than the limit of {MAX_VALUES:,} cells.")
    # Copied into each rater's row, another list would seem to be agreed on by all.
    rest = [name for name in grid.columns if name not in folded]
    lists = [name for name in rest if name not in ignored and nested_in(grid.columns[name][0])]
    kept = (name for name in rest if name not in lists)
    columns = {name: [grid.columns[name][at] for at, _ in rows] for name in kept}
    if not names.candidates(columns, "item"):
        columns["item"] = [str(at + 1) for at, _ in rows]
    for field in fields:
        name = f"{next(iter(folded))}.{field}" if field in columns else field
        columns[name] = [row.get(field, "") for _, row in rows]
    note(f"Each entry of {quoted(folded)} was read as a row of its own, for one rater.")
    if lists:
        note(f"Other lists were left out: {quoted(lists)}.")
    return Grid(grid.file, columns, [grid.places[at] for at, _ in rows])
