"""The two spellings of an action unit: `place red 0 1 2, pick …` and `1rh1r 0rh1r `."""

import re
from collections.abc import Iterable

from annotator.world.blocks import COLOURS
from annotator.world.game import Pick, Place

_X = dict(zip("bcdfghjklmn", range(-5, 6), strict=True))
_Z = dict(zip("swaeioupqrxyzt", range(-7, 7), strict=True))
_X_LETTERS = {value: letter for letter, value in _X.items()}
_Z_LETTERS = {value: letter for letter, value in _Z.items()}
_INITIALS = {colour[0]: colour for colour in COLOURS}
_MOVE = rf"(place|pick)\s+({'|'.join(COLOURS)})"
_END = r"(?:\s+|\Z)"
_WORDS = re.compile(_MOVE + r"\s+(-?[0-9]{1,4})" * 3 + _END)
# Tokenisers set signs and commas apart, and editors turn a minus into a dash.
_SIGNS = str.maketrans(dict.fromkeys("−–‐‑", "-") | dict.fromkeys(",;", " "))
_SPACED_SIGN = re.compile(r"-\s*(?=[0-9])")
_LIKE_MOVES = re.compile(rf"\s*{_MOVE}\W+[0-9]+\W+[0-9]", re.IGNORECASE)
_CODE = re.compile(
    rf"([01])([{''.join(_INITIALS)}])([{''.join(_X)}])([0-9])([{''.join(_Z)}]){_END}"
)


def read_moves(text: str) -> list[Place | Pick]:
    """The moves that a text spells in either way; none if any part of it is something else."""
    text = text.lstrip().lower()
    if not text.startswith(("place", "pick", "0", "1")):
        return []
    text = _SPACED_SIGN.sub("-", text.translate(_SIGNS)).rstrip()
    moves: list[Place | Pick] = []
    at = 0
    while at < len(text):
        if found := _WORDS.match(text, at):
            verb, colour, x, y, z = found.groups()
            cell = (int(x), int(y), int(z))
        elif found := _CODE.match(text, at):
            verb, colour, x, y, z = found.groups()
            cell = (_X[x], int(y), _Z[z])
        else:
            return []
        kind = Place if verb in ("place", "1") else Pick
        moves.append(kind(_INITIALS[colour[0]], cell))
        at = found.end()
    return moves


def is_tokenised(text: str) -> bool:
    """Whether a text that spells moves has a minus apart from its number."""
    return bool(re.search(r"-\s", text.translate(_SIGNS)))


def resembles_moves(text: str) -> bool:
    return bool(_LIKE_MOVES.match(text))


def _spell(move: Place | Pick) -> str:
    verb = "place" if isinstance(move, Place) else "pick"
    x, y, z = move.cell
    return f"{verb} {move.colour} {x} {y} {z}"


def spell_moves(moves: Iterable[Place | Pick]) -> str:
    """The spelling that units store."""
    return ", ".join(map(_spell, moves))


def code_moves(moves: Iterable[Place | Pick]) -> str | None:
    """The five-character spelling, with a space after each move. None if a cell has no letter."""
    codes = []
    for move in moves:
        x, y, z = move.cell
        if x not in _X_LETTERS or z not in _Z_LETTERS or not 0 <= y <= 9:
            return None
        verb = "1" if isinstance(move, Place) else "0"
        codes.append(f"{verb}{move.colour[0]}{_X_LETTERS[x]}{y}{_Z_LETTERS[z]} ")
    return "".join(codes)
