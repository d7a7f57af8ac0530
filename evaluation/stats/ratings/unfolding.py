"""Giving each rater a row, where a corpus keeps all of an item's answers in one cell."""

import re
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


def _entries(cell: str) -> Entries:
    found = nested_in(cell)
    return [each for each in cell.split(",") if each.strip()] if found is None else found


def _text(value: object) -> str:
    is_nested = isinstance(value, list | dict)
    return msgspec.json.encode(value).decode() if is_nested else cell_text(value)


def _is_by_rater(entries: Entries) -> bool:
    """One rater's set of labels never has one twice."""
    if isinstance(entries, dict) or len(entries) < 2:
        return len(entries) > 1
    return len(set(map(_text, entries))) < len(entries) or any(isinstance(x, dict) for x in entries)


def _folded_columns(grid: Grid) -> dict[str, list[Entries]]:
    raters = [name for name in grid.columns if _RATERS.fullmatch(fold(name))][:1]
    answers = [name for name in grid.columns if _ANSWERS.fullmatch(fold(name)[-40:])]
    found = {name: list(map(_entries, grid.columns[name])) for name in raters + answers}
    several = {name: rows for name, rows in found.items() if max(map(len, rows)) > 1}
    for name in (name for name in raters if name in several):
        sizes = list(map(len, several[name]))
        beside = {other: rows for other, rows in several.items() if list(map(len, rows)) == sizes}
        if len(beside) > 1:
            return beside
    lists = (name for name in several if any(map(nested_in, grid.columns[name])))
    by_rater = [name for name in lists if any(map(_is_by_rater, several[name]))]
    return {name: several[name] for name in by_rater[:1]}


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


def unfolded(grid: Grid) -> Grid:
    """A table that has a column for the rater, or one for each, stays as it is."""
    has_raters = sum(map(names.is_one_rater, grid.columns)) > 1
    if has_raters or names.candidates(grid.columns, "rater"):
        return grid
    if not (folded := _folded_columns(grid)):
        return grid
    rows = [
        (at, row)
        for at in range(len(grid.places))
        for row in _rows({name: entries[at] for name, entries in folded.items()})
    ]
    fields = dict.fromkeys(field for _, row in rows for field in row)
    if (len(grid.columns) + len(fields)) * len(rows) > MAX_VALUES:
        raise InputError(grid.file, f"it spans more than the limit of {MAX_VALUES:,} cells.")
    kept = (name for name in grid.columns if name not in folded)
    columns = {name: [grid.columns[name][at] for at, _ in rows] for name in kept}
    if not names.candidates(columns, "item"):
        columns["item"] = [str(at + 1) for at, _ in rows]
    for field in fields:
        name = f"{next(iter(folded))}.{field}" if field in columns else field
        columns[name] = [row.get(field, "") for _, row in rows]
    note(f"Each entry of {quoted(folded)} was read as a row of its own, for one rater.")
    return Grid(grid.file, columns, [grid.places[at] for at, _ in rows])
