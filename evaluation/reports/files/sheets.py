"""Rows under a header, and other values, as CSV and JSON."""

from collections.abc import Sequence

import msgspec

from annotator.formats.tables import write_csv

Rows = Sequence[Sequence[object]]  # the first is the header


def csv_file(rows: Rows) -> bytes:
    return write_csv([str(name) for name in rows[0]], rows[1:])


def json_file(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


def json_rows(rows: Rows) -> bytes:
    """A list of objects, one on each line."""
    lines = (msgspec.json.encode(dict(zip(rows[0], row, strict=True))) for row in rows[1:])
    return b"[\n" + b",\n".join(lines) + b"\n]\n"
