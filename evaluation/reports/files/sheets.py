"""Rows under a header, and other values, as CSV and JSON."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import IO, Any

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


class JsonRows(Sequence[Any]):
    """The objects in a file from `json_rows`. Only those that are asked for are held."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._count = sum(1 for _ in self._lines())

    def _lines(self) -> Iterator[bytes]:
        self._file.seek(0)
        return (line for line in self._file if line.startswith(b"{"))

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, int):
            return self[index:][0]
        lines = islice(self._lines(), *index.indices(self._count))
        return [msgspec.json.decode(line.rstrip(b",\n")) for line in lines]
