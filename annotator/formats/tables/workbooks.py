"""XLSX. openpyxl is imported late, since it is slow to import and seldom needed."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from annotator.errors import InputError, UserError
from annotator.formats.tables.formulas import defuse, restore
from annotator.formats.tables.rows import Lines, Row, Wanted, cell_text
from annotator.limits import MAX_FILE_BYTES, MAX_VALUES, MB
from annotator.text import REPLACEMENT, UNPRINTABLE

_MOST_ROWS = 2**20
_LONGEST_CELL = 32_767
_CUT = "… [cut off: the CSV file has it all]"
_TEXT_FORMAT = "@"
# XLSX can spell a character `_x000D_`, so text like that must be escaped. openpyxl does not.
_ESCAPED = re.compile(r"_x(000D|005F)_")
_LIKE_AN_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")


def _read_cell(cell: Any) -> str:
    """A CSV export saved as XLSX still has its guarding apostrophes, unless formatted as text."""
    if not isinstance(cell.value, str):
        return cell_text(cell.value)
    text = cell_text(_ESCAPED.sub(lambda code: chr(int(code[1], 16)), cell.value))
    return restore(text) if text.startswith("'") and cell.number_format != _TEXT_FORMAT else text


def _lines(sheet: Any, file: str) -> Lines:
    sheet.reset_dimensions()  # some programs write too small a size, which would cut the table off
    rows = []
    width = 1
    for cells in sheet.iter_rows():
        rows.append(list(map(_read_cell, cells)))
        width = max(width, len(cells))
        if len(rows) * width > MAX_VALUES:
            raise InputError(file, f"a sheet spans more than the limit of {MAX_VALUES:,} cells.")
    return enumerate((row + [""] * (width - len(row)) for row in rows), 1)


def _sheets(data: bytes, file: str) -> Iterator[tuple[str, Lines]]:
    import openpyxl

    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if sum(member.file_size for member in members) > MAX_FILE_BYTES:
            cause = f"it unpacks to more than the limit of {MAX_FILE_BYTES // MB} MB."
            raise InputError(file, cause)
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for sheet in book.worksheets:
            yield sheet.title if len(book.worksheets) > 1 else "", _lines(sheet, file)
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(file, f"it is not an XLSX workbook, or is damaged ({error}).") from None


def read_workbook(data: bytes, wanted: Wanted) -> list[Row] | None:
    """Every sheet that has the columns, since people keep one for each rater or system."""
    tables = [
        wanted.under_header(lines, f"sheet {sheet!r}, row" if sheet else "row", sheet)
        for sheet, lines in _sheets(data, wanted.file)
    ]
    if all(table is None for table in tables):
        return None
    return [row for table in tables for row in table or ()]


def _fitted(text: str) -> str:
    """Excel counts in UTF-16, and calls a file with a longer cell damaged."""
    units = text.encode("utf-16-le")
    if len(units) <= 2 * _LONGEST_CELL:
        return text
    return units[: 2 * (_LONGEST_CELL - len(_CUT))].decode("utf-16-le", "ignore") + _CUT


def _sheet_names(wanted: Iterable[str]) -> list[str]:
    """Excel allows 31 characters, and tells names apart without case."""
    names: list[str] = []
    for name in wanted:
        clashes = len(name) > 31 or name.casefold() in map(str.casefold, names)
        names.append(f"{name[:26]}~{len(names) + 1}" if clashes else name)
    return names


def write_workbook(sheets: Mapping[str, Sequence[Sequence[object]]]) -> bytes:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    if (most := max(map(len, sheets.values()))) > _MOST_ROWS:
        cause = f"This has {most:,} rows, and a sheet holds {_MOST_ROWS:,}."
        raise UserError(f"{cause} Download it as CSV.")
    book = openpyxl.Workbook(write_only=True)

    def as_cell(sheet: Any, value: object) -> object:
        if not isinstance(value, str):
            return value
        text = _LIKE_AN_ESCAPE.sub("_x005F_", UNPRINTABLE.sub(REPLACEMENT, value))
        text = _fitted(text)
        if defuse(text) == text and not text.startswith("#"):
            return text or None
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"  # or else it would be a formula, or an error such as #N/A
        cell.number_format = _TEXT_FORMAT  # or else it would become one when someone edits it
        return cell

    for name, rows in zip(_sheet_names(sheets), sheets.values(), strict=True):
        sheet = book.create_sheet(name)
        for letter in "AB":
            sheet.column_dimensions[letter].width = 24
        for row in rows:
            sheet.append([as_cell(sheet, value) for value in row])
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()
