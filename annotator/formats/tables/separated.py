"""CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from annotator.errors import InputError
from annotator.formats.tables.formulas import defuse
from annotator.formats.tables.rows import HEADER_WITHIN, Lines, Row, Wanted
from annotator.limits import MAX_TEXT
from annotator.notes import note
from annotator.text import mend

_QUOTED = re.compile(r' *"(?:[^"]|"")*" *')
_FENCE = re.compile(r"(?m)^[ \t]*(?:```|~~~).*")
_MARKDOWN_RULE = re.compile(r"(?m)^(?=.*\|)(?=.*--)[ \t|:-]+$")


def split_lines(text: str, separator: str, file: str, *, quotes: bool) -> Lines:
    """Without `quotes`, a quotation mark is a character like any other."""
    reader = csv.reader(
        io.StringIO(text),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
        strict=True,
        skipinitialspace=True,
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        cause = f"a quoted cell is not closed properly ({error})."
        if "field limit" in str(error):
            limit = f"the limit of {MAX_TEXT:,} characters"
            cause = f"a cell has more than {limit}, or a quote is left open."
        raise InputError(file, cause, f"line {line}") from None


def from_offset(text: str, start: int) -> str:
    """Blanks the lines before `start`, since a title's stray quote must not open a cell."""
    return "\n" * text.count("\n", 0, start) + text[start:]


def _joined_with_tabs(text: str) -> bool:
    """Scripts write TSV by joining with tabs. Every line is a row, and a quote may be left open."""
    lines = [line for line in text.split("\n") if line.strip()]
    cells = (cell for line in lines if '"' in line for cell in line.split("\t") if '"' in cell)
    is_rectangle = len({line.count("\t") for line in lines}) == 1
    return is_rectangle and not all(map(_QUOTED.fullmatch, cells))


def _rough_cells(line: str, separator: str) -> list[str]:
    """Of a line that may be a title, whose quotes need not match."""
    outside_quotes = re.sub('"[^"]*"', lambda cell: cell[0].replace(separator, "\0"), line)
    return [cell.strip(' "').replace("\0", separator) for cell in outside_quotes.split(separator)]


def _header_line(text: str, wanted: Wanted) -> tuple[int, str] | None:
    """Where the header starts, and the separator that makes it one."""
    lines = islice(re.finditer(r"(?m)^[^\w\n]*\w.*", text), HEADER_WITHIN)
    ways = [(line, separator) for line in lines for separator in "\t;,|"]
    cells = [_rough_cells(line[0], separator) for line, separator in ways]
    if (chosen := wanted.choose(cells)) is None:
        return None
    line, separator = ways[chosen]
    return line.start(), separator


def _up_to_fence(text: str) -> str:
    """A chat or a README puts a table in a code fence. One in a quoted cell does not close it."""
    quotes = 0
    counted_to = 0
    for fence in _FENCE.finditer(text):
        quotes += text.count('"', counted_to, fence.start())
        counted_to = fence.start()
        if quotes % 2 == 0:
            return text[:counted_to]
    return text


def read_separated(text: str, wanted: Wanted) -> list[Row] | None:
    if not (found := _header_line(text, wanted)):
        return None
    start, separator = found
    rest = from_offset(text, start)
    if len(_FENCE.findall(text, 0, start)) % 2:
        fenced = _up_to_fence(rest)
        if rest[len(fenced) :].strip("`~ \t\n"):
            note(f"{wanted.file}: only the table in its first code fence was read.")
        rest = fenced
    if separator == "|":
        rest = _MARKDOWN_RULE.sub("", rest)

    def rows(*, quotes: bool) -> list[Row] | None:
        return wanted.under_header(split_lines(rest, separator, wanted.file, quotes=quotes), "line")

    if separator != "\t":
        return rows(quotes=True)
    try:
        return rows(quotes=not _joined_with_tabs(rest))
    except InputError:
        return rows(quotes=False)


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 with the mark by which Excel knows it. Text like a formula gets a leading `'`."""
    out = io.StringIO()
    writer = csv.writer(out)
    for row in chain([header], rows):
        writer.writerow([defuse(cell) if isinstance(cell, str) else cell for cell in row])
    return mend(out.getvalue()).encode("utf-8-sig")
