"""Tables as people save them: CSV with any usual separator, TSV, XLSX, JSON Lines or a JSON list."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from annotator.errors import InputError
from annotator.formats.decoding import decode_json, decode_text
from annotator.limits import MAX_FILE_BYTES, MAX_VALUES

_HEADER_WITHIN = 30  # rows, since titles and notes may stand above the header
# A spreadsheet would run such a cell as a formula. Quotes that were already there get one more, so reading undoes it.
# A negative number is no formula, and must stay a number.
_FORMULA = re.compile(r"(?!-[0-9]+(?:\.[0-9]+)?\Z)'*[=+\-@\t\r]")
_REMARK = re.compile(r"^[ \t]*(?:```|//|#).*", re.MULTILINE)  # around JSON, where no line can start so
_STRING_OR_NAN = re.compile(r'("(?:[^"\\\n]|\\.)*")|\bNaN\b')
_WHOLE = re.compile(r"([-+]?[0-9]{1,15})(?:[.,]0{1,2})?")

Columns = Mapping[str, Sequence[str]]  # each wanted column's other names
_Rows = Iterable[tuple[int, Sequence[str]]]


@dataclass(frozen=True)
class Row:
    file: str
    place: str
    cells: Mapping[str, str]  # only the wanted columns that the file has

    def error(self, cause: str) -> InputError:
        return InputError(self.file, cause, self.place)

    def whole_number(self, column: str) -> int:
        if not (number := _WHOLE.fullmatch(self.cells[column].strip())):
            raise self.error(f"{column} must be a whole number, not {self.cells[column]!r}.")
        return int(number[1])


def fold(name: str) -> str:
    """A header or a label without its case, spacing and separators."""
    return re.sub(r"[\s_\-]+", "", name).casefold()


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list):
        return "|".join(map(_text, value))
    return "" if value is None else str(value)


def _locate(header: Sequence[str], columns: Columns, file: str, place: str) -> dict[str, int]:
    """Where each wanted column is. Its own name wins over its other names."""
    found, folded = {}, [fold(cell) for cell in header]
    for column, others in columns.items():
        if name := next((name for name in map(fold, (column, *others)) if name in folded), None):
            if folded.count(name) > 1:
                raise InputError(file, f"two columns are called {header[folded.index(name)]!r}.", place)
            found[column] = folded.index(name)
    return found


def _under_header(rows: _Rows, columns: Columns, required: Sequence[str], file: str, unit: str) -> list[Row] | None:
    """None if no row near the top is a header with the required columns."""
    rows = iter(rows)
    for number, header in islice(rows, _HEADER_WITHIN):
        where = _locate(header, columns, file, f"{unit} {number}")
        if where.keys() >= set(required):
            break
    else:
        return None
    table = []
    for number, cells in rows:
        if any(cell.strip() for cell in cells[len(header) :]):
            cause = f"it has {len(cells)} cells, but the header has {len(header)}. Put text with a separator in quotes."
            raise InputError(file, cause, f"{unit} {number}")
        if any(cell.strip() for cell in cells) and list(cells) != list(header):
            values = {column: cells[index] if index < len(cells) else "" for column, index in where.items()}
            table.append(Row(file, f"{unit} {number}", values))
    return table


def _separated(text: str, separator: str, file: str, quoting: Any = csv.QUOTE_MINIMAL) -> _Rows:
    reader = csv.reader(io.StringIO(text), delimiter=separator, quoting=quoting, strict=True, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, [cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(file, f"a quoted cell is not closed properly ({error}).", f"line {line}") from None


def _read_separated(text: str, columns: Columns, required: Sequence[str], file: str) -> list[Row] | None:
    """The separator is the one that makes a header of the required columns."""
    for separator in "\t;,|":
        lines = enumerate(text.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN], 1)
        top = [(number, [cell.strip(' "') for cell in line.split(separator)]) for number, line in lines]
        start = next((n for n, cells in top if _locate(cells, columns, file, f"line {n}").keys() >= set(required)), 0)
        if not start:
            continue
        rest = "\n" * (start - 1) + text.split("\n", start - 1)[-1]  # a title's stray quote must not open a cell
        try:
            return _under_header(_separated(rest, separator, file), columns, required, file, "line")
        except InputError:
            if separator != "\t":
                raise
        # Scripts write TSV by joining with tabs, so a quote in it may be plain text.
        return _under_header(_separated(rest, separator, file, csv.QUOTE_NONE), columns, required, file, "line")
    return None


def _sheets(data: bytes, file: str) -> Iterator[tuple[str, _Rows]]:
    import openpyxl  # slow to import, and seldom needed

    try:
        if sum(info.file_size for info in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_FILE_BYTES:
            raise InputError(file, f"it unpacks to more than the limit of {MAX_FILE_BYTES // 2**20} MB.")
        sheets: list[Any] = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs write a size that is too small, which would cut the table off
            rows, width = [], 1
            for cells in sheet.iter_rows(values_only=True):
                rows.append(list(map(_text, cells)))
                if len(rows) * (width := max(width, len(cells))) > MAX_VALUES:
                    raise InputError(file, f"a sheet spans more than the limit of {MAX_VALUES:,} cells.")
            padded = (row + [""] * (width - len(row)) for row in rows)
            yield f"sheet {sheet.title!r}, row" if len(sheets) > 1 else "row", enumerate(padded, 1)
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(file, f"it is not an XLSX workbook, or is damaged ({error}).") from None


def _read_workbook(data: bytes, columns: Columns, required: Sequence[str], file: str) -> list[Row] | None:
    """Every sheet that has the columns, since people keep one for each rater or system."""
    tables = [_under_header(rows, columns, required, file, unit) for unit, rows in _sheets(data, file)]
    return None if all(table is None for table in tables) else [row for table in tables for row in table or ()]


def _json_objects(text: str, file: str) -> Iterator[tuple[str, dict[str, Any]]]:
    if "NaN" in text:  # how Python writes a missing number
        text = _STRING_OR_NAN.sub(lambda found: found[1] or "null", text)
    if text.lstrip().startswith("["):
        for number, entry in enumerate(decode_json(text.encode(), file, list[dict[str, Any]]), 1):
            yield f"entry {number}", entry
        return
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield f"line {number}", decode_json(line.encode(), file, dict[str, Any])
        except InputError:
            raise InputError(file, "each line must be one whole JSON object.", f"line {number}") from None


def _json_rows(text: str, columns: Columns, required: Sequence[str], file: str) -> list[Row]:
    table: list[Row] = []
    layouts: dict[tuple[str, ...], dict[str, int]] = {}
    for place, entry in _json_objects(text, file):
        keys, values = tuple(entry), list(entry.values())
        where = layouts[keys] = layouts.get(keys) or _locate(keys, columns, file, place)
        if missing := [column for column in required if column not in where]:
            raise InputError(file, f"it has no {missing[0]!r}.", place)
        if nested := [column for column, index in where.items() if isinstance(values[index], dict)]:
            raise InputError(file, f"its {nested[0]!r} must be text or a number, not an object.", place)
        table.append(Row(file, place, {column: _text(values[index]) for column, index in where.items()}))
    return table


def read_table(data: bytes, file: str, columns: Columns, required: Sequence[str]) -> list[Row]:
    """The rows under the header, as text. No word stands for a missing value: `None` and `N/A` are labels."""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(file, "this is an old or encrypted Excel file. Save it as XLSX or CSV.")
    if data.startswith(b"PK\x03\x04"):
        table = _read_workbook(data, columns, required, file)
    elif not (text := decode_text(data, file)).strip():
        raise InputError(file, "the file is empty.")
    elif re.match(r"\s*(\{|\[\s*[{\]])", bare := _REMARK.sub("", text)):
        table = _json_rows(bare, columns, required, file)
    else:
        table = _read_separated(text, columns, required, file)
    if table is None:
        raise InputError(file, f"no header row has the columns {', '.join(required)}.")
    if not table:
        raise InputError(file, "it has no rows.")
    return table


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that looks like a formula gets a leading `'`."""
    out = io.StringIO()
    writer = csv.writer(out)
    for row in (header, *rows):
        writer.writerow(f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row)
    return out.getvalue().encode("utf-8-sig")
