"""A Builder's output as one text, which a study stores where an Architect's has its utterance."""

import re

from annotator.sdrt.moves import read_moves, spell_moves
from annotator.world.acting import Act

_STORED = re.compile(r'\[((?:[^]"]|"[^"]*")*)\] ?(.*)', re.DOTALL)


def spell_act(act: Act) -> str:
    """As in `[place red 0 1 2, pick blue 1 1 0] Like this?`. Words alone need no brackets."""
    if act.text and not act.moves and not act.text.startswith("["):
        return act.text
    moves = f"[{spell_moves(act.moves)}]"
    return f"{moves} {act.text}" if act.text else moves


def read_act(stored: str) -> Act:
    """The inverse of `spell_act`."""
    found = _STORED.fullmatch(stored)
    if found and ((moves := read_moves(found[1])) or not found[1]):
        return Act(tuple(moves), found[2])
    return Act(text=stored)
