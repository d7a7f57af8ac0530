"""What a table's cells say about its columns."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property

from annotator.formats.tables.grids import Grid
from annotator.notes import note
from annotator.spelling import fold
from evaluation.stats.ratings.labels import identity, is_like_missing, listed_in, number_of
from evaluation.stats.ratings.names import candidates

_TIME = re.compile(r".{0,12}(?:\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d\d?:\d\d:\d\d).{0,25}")
_ADDRESS = re.compile(r"https?://\S+|[^\s@]+@[^\s@]+\.\w+")
_TICKS = {"true", "false"}
_LONG_COUNT = 6  # rows, which a rater would hardly give 1, 2, 3 and so on
_SAMPLE = 500  # different cells, which are enough to tell what kind a column holds


class Cells:
    """One column."""

    def __init__(self, cells: list[str]) -> None:
        self.all = [cell.strip() for cell in cells]
        self.counts = Counter(filter(None, self.all))
        self.filled = self.counts.total()
        self._sample = list(self.counts)[:_SAMPLE]

    @property
    def repeats(self) -> bool:
        return len(self.counts) < self.filled

    @property
    def counts_rows(self) -> bool:
        """As an index does, from 0 or 1."""
        if len(self.all) < _LONG_COUNT or self.all[0] not in ("0", "1"):
            return False
        return all(cell == str(number) for number, cell in enumerate(self.all, int(self.all[0])))

    @cached_property
    def labels(self) -> Counter[Hashable]:
        """Roughly, since separators other than `|` are not known yet."""
        found: Counter[Hashable] = Counter()
        for cell, count in self.counts.items():
            listed = listed_in(cell)
            parts = [x for each in listed.values() for x in each] if listed else cell.split("|")
            for part in parts:
                found[identity(part)] += count
        return found

    @cached_property
    def numbers(self) -> list[float]:
        """Its different numbers, if it mostly holds numbers."""
        found = {cell: number_of(cell) for cell in self._sample if not is_like_missing(cell)}
        numbers = {cell: number for cell, number in found.items() if number is not None}
        cells = sum(self.counts[cell] for cell in numbers)
        mostly = 2 * cells >= sum(self.counts[cell] for cell in found)
        return list(numbers.values()) if mostly else []

    @property
    def is_ticks(self) -> bool:
        return all(cell.casefold() in _TICKS for cell in self.counts)

    @property
    def is_wordy(self) -> bool:
        texts = [cell for cell in self._sample if not listed_in(cell)]
        return sum(len(text.split()) for text in texts) >= 3 * len(self._sample)

    def kind(self) -> str | None:
        """What it holds, if each cell shows that it is no rating."""
        for why, pattern in (("a time", _TIME), ("an address", _ADDRESS)):
            fitting = sum(bool(pattern.fullmatch(cell[:300])) for cell in self._sample)
            if 2 * fitting > len(self._sample):
                return why
        return None

    def is_free_text(self, everywhere: Counter[Hashable]) -> bool:
        """Labels come again, here or in another column, and what people type does not."""
        once = sum(everywhere[label] == 1 for label in self.labels)
        enough = self.is_wordy or self.filled >= 8
        return not self.numbers and enough and once >= 0.8 * self.labels.total()

    def groups_with_one_value(self, groups: Sequence[Hashable]) -> int:
        """How many groups have several cells, if none has two different ones. Otherwise 0."""
        first: dict[Hashable, str] = {}
        several = set()
        for group, cell in zip(groups, self.all, strict=True):
            if cell and group in first:
                if first[group] != cell:
                    return 0
                several.add(group)
            elif cell:
                first[group] = cell
        return len(several)

    def varies_within(self, groups: Sequence[Hashable]) -> bool:
        pairs = {(group, cell) for group, cell in zip(groups, self.all, strict=True) if cell}
        return len(pairs) > len({group for group, _ in pairs})


def strangers(columns: dict[str, Cells]) -> list[str]:
    """The columns that share no label with any other, while some others do."""
    used = Counter(label for cells in columns.values() for label in cells.labels)
    kin = {name for name, cells in columns.items() if any(used[x] > 1 for x in cells.labels)}
    if len(kin) < 2:
        return []
    numbers = [number for name in kin for number in columns[name].numbers]
    low, high = min(numbers, default=0), max(numbers, default=0)
    reach = high - low

    def is_on_their_scale(cells: Cells) -> bool:
        return bool(numbers) and any(low - reach <= each <= high + reach for each in cells.numbers)

    others = (name for name in columns if name not in kin)
    return [name for name in others if not is_on_their_scale(columns[name])]


def with_index_named(grid: Grid) -> Grid:
    """Under the header of a pivot table, pandas gives a row to the name of its first column."""
    (_, index), *others = grid.columns.items()
    is_name = any(candidates(index[:1], role) for role in ("item", "rater"))
    if not is_name or index[0] in grid.columns or any(cells[0] for _, cells in others):
        return grid
    note(f"“{index[0]}” was read as the name of the first column.")
    return replace(grid, columns={index[0]: index, **dict(others)}).without_first(1)


def extra_header_rows(grid: Grid) -> int:
    """Qualtrics repeats its header in words, and in CSV once more as JSON."""
    if not grid.places:
        return 0
    names = list(grid.columns)
    for row in (1, 0)[len(grid.places) < 2 :]:
        if any(cells[row].startswith('{"ImportId"') for cells in grid.columns.values()):
            return row + 1
    repeated = [name for name in names if fold(grid.columns[name][0]) == fold(name)]
    return int(any(fold(name) in ("responseid", "startdate") for name in repeated))
