"""What every kind of table shares: finding the header, and the rows under it."""

import re
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from annotator.errors import InputError
from annotator.formats.decoding import unix_lines
from annotator.spelling import fold, whole

HEADER_WITHIN = 30  # rows that are not empty, since titles and notes may stand above the header
_MISREAD_MARK = BOM_UTF8.decode("cp1252")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,]000")

Columns = Mapping[str, Sequence[str]]  # each wanted column's other names
Lines = Iterable[tuple[int, Sequence[str]]]  # each line's number and cells


@dataclass(frozen=True)
class Row:
    file: str
    place: str
    cells: Mapping[str, str]  # only the wanted columns that the file has
    short_by: int = 0  # how many of the header's last columns the line lacks, which read as empty
    nested: Collection[str] = ()  # the columns whose cell spells a list or object of a JSON table
    sheet: str = ""  # if its workbook has several

    def error(self, cause: str) -> InputError:
        return InputError(self.file, cause, self.place)

    def whole_number(self, column: str) -> int:
        text = self.cells[column].strip()
        if _MAYBE_THOUSANDS.fullmatch(text):
            either = f"{text[:-4]} or {text[:-4]}000"
            raise self.error(f"{column} {text!r} could be {either}. Write it with digits alone.")
        if (number := whole(text)) is None:
            raise self.error(f"{column} must be a whole number, not {text!r}.")
        return number


def cell_text(value: object) -> str:
    """A cell of a workbook, or a JSON value, as CSV would hold it."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list):
        return "|".join(map(cell_text, value))
    return "" if value is None else unix_lines(str(value))


@dataclass(frozen=True)
class Wanted:
    """The columns to look for in a file."""

    file: str
    columns: Columns
    required: Sequence[str]
    nested: Collection[str] = ()  # the columns that may hold a list or an object

    def _names(self, header: Sequence[str]) -> dict[str, str]:
        """The folded name under which each column is there. Its own name wins over its others."""
        folded = set(map(fold, header))
        names = {}
        for column, others in self.columns.items():
            if there := [name for name in map(fold, (column, *others)) if name in folded]:
                names[column] = there[0]
        return names

    def missing(self, header: Sequence[str]) -> list[str]:
        if header and header[0].startswith(_MISREAD_MARK):
            cause = "a spreadsheet opened this UTF-8 file as Windows-1252, which garbled it."
            raise InputError(self.file, f"{cause} Open the original as UTF-8.", "line 1")
        names = self._names(header)
        return [column for column in self.required if column not in names]

    def choose(self, lines: Sequence[Sequence[str]]) -> int | None:
        """Which of the top lines is the header: the first with the required columns."""
        return next((at for at, cells in enumerate(lines) if not self.missing(cells)), None)

    def fit(self, header: Sequence[str]) -> int:
        """How much these look like the names of the columns."""
        return len(self._names(header))

    def keeps_nested(self, column: str) -> bool:
        return column in self.nested

    def is_row(self, entry: dict[str, Any]) -> bool:
        """Whether a file's only object is sure to be one row, and not a whole table."""
        return False

    def rows_in(self, entry: dict[str, Any]) -> Iterable[dict[str, Any]]:
        """The rows that one object of a JSON table stands for."""
        return [entry]

    def locate(self, header: Sequence[str], place: str) -> dict[str, int]:
        folded = list(map(fold, header))
        names = self._names(header)
        if twice := next((name for name in names.values() if folded.count(name) > 1), None):
            written = header[folded.index(twice)]
            raise InputError(self.file, f"two columns are called {written!r}.", place)
        return {column: folded.index(name) for column, name in names.items()}

    def under_header(self, lines: Lines, unit: str, sheet: str = "") -> list[Row] | None:
        """None if no line near the top is a header with the required columns."""
        filled = ((f"{unit} {n}", cells) for n, cells in lines if any(map(str.strip, cells)))
        top = list(islice(filled, HEADER_WITHIN))
        if (chosen := self.choose([cells for _, cells in top])) is None:
            return None
        place, header = top[chosen]
        where = self.locate(header, place)
        table = []
        named = max(index for index, cell in enumerate(header, 1) if cell.strip())
        for place, cells in chain(top[chosen + 1 :], filled):
            if any(map(str.strip, cells[len(header) :])):
                cause = f"it has {len(cells)} cells, but the header has {len(header)}."
                raise InputError(self.file, f"{cause} Put text with a separator in quotes.", place)
            if list(cells) != list(header):  # files that were joined repeat it
                values = {name: cells[at] if at < len(cells) else "" for name, at in where.items()}
                short_by = max(named - len(cells), 0)
                table.append(Row(self.file, place, values, short_by, sheet=sheet))
        return table

    def no_header(self) -> InputError:
        return InputError(self.file, f"no header row has the columns {', '.join(self.required)}.")
