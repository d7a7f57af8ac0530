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
_NUMBER = r"\s+(-?[0-9]{1,4})"
_WORDS = re.compile(rf"(place|pick)\s+({'|'.join(COLOURS)}){_NUMBER * 3}")
_CODE = re.compile(rf"([01])([{''.join(_INITIALS)}])([{''.join(_X)}])([0-9])([{''.join(_Z)}])")


def read_moves(text: str) -> list[Place | Pick]:
    """The moves that a text spells in either way; none if any part of it is something else."""
    moves: list[Place | Pick] = []
    for part in text.strip().lower().rstrip(",").split(","):
        if words := _WORDS.fullmatch(part.strip()):
            verb, colour, x, y, z = words.groups()
            kind = Place if verb == "place" else Pick
            moves.append(kind(_INITIALS[colour[0]], (int(x), int(y), int(z))))
            continue
        for token in part.split() or [""]:
            if not (code := _CODE.fullmatch(token)):
                return []
            verb, colour, x, y, z = code.groups()
            kind = Place if verb == "1" else Pick
            moves.append(kind(_INITIALS[colour], (_X[x], int(y), _Z[z])))
    return moves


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
