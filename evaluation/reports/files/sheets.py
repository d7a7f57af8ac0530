"""Rows under a header, as CSV, XLSX or JSON."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec

from annotator.errors import UserError

XLSX_ROWS = 2**20
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
Rows = Sequence[Sequence[object]]  # the first is the header


def json_file(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


def json_rows(rows: Rows) -> bytes:
    """A list of objects, one on each line."""
    lines = (msgspec.json.encode(dict(zip(rows[0], row, strict=True))) for row in rows[1:])
    return b"[\n" + b",\n".join(lines) + b"\n]\n"


def sheet_names(wanted: Iterable[str]) -> list[str]:
    """Excel allows 31 characters, and tells names apart without case."""
    names: list[str] = []
    for name in wanted:
        clashes = len(name) > 31 or name.casefold() in map(str.casefold, names)
        names.append(f"{name[:26]}~{len(names) + 1}" if clashes else name)
    return names


def workbook(sheets: Mapping[str, Rows]) -> bytes:
    import openpyxl  # slow to import, and seldom needed
    from openpyxl.cell import WriteOnlyCell

    if (most := max(map(len, sheets.values()))) > XLSX_ROWS:
        raise UserError(f"This has {most:,} rows, and a sheet holds {XLSX_ROWS:,}. Download it as CSV.")
    book, out = openpyxl.Workbook(write_only=True), io.BytesIO()

    def as_cell(sheet: Any, value: object) -> object:
        if not isinstance(value, str):
            return value
        text = NOT_XML.sub("\ufffd", value)
        if not text.startswith(("=", "#")):
            return text or None
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"  # or else it would be a formula, or an error such as #N/A
        return cell

    for name, rows in zip(sheet_names(sheets), sheets.values(), strict=True):
        sheet = book.create_sheet(name)
        for letter in "AB":
            sheet.column_dimensions[letter].width = 24
        for row in rows:
            sheet.append([as_cell(sheet, value) for value in row])
    book.save(out)
    return out.getvalue()
