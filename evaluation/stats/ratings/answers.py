"""Each rater's answer to each item, by criterion, from a table whose layout is known."""

import re
import unicodedata
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from annotator.spelling import tidy
from annotator.text import text_fault
from evaluation.stats.ratings.choices import quoted
from evaluation.stats.ratings.labels import (
    Labels,
    find_separator,
    identity,
    listed_in,
    split,
    unbracketed,
)
from evaluation.stats.ratings.layout import Layout
from evaluation.stats.ratings.names import Parts, Role, question_of

Name = tuple[str, ...]  # of an item or a rater: its cells, and what a column's name adds
Cell = str | Labels  # text that may yet be split, or the labels of a list
_Entry = tuple[int, Parts, Cell]  # with its row, and what its column's name says


@dataclass
class Answers:
    """To one criterion."""

    chosen: dict[tuple[Name, Name], frozenset[Hashable]] = field(default_factory=dict)
    spellings: dict[Hashable, str] = field(default_factory=dict)  # each label's first
    empty: int = 0
    notes: list[str] = field(default_factory=list)


@lru_cache(maxsize=4096)
def _name(cell: str) -> str:
    """Case tells ids apart. A spreadsheet's `7.0` is still 7, but 1.10 is not 1.1."""
    return re.sub(r"^([0-9]+)[.,]00?$", r"\1", tidy(cell))


def _shown(cell: Cell) -> str:
    return cell if isinstance(cell, str) else "|".join(cell)


