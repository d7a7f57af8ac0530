"""Telling the kinds of table apart by their content, whatever the file is called."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from annotator.errors import InputError
from annotator.formats.decoding import decode_text
from annotator.formats.files import unpacked
from annotator.formats.tables.formulas import restore
from annotator.formats.tables.json_rows import is_json, read_json_rows
from annotator.formats.tables.rows import Columns, Row, Wanted
from annotator.formats.tables.separated import read_separated
from annotator.formats.tables.workbooks import read_workbook
from annotator.text import text_fault


def _restored(row: Row) -> Row:
    cells = {column: restore(cell) for column, cell in row.cells.items()}
    return row if cells == row.cells else replace(row, cells=cells)


def _rows(data: bytes, wanted: Wanted) -> list[Row] | None:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        cause = "this is an old or encrypted Excel file. Save it as XLSX or CSV."
        raise InputError(wanted.file, cause)
    if data.startswith(b"PK\x03\x04"):
        if b"vnd.oasis.opendocument" in data[:100]:
            raise InputError(wanted.file, "this is an OpenDocument file. Save it as XLSX or CSV.")
        return read_workbook(data, wanted)
    if not (text := decode_text(data, wanted.file)).strip():
        raise InputError(wanted.file, "the file is empty.")
    if is_json(text):
        return read_json_rows(text, wanted)
    rows = read_separated(text, wanted)
    return rows and list(map(_restored, rows))


def read_rows(data: bytes, wanted: Wanted) -> list[Row]:
    table = _rows(data, wanted)
    if table is None:
        raise wanted.no_header()
    if not table:
        raise InputError(wanted.file, "it has no rows.")
    return table


def read_table(
    data: bytes,
    file: str,
    columns: Columns,
    required: Sequence[str],
    *,
    nested: Collection[str] = (),
) -> list[Row]:
    """The rows under the header, as text. `None` and `N/A` are labels, not missing values.

    A JSON list's entries are joined with `|`. In the `nested` columns, lists and objects stay JSON.
    """
    data, file = unpacked(data, file)
    table = read_rows(data, Wanted(file, columns, required, nested))
    for row in table:
        for column, cell in row.cells.items():
            # Only a part of what is nested is taken, and whoever takes it checks that.
            if column not in row.nested and (fault := text_fault(cell)):
                raise row.error(f"its {column} {fault}.")
    return table
