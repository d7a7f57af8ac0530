"""A table with all its columns, for a reader that cannot know their names beforehand."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from annotator.errors import InputError
from annotator.formats.files import unpacked
from annotator.formats.tables.reading import read_rows
from annotator.formats.tables.rows import Row, Wanted
from annotator.limits import MAX_VALUES
from annotator.notes import note
from annotator.spelling import fold, tidy

SHEET = "sheet"  # the column that is added when several sheets of a workbook are read
# Annotation tools list an item's judgments, and a judgment's answers, under keys like these.
_LISTS_OF_ROWS = {"annotations", "completions", "judgments", "judgements", "ratings", "result"}

Score = Callable[[Sequence[str]], int]  # how much a line looks like the header


@dataclass(frozen=True)
class Grid:
    file: str
    columns: dict[str, list[str]]  # by name, each row's cell; a list or an object is JSON
    places: list[str]  # of the rows

    def error(self, row: int, cause: str) -> InputError:
        return InputError(self.file, cause, self.places[row])

    def without_first(self, rows: int) -> "Grid":
        columns = {name: cells[rows:] for name, cells in self.columns.items()}
        return Grid(self.file, columns, self.places[rows:])


def nameless(number: int) -> str:
    return f"column {number}"


def _is_rows(key: str, value: object) -> bool:
    listed = fold(key) in _LISTS_OF_ROWS and isinstance(value, list) and value
    return isinstance(listed, list) and all(isinstance(each, dict) for each in listed)


@dataclass(frozen=True)
class _EveryColumn(Wanted):
    score: Score = len

    def choose(self, lines: Sequence[Sequence[str]]) -> int | None:
        """The first of the best. Among equals, a title has fewer cells than a header."""
        for cells in lines:
            self.missing(cells)  # refuses a garbled file
        ranks = [(self.score(cells), len(cells) - cells.count("")) for cells in lines]
        if not ranks:
            return None
        score, widest = max(ranks)
        if score:
            return ranks.index((score, widest))
        # With no name to go by, the widest may be a row whose text holds separators.
        widths = Counter(len(cells) for cells in lines if len(cells) > 1)
        usual = widths.most_common(1)[0][0] if widths else 1
        fitting = (at for at, cells in enumerate(lines) if len(cells) == usual)
        return next((at for at in fitting if 2 * ranks[at][1] >= widest), 0)

    def fit(self, header: Sequence[str]) -> int:
        return self.score(header)

    def keeps_nested(self, column: str) -> bool:
        return True

    def rows_in(self, entry: dict[str, Any]) -> Iterator[dict[str, Any]]:
        key = next((key for key, value in entry.items() if _is_rows(key, value)), None)
        if key is None:
            yield entry
            return
        outer = {name: value for name, value in entry.items() if name != key}
        for inner in entry[key]:
            own = {f"{key}.{name}" if name in outer else name: v for name, v in inner.items()}
            yield from self.rows_in(outer | own)

    def locate(self, header: Sequence[str], place: str) -> dict[str, int]:
        where: dict[str, int] = {}
        uses: Counter[str] = Counter()
        for at, cell in enumerate(header):
            name = written = tidy(cell) or nameless(at + 1)
            while name in where:
                uses[written] += 1
                name = f"{written} ({uses[written] + 1})"
            where[name] = at
        return where

    def no_header(self) -> InputError:
        return InputError(self.file, "it has no header row.")


def _of_best_sheets(rows: list[Row], score: Score) -> list[Row]:
    """Other sheets hold instructions or summaries."""
    firsts = {row.sheet: row for row in reversed(rows)}
    scores = {sheet: score(list(row.cells)) for sheet, row in firsts.items()}
    best = max(scores.values())
    if others := [f"“{sheet}”" for sheet in reversed(scores) if scores[sheet] < best]:
        note(f"{rows[0].file}: sheets with other columns were left out: {', '.join(others)}.")
    return [row for row in rows if scores[row.sheet] == best]


def read_grid(data: bytes, file: str, score: Score, meaning: Callable[[str], str] = fold) -> Grid:
    """Sheets, or lines of JSON, may name one column differently, if the `meaning` is the same."""
    data, file = unpacked(data, file)
    rows = _of_best_sheets(read_rows(data, _EveryColumn(file, {}, (), score=score)), score)
    columns: dict[str, list[str]] = {}
    meant: dict[str, str] = {}
    layouts: dict[tuple[str, ...], list[list[str]]] = {}

    def column(name: str, beside: Row) -> list[str]:
        first = meant.setdefault(meaning(name), name)
        if name not in columns and first not in beside.cells:
            name = first
        if name not in columns:
            if (len(columns) + 1) * len(rows) > MAX_VALUES:
                raise InputError(file, f"it spans more than the limit of {MAX_VALUES:,} cells.")
            columns[name] = [""] * len(rows)
        return columns[name]

    for number, row in enumerate(rows):
        if (names := tuple(row.cells)) not in layouts:
            layouts[names] = [column(name, row) for name in names]
        for cells, cell in zip(layouts[names], row.cells.values(), strict=True):
            cells[number] = cell
    if rows[0].sheet != rows[-1].sheet:
        columns.setdefault(SHEET, [row.sheet for row in rows])
    return Grid(file, columns, [row.place for row in rows])