class Reader:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._grid = layout.grid
        self._missing = set(map(identity, layout.choices.missing))
        self._items = self._names("item")
        self._raters = self._names("rater")
        self._criteria = self._names("criterion")

    def _names(self, role: Role) -> list[Name]:
        rows = range(len(self._grid.places))
        if role == "item" and self._layout.rows_are_items:
            return [(str(row + 1),) for row in rows]
        columns = [map(_name, self._grid.columns[name]) for name in self._layout.having(role)]
        return list(zip(*columns, strict=True)) or [() for _ in rows]

    def _tick_boxes(self) -> dict[str, list[str]]:
        """MTurk writes a choice as `Answer.tone.polite` and `Answer.tone.rude`, true or false."""
        groups: dict[str, list[str]] = {}
        for name in self._layout.parts if self._layout.across == "criterion" else ():
            question = (question_of(name) or "").rpartition(".")[0]
            if question and self._layout.cells[name].is_ticks:
                groups.setdefault(question, []).append(name)
        return {question: boxes for question, boxes in groups.items() if len(boxes) > 1}

    def _cells(self) -> Iterator[tuple[int, Parts, str, Cell]]:
        """Each with the question that it names itself, if it is an object."""
        groups = self._tick_boxes()
        boxes = {name for group in groups.values() for name in group}
        columns = {name: parts for name, parts in self._layout.parts.items() if name not in boxes}
        for name, parts in columns.items():
            for row, cell in enumerate(self._grid.columns[name]):
                if (listed := listed_in(cell)) is None:
                    yield row, parts, "", cell
                else:
                    yield from ((row, parts, *each) for each in listed.items())
        for question, group in groups.items():
            for row in range(len(self._grid.places)):
                ticked = (n for n in group if identity(self._grid.columns[n][row]) == "true")
                yield row, {"criterion": question}, "", tuple(n.rpartition(".")[2] for n in ticked)

    def _by_criterion(self) -> dict[str, list[_Entry]]:
        spellings: dict[Hashable, str] = {}
        found: dict[str, list[_Entry]] = {}
        for row, parts, question, cell in self._cells():
            own = self._criteria[row]
            if own and not any(own):
                if identity(_shown(cell)) != "":
                    raise self._grid.error(row, "it has a value but no criterion.")
                continue
            name = " / ".join(filter(None, (*own, parts.get("criterion"), question))) or "value"
            name = spellings.setdefault(identity(name), name)
            found.setdefault(name, []).append((row, parts, cell))
        return found

    def _separator(self, cells: list[Cell], notes: list[str]) -> str:
        if given := self._layout.choices.separator:
            return given.replace("\\n", "\n")
        if listed := next((each for each in cells if not isinstance(each, str) and each), None):
            notes.append(f"lists were read as the labels in them, such as {quoted(listed)}.")
        texts = [cell.strip() for cell in cells if isinstance(cell, str)]
        if listed or any("|" in text for text in texts) or not (found := find_separator(texts)):
            return "|"
        example = found.example.replace("\n", "↵")[:80]
        if not found.is_sure:
            cure = "If it is several, give their separator (--separator)."
            notes.append(f"“{example}” was read as one value. {cure}")
            return "|"
        cure = "If it is one, give | as the separator (--separator)."
        notes.append(f"“{example}” was read as several labels. {cure}")
        return found.character

    def _key(self, row: int, parts: Parts) -> tuple[Name, Name]:
        item, rater = self._items[row], self._raters[row]
        for role, name in (("item", item), ("rater", rater)):
            if name and not any(name):
                raise self._grid.error(row, f"it has a value but no {role}.")
        return (*item, parts.get("item", "")), (*rater, parts.get("rater", ""))

    def _contradiction(self, criterion: str, first: _Entry, second: _Entry) -> Exception:
        row, parts, cell = second
        item, rater = (" / ".join(filter(None, name)) for name in self._key(row, parts))
        layout = self._layout
        unused = {n: cells for n, cells in layout.cells.items() if n not in layout.parts}
        differing = [n for n, cells in unused.items() if cells.all[row] != cells.all[first[0]]]
        cure = "Keep one, or write a multiple choice as A|B in one cell."
        if differing := [name for name in differing if unused[name].repeats]:
            cure += (
                f" The rows differ in {quoted(differing)}: "
                "say so if that tells items or criteria apart (--item, --criterion)."
            )
        return self._grid.error(
            row,
            f"rater {rater!r} gives item {item!r} the {criterion} {_shown(cell)!r}, "
            f"but gave it {_shown(first[2])!r} on {self._grid.places[first[0]]}. {cure}",
        )

    def _answers(self, criterion: str, entries: list[_Entry]) -> Answers:
        answers = Answers()
        cells = {cell: row for row, _, cell in reversed(entries)}
        in_order = sorted(cells, key=cells.__getitem__)
        separator = self._separator(in_order, answers.notes)
        has_lists = not all(isinstance(cell, str) for cell in cells)
        if () in cells:
            answers.notes.append("where no label was chosen, that was read as no answer.")
        sets = {}
        for cell in in_order:
            if fault := text_fault(_shown(cell)):
                raise self._grid.error(cells[cell], f"its value {fault}.")
            labels = cell
            if isinstance(labels, str):
                labels = split(unbracketed(labels) if has_lists else labels, separator)
            given = {identity(label): label for label in reversed(labels)}
            sets[cell] = frozenset(given.keys() - self._missing - {""})
            for each in (each for each in reversed(given) if each in sets[cell]):
                answers.spellings.setdefault(
                    each, unicodedata.normalize("NFC", given[each].strip())
                )
        firsts: dict[tuple[Name, Name], _Entry] = {}
        for entry in entries:
            row, parts, cell = entry
            if not sets[cell]:
                # Where raters or items are columns, most cells are empty by design.
                is_blank = isinstance(cell, str) and identity(cell) == ""
                answers.empty += is_blank and not parts.keys() & {"item", "rater"}
                continue
            key = self._key(row, parts)
            first = firsts.setdefault(key, entry)
            if answers.chosen.setdefault(key, sets[cell]) != sets[cell]:
                raise self._contradiction(criterion, first, entry)
        return answers

    def read(self) -> dict[str, Answers]:
        return {name: self._answers(name, each) for name, each in self._by_criterion().items()}
