"""A table with one message a row."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

from annotator.errors import InputError
from annotator.formats.chat.lines import add_chat
from annotator.formats.chat.times import read_times
from annotator.formats.files import File
from annotator.formats.material import Material
from annotator.formats.split_names import read_split
from annotator.formats.tables.reading import read_rows
from annotator.formats.tables.rows import HEADER_WITHIN, Row, Wanted
from annotator.limits import MAX_NAME
from annotator.notes import note
from annotator.sdrt.segmentation import UNKNOWN_SPEAKER
from annotator.spelling import composed, fold, whole
from annotator.wording import counted, series
from annotator.world.game import Message

_WHOLES = ("dialogue", "dialog", "conversation", "conv", "chat", "session", "game", "thread")
_COLUMNS = {
    "dialogue": (*(f"{name} id" for name in _WHOLES), *_WHOLES),
    "speaker": (
        *("speaker name", "speaker id", "role", "author", "sender"),
        *("from", "participant", "user"),
    ),
    "text": ("utterance", "message", "content", "utterance text", "message text"),
    "time": ("timestamp", "datetime", "start time", "created at", "seconds"),
    "split": ("partition", "subset", "data split"),
    "turn": ("turn id", "turn index", "turn number", "utterance id", "utterance index"),
}
_REQUIRED = ("dialogue", "speaker", "text")
_SPREADSHEET_NUMBER = re.compile(r"([0-9]+)[.,]0")


def _spellings(column: str) -> str:
    return "|".join(name.replace(" ", "[ _-]?") for name in (column, *_COLUMNS[column]))


def _has_all(pattern: str) -> str:
    return "".join(f"(?={pattern.replace('NAME', _spellings(name))})" for name in _REQUIRED)


_CELL = r'(?:[^\n]{0,2000}?[\t,;|])?[ "\xa0]{0,40}(?:NAME)[ "\xa0]{0,40}[\t,;|\n]'
_KEY = r'[^{}]{0,200000}?"(?:NAME)"\s*:\s*(?:"|[0-9-]|null)'
# One of the top lines has the three columns, or the first object has them as keys.
MARK = rf"\A\n*+(?:[^\n]++\n++){{0,{2 * HEADER_WITHIN}}}?{_has_all(_CELL)}"
JSON_MARK = rf"\A[\s\[]*+\{{{_has_all(_KEY)}"


class _NoChatError(InputError):
    pass


class _ChatColumns(Wanted):
    def locate(self, header: Sequence[str], place: str) -> dict[str, int]:
        where = super().locate(header, place)
        others = [name for name, at in where.items() if fold(header[at]) != name]
        if read := [f"“{header[where[name]].strip()}” as {name}" for name in others]:
            note(f"{self.file}: columns were read under other names: {series(read)}.", "columns")
        if "role" in map(fold, header) and fold(used := header[where["speaker"]]) != "role":
            cure = f"If people are to go by their roles, remove the column “{used.strip()}”."
            note(f"{self.file}: its column “role” was not read. {cure}", "roles")
        return where

    def no_header(self) -> InputError:
        cause = "a chat table needs a header row with the columns dialogue, speaker and text."
        return _NoChatError(self.file, cause)


def _name(row: Row, column: str) -> str:
    """A column of numbers with one blank cell comes out of pandas as 1.0, 2.0 and so on."""
    written = composed(row.cells[column].strip())
    return found[1] if (found := _SPREADSHEET_NUMBER.fullmatch(written)) else written


class _Table:
    def __init__(self, file: str) -> None:
        self._file = file
        self._counts: Counter[str] = Counter()  # by note

    def dialogues(self, rows: list[Row]) -> dict[tuple[str, str], list[Row]]:
        """By sheet and id. A blank id repeats the one above, unless dialogues are interleaved."""
        keys = [(row.sheet, _name(row, "dialogue")) for row in rows]
        runs = [key for key, _ in groupby(key for key in keys if key[1])]
        is_interleaved = len(runs) > len(set(runs))
        found: defaultdict[tuple[str, str], list[Row]] = defaultdict(list)
        above = ("", "")
        for row, key in zip(rows, keys, strict=True):
            if key[1] or is_interleaved or not above[1] or above[0] != row.sheet:
                above = key
            elif row.cells["text"].strip():
                self._counts["a row with no dialogue was taken to go on with the one above"] += 1
            if row.cells["text"].strip():
                found[above].append(row)
                continue
            self._counts["a row with no text was left out"] += 1
        return found

    def _times(self, rows: list[Row]) -> list[float | None]:
        cells = [row.cells.get("time", "").strip() for row in rows]
        if not (given := list(filter(None, cells))):
            return [None] * len(rows)
        if not (times := read_times(given)):
            self._counts["a dialogue’s times could not be read, and were left out"] += 1
            return [None] * len(rows)
        if times.how:
            note(f"{self._file}: its times were read as {times.how}.", "times")
        seconds = iter(times.seconds)
        return [next(seconds) if cell else None for cell in cells]

    def _order(self, rows: list[Row], times: list[float | None]) -> list[int]:
        """Turn numbers count only if they tell all the rows apart."""
        order = list(range(len(rows)))
        turns = [whole(row.cells.get("turn", "")) for row in rows]
        by_turn = None not in turns and len(set(turns)) == len(turns)
        keys: Sequence[float | None] = turns if by_turn else times
        if None in keys:
            return order
        ordered = sorted(order, key=lambda at: keys[at] or 0)
        if ordered != order:
            by = "turn" if by_turn else "time"
            self._counts[f"a dialogue’s rows were put in the order of their {by}"] += 1
        return ordered

    def messages(self, rows: list[Row]) -> list[Message]:
        times = self._times(rows)
        messages = []
        for at in self._order(rows, times):
            if not (speaker := _name(rows[at], "speaker")):
                self._counts[f"a row with no speaker was given to “{UNKNOWN_SPEAKER}”"] += 1
            text = rows[at].cells["text"].strip()
            messages.append(Message(speaker or UNKNOWN_SPEAKER, text, time=times[at]))
        return messages

    def note_choices(self) -> None:
        for choice, count in self._counts.items():
            note(f"{self._file}: {choice} ({counted(count, 'time')}).", choice)


def add_table(material: Material, file: File, data: bytes) -> None:
    path = str(file.path)
    try:
        rows = read_rows(data, _ChatColumns(path, _COLUMNS, _REQUIRED))
    except _NoChatError:
        if file.chosen:
            raise
        material.skipped += 1  # a workbook shows its header only when it is read
        return
    table = _Table(path)
    if not (dialogues := table.dialogues(rows)):
        raise InputError(path, "none of its rows has any text.")
    for (_, name), own in dialogues.items():
        with material.document(file, "dialogue", name[:MAX_NAME] or "with no id"):
            if not name:
                raise own[0].error(f"the dialogue is blank in {counted(len(own), 'row')}.")
            split = read_split((row.cells.get("split", "") for row in own), path)
            add_chat(material, file, name, table.messages(own), split)
    table.note_choices()
