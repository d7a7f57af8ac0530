"""The rules of the building game, as in section 3 of Narayan-Chen et al. 2019."""

import hashlib
from collections.abc import Mapping
from typing import Literal

from annotator.errors import ConflictError
from annotator.world.acting import Obstacle, obstacle_to
from annotator.world.alignment import align
from annotator.world.arena import Arena
from annotator.world.blocks import World, neighbours, to_blocks
from annotator.world.game import Message, Pick, Place
from annotator.world.roles import MDC_ROLES, Roles
from annotator.world.turns import Player
from evaluation.protocol.rooms import Cast

BY_SYSTEM = "system"  # a game's label: the role that a system played, or "both"
MAX_STEPS = 5000  # messages and moves in one game
MAX_MESSAGE = 1000  # characters that a person may send at once

Outcome = Literal[
    "finished",
    "gave_up",
    "out_of_time",
    "out_of_turns",
    "left",
    "abandoned",
    "system_failed",
    "stopped",
]
OUTCOMES: dict[Outcome, str] = {
    "finished": "finished",
    "gave_up": "given up",
    "out_of_time": "out of time",
    "out_of_turns": "out of turns",
    "left": "a partner left",
    "abandoned": "abandoned",
    "system_failed": "a system failed",
    "stopped": "stopped by a manager",
}

_REFUSALS: dict[Obstacle, str] = {
    "filled": "There is a block there already.",
    "empty": "There is no block there.",
    "outside": "That is outside the build region.",
    "unsupported": "A block must go on the floor or against another block.",
    "other colour": "The block there has another colour.",
    "unknown colour": "This world has no such colour.",
    "out of stock": "No block of that colour is left. Pick one up first.",
}
_ENDINGS: dict[Outcome, str] = {
    "finished": "The structure is complete. Well done!",
    "gave_up": "Your partner gave up, so the game is over.",
    "out_of_time": "The time is up, and the structure is not complete.",
    "out_of_turns": "The game has reached its limit of messages and moves.",
    "left": "Your partner has left, so the game is over. That is not your fault.",
    "abandoned": "Nobody was here for a long time, so the game was ended.",
    "system_failed": "The system that you played with has failed. That is not your fault.",
    "stopped": "The researchers have stopped this game.",
}
_OWN_ENDINGS: dict[Outcome, str] = {
    "gave_up": "You gave up, so the game is over.",
    "left": "You were away or offline for too long, so the game was ended.",
}


def require_possible(move: Place | Pick, world: World, arena: Arena) -> None:
    if obstacle := obstacle_to(move, world, arena):
        raise ConflictError(_REFUSALS[obstacle])


def is_complete(world: World, target: World, arena: Arena) -> bool:
    return len(world) == len(target) and align(world, target, arena).distance == 0


def effort_of(target: World, arena: Arena | None) -> int:
    """The moves that it takes, if each floating block needs one support put up and taken down."""
    standing = [cell for cell in target if arena and cell[1] == arena.floor]
    floating = set(target) - set(standing)
    while standing:
        held = floating.intersection(neighbours(standing.pop()))
        floating -= held
        standing += held
    return len(target) + 2 * len(floating)


def said_by(role: Player, text: str, roles: Roles) -> Message:
    """The MDC's speakers need no role spelt out, and its formats have no place for one."""
    return Message(getattr(roles, role), text, None if roles == MDC_ROLES else role)


def ending_in_words(outcome: Outcome, *, is_own_doing: bool) -> str:
    return _OWN_ENDINGS.get(outcome, _ENDINGS[outcome]) if is_own_doing else _ENDINGS[outcome]


def shape_of(target: World) -> str:
    """The same for a target under another name, in another place, or turned."""
    forms = []
    for _ in range(4):
        target = {(-z, y, x): colour for (x, y, z), colour in target.items()}
        left, _, back = min(target, default=(0, 0, 0))
        cornered = {(x - left, y, z - back): colour for (x, y, z), colour in target.items()}
        forms.append(to_blocks(cornered))
    return hashlib.sha256(repr(min(forms)).encode()).hexdigest()[:32]


def game_labels(outcome: str, players: Mapping[Player, str], cast: Cast) -> dict[str, str]:
    """How a played game is marked in its corpus. A person goes by their pseudonym."""
    words = {str(name): said for name, said in OUTCOMES.items()}
    labels = {"outcome": words[outcome], **{str(role): name for role, name in players.items()}}
    if cast != "people":
        labels[BY_SYSTEM] = "both" if cast == "systems" else cast
    return labels
