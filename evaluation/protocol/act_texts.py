"""The moves and words in a Builder's output, however its file spells them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from annotator.formats.tables.nested import nested_in
from annotator.formats.transcript import read_move_line
from annotator.sdrt.moves import read_moves, resembles_moves, spell_colour
from annotator.spelling import fold
from annotator.text import output_fault
from annotator.world.acting import Act
from annotator.world.game import Pick, Place
from evaluation.protocol.acts import read_act

MAX_MOVES = 1000  # in one output

_BRACKETED = re.compile(r'\[((?:[^]["]|"[^"]*")*)\]')
_SPEAKER = re.compile(r"<\s*(?:builder|buil)\s*>\s*", re.IGNORECASE)
_FENCE = re.compile(r"```\w*")
_LIST_MARK = re.compile(r"^(?:[-*•]|[0-9]{1,4}[.)])\s+")
_LIKE_A_LINE = re.compile(r"\[?\s*builder\s+(?:puts\s+down|picks\s+up)\b", re.IGNORECASE)
_LIKE_WORDS = re.compile(r"\b(?:place|pick)\W+[^\W\d]+\W+[0-9]+\W+[0-9]+\W+[0-9]", re.IGNORECASE)
# The keys of a move that is written as an object, as a study's scenarios write it.
_KEYS = (("kind", "action", "type"), ("colour", "color"), ("cell",), ("x",), ("y",), ("z",))


class UnreadableError(ValueError):
    """It is meant as moves, and spells none."""

    def __init__(self, written: str) -> None:
        super().__init__(f"“{' '.join(written.split())[:80]}” cannot be read as moves")


def _spelt(text: str) -> list[Place | Pick]:
    """None if any part of it is something else. Spreadsheets join a list's entries with `|`."""
    if move := read_move_line(f"[{text}]"):
        return [move]
    return read_moves(text.replace("|", ",").strip(" ,;.`"))


def _is_meant_as_moves(text: str) -> bool:
    starts_with_code = bool(read_moves(text.split()[0]))
    if starts_with_code or resembles_moves(text) or _LIKE_A_LINE.match(text):
        return True
    return "?" not in text and bool(_LIKE_WORDS.search(text))  # a question may name a move


def _parts(line: str) -> Iterator[Place | Pick | str]:
    """Moves in brackets, and then bare moves or words."""
    line = line.strip()
    while (found := _BRACKETED.match(line)) and (_spelt(found[1]) or not found[1].strip()):
        yield from _spelt(found[1])
        line = line[found.end() :].lstrip(" \t,;|")
    if moves := _spelt(_LIST_MARK.sub("", _SPEAKER.sub("", line))):
        yield from moves
    elif line and not _FENCE.fullmatch(line):
        yield line


def _read(text: str, *, only_moves: bool) -> Act:
    """Where there should be only moves, words must be marked as a transcript marks them."""
    if whole := _spelt(text.strip()):
        return Act(tuple(whole))
    moves = []
    said = []
    for part in (part for line in text.split("\n") for part in _parts(line)):
        if not isinstance(part, str):
            moves.append(part)
        elif speaker := _SPEAKER.match(part):
            said.append(part[speaker.end() :])
        elif only_moves or _is_meant_as_moves(part):
            raise UnreadableError(part)
        else:
            said.append(part)
    return Act(tuple(moves), "\n".join(said))


def _line(entry: Any) -> str:
    """An entry of a list of moves, which may itself be a list or an object."""
    if isinstance(entry, dict):
        fields = {fold(key): value for key, value in entry.items()}
        values = [next((fields[key] for key in keys if key in fields), None) for keys in _KEYS]
        if None in values[:2]:
            return str(entry)
        verb, colour, *place = values
        return _line([verb, spell_colour(str(colour)), *place])
    if isinstance(entry, list):
        return " ".join(_line(each) for each in entry if each is not None)
    is_whole = isinstance(entry, float) and entry.is_integer()
    return str(int(entry) if is_whole else entry)


def _lines(cell: str) -> list[str] | None:
    """None if the cell is not a list or an object."""
    if (value := nested_in(cell)) is None:
        return None
    return list(map(_line, value if isinstance(value, list) else [value]))


def listed_moves(cell: str) -> str:
    """A list of single moves as a text with one a line. Any other cell, such as beams, as it is."""
    lines = _lines(cell) or []
    counts = [sum(not isinstance(part, str) for part in _parts(line)) for line in lines]
    return "\n".join(lines) if max(counts, default=0) == 1 else cell


def act_in(moves: str = "", text: str = "") -> Act:
    """From a row's two cells. Raises UnreadableError."""
    lines = _lines(moves)
    made = _read(moves if lines is None else "\n".join(lines), only_moves=True)
    if made.moves:  # so the text is only words, unless it spells the same moves again
        said = Act(text=_SPEAKER.sub("", text).strip())
        if spells_moves(text) and (again := _read(text, only_moves=False)).moves == made.moves:
            said = again
    else:
        said = _read(text, only_moves=False)
    return Act(made.moves or said.moves, "\n".join(filter(None, (made.text, said.text))))


def written_act(written: str) -> Act:
    """From one text, as a study file has it: in the stored form, or any other."""
    act = read_act(written)
    return act if act.text != written else act_in(text=listed_moves(written))


def unmistakable(stored: str) -> str:
    """As `written_act` must be given it. Words that could be taken for moves get `[]` in front."""
    with suppress(UnreadableError):
        if written_act(stored) == read_act(stored):
            return stored
    return f"[] {stored}"


def spells_moves(text: str) -> bool:
    try:
        return bool(_read(text, only_moves=False).moves)
    except UnreadableError:
        return False


def act_fault(act: Act) -> str | None:
    """Why it cannot be taken, in words that follow “the output”."""
    if len(act.moves) > MAX_MOVES:
        return f"has {len(act.moves):,} moves, and the limit is {MAX_MOVES:,}"
    colours = " ".join({move.colour for move in act.moves})
    return output_fault(act.text) or output_fault(colours)
