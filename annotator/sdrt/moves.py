"""The two spellings of an action unit: `place red 0 1 2, pick …` and `1rh1r 0rh1r `.

Words spell the moves of any world. The codes are the MSDC's, and hold only its colours and cells.
"""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import Colour
from annotator.world.game import Pick, Place

_X = dict(zip("bcdfghjklmn", range(-5, 6), strict=True))
_Z = dict(zip("swaeioupqrxyzt", range(-7, 7), strict=True))
_X_LETTERS = {value: letter for letter, value in _X.items()}
_Z_LETTERS = {value: letter for letter, value in _Z.items()}
_INITIALS = {colour[0]: colour for colour in MDC_ARENA.names}
_COLOUR_WORDS = {
    *MDC_ARENA.names,
    *("white", "black", "grey", "gray", "brown", "pink", "cyan", "magenta"),
    *("lime", "teal", "violet", "turquoise", "beige", "gold", "silver"),
}

_WORD = re.compile(r"[^\W\d_]\w*(?:-\w+)*")
COLOUR = rf'(?:{_WORD.pattern}|"[^"]*[^"\s]\s*")'  # a pattern for all that `spell_colour` writes
# Within quotes: signs that part moves, and spaces that a tokeniser would not give back.
_ESCAPED = re.compile(r'[%",;<>\x00-\x1f\x7f-\x9f\ufeff\ufffe\uffff]|[^\S ]|^ | $|(?<= ) ')

# Tokenisers set signs and commas apart, and editors turn a minus into a dash.
_GAP = r"[\s,;]"
_MINUS = "[-−–‐‑]"
_NUMBER = rf"{_GAP}+({_MINUS}{_GAP}*)?([0-9]{{1,9}})"
_MOVE = rf"((?ai:place|pick)){_GAP}+({COLOUR})"
_END = rf"(?:{_GAP}+|\Z)"
_WORDS = re.compile(_MOVE + _NUMBER * 3 + _END)
_CODE = re.compile(
    rf"(?ai:([01])([{''.join(_INITIALS)}])([{''.join(_X)}])([0-9])([{''.join(_Z)}])){_END}"
)
_SPACED_SIGN = re.compile(_MINUS + _GAP)
_LIKE_MOVES = re.compile(rf"\s*{_MOVE}\W+[0-9]+\W+[0-9]")


def spell_colour(colour: Colour) -> str:
    """A name that is not one word in lower case stands in quotes, as in `"Light blue"`."""
    if colour == colour.lower() and _WORD.fullmatch(colour):
        return colour
    escaped = _ESCAPED.sub(lambda sign: quote(sign[0]), colour)
    return f'"{escaped}"'


def read_colour(written: str) -> Colour:
    """`written` fits `COLOUR`."""
    return unquote(written[1:-1].strip()) if written.startswith('"') else written.lower()


def _from_words(found: re.Match[str]) -> Place | Pick:
    kind = Place if found[1].lower() == "place" else Pick
    x, y, z = (int(found[n + 1]) * (-1 if found[n] else 1) for n in (3, 5, 7))
    return kind(read_colour(found[2]), (x, y, z))


def _from_code(found: re.Match[str]) -> Place | Pick:
    verb, colour, x, y, z = map(str.lower, found.groups())
    kind = Place if verb == "1" else Pick
    return kind(_INITIALS[colour], (_X[x], int(y), _Z[z]))


def read_moves(text: str) -> list[Place | Pick]:
    """The moves that a text spells in either way; none if any part of it is something else.

    They may have any colour and cell, so whoever knows their world checks them against it.
    """
    text = text.lstrip()
    moves = []
    at = 0
    while at < len(text):
        if found := _WORDS.match(text, at):
            moves.append(_from_words(found))
        elif found := _CODE.match(text, at):
            moves.append(_from_code(found))
        else:
            return []
        at = found.end()
    return moves


def evident_moves(text: str) -> list[Place | Pick]:
    """For a text that may be speech, such as `place it 1 2 3`, with no corpus to name the colours.

    Each colour must be a common one, or a name that needs quotes.
    """
    moves = read_moves(text)
    others = {move.colour for move in moves} - _COLOUR_WORDS
    return [] if any(spell_colour(name) == name for name in others) else moves


def is_tokenised(text: str) -> bool:
    """Whether a text that spells moves has a minus apart from its number."""
    return bool(_SPACED_SIGN.search(text))


def resembles_moves(text: str) -> bool:
    return bool(_LIKE_MOVES.match(text))


def _spell(move: Place | Pick) -> str:
    verb = "place" if isinstance(move, Place) else "pick"
    x, y, z = move.cell
    return f"{verb} {spell_colour(move.colour)} {x} {y} {z}"


def spell_moves(moves: Iterable[Place | Pick]) -> str:
    """The spelling that units store."""
    return ", ".join(map(_spell, moves))


def code_moves(moves: Iterable[Place | Pick]) -> str | None:
    """The five-character spelling, with a space after each move. None if a move has no code."""
    codes = []
    for move in moves:
        x, y, z = move.cell
        has_letters = x in _X_LETTERS and z in _Z_LETTERS and 0 <= y <= 9
        if not has_letters or move.colour not in MDC_ARENA.names:
            return None
        verb = "1" if isinstance(move, Place) else "0"
        codes.append(f"{verb}{move.colour[0]}{_X_LETTERS[x]}{y}{_Z_LETTERS[z]} ")
    return "".join(codes)
