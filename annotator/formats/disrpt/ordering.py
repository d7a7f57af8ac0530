"""Putting rows back in their file's order, since the shared task's scorer compares row by row."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from annotator.formats.spool import Place, Spool

Line = tuple[int | None, str]  # with its number in the file that it was read from, if there is one


class Rows:
    """A file may return to a document many rows later, so rows wait in a temporary file."""

    def __init__(self) -> None:
        self._spool = Spool()
        self._runs: list[tuple[int, Place]] = []  # of consecutive rows, by their first
        self._taken: set[int] = set()
        self._last = 0

    def _hold(self, start: int, lines: Sequence[str]) -> None:
        self._runs.append((start, self._spool.put("".join(f"{x}\n" for x in lines).encode())))

    def add(self, lines: Sequence[Line]) -> Iterator[bytes]:
        """Take one document's lines, and give those of an earlier file that has ended."""
        numbered = [(row, line) for row, line in lines if row is not None]
        numbered.sort(key=itemgetter(0))
        rows = [row for row, _ in numbered]
        if not self._taken.isdisjoint(rows):
            yield from self.flush()
        self._taken.update(rows)
        for _, group in groupby(enumerate(numbered), lambda each: each[1][0] - each[0]):
            run = [each for _, each in group]
            self._hold(run[0][0], [line for _, line in run])
        self._last = max([self._last, *rows])
        if new := [line for row, line in lines if row is None]:
            self._hold(rows[-1] if rows else self._last, new)

    def flush(self) -> Iterator[bytes]:
        for _, place in sorted(self._runs, key=itemgetter(0)):
            yield self._spool.get(place)
        self._runs = []
        self._taken = set()
        self._last = 0
