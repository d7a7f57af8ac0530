"""Carrying out an instruction.

It knows the words, the world, its last move and its own pose: never the target or the earlier chat.
Its rules are written out here again on purpose, so that it checks `annotator.world` and the planner
instead of trusting them.
"""

import re
from collections.abc import Mapping

from parser_worker.ml.literal.phrasing import in_steps, plainly
from parser_worker.ml.literal.reading import (
    COLOUR,
    COUNT,
    HEADING,
    RELATION,
    WHICH,
    LastMove,
    Reader,
    RefusalError,
    Spot,
    Stance,
    UnreadableError,
    count,
    go,
)

_STOCK = 20
_INSTEAD = "where should it go instead?"
_BLOCKS = rf"(?P<count>{COUNT}) (?:more )?(?:temporary )?(?P<colour>{COLOUR}) blocks"
_GOING = "(?:going|coming) (?P<way>up|down|left|right|towards you|away from you)"

# Each form of a line, with its direction where the words do not name one.
_LINES = (
    (rf"(?:put )?(?:an?|another) (?:temporary )?(?P<colour>{COLOUR}) block (?P<where>.+)", "up"),
    (rf"stack {_BLOCKS} (?P<where>on top of .+)", "up"),
    (rf"build a column of {_BLOCKS} (?P<where>.+)", "up"),
    (rf"hang {_BLOCKS} (?P<where>under .+)", "down"),
    (rf"(?:put )?a (?:row|column) of {_BLOCKS} {_GOING}, starting (?P<where>.+)", ""),
    (rf"(?:put )?a row of {_BLOCKS} (?P<where>.+), {_GOING}", ""),
    (rf"(?:put )?a row of {_BLOCKS} (?P<where>to the (?P<way>left|right) of .+)", ""),
)


def says_done(words: str) -> bool:
    return (
        re.fullmatch(r"(?:that's it, )?the structure is (?:done|finished|complete)", words)
        is not None
    )


def follow(
    words: str, world: Mapping[Spot, str], last: LastMove | None, stance: Stance
) -> list[LastMove]:
    """The moves that the words ask for. Raises `RefusalError` unless all are clear and legal."""
    hands = Hands(dict(world), last, stance)
    words = re.sub(r"^now |, (?:it was only a support|they were only supports)$", "", words)
    for clause in in_steps(words).split(", then "):
        hands.obey(clause)
    if not hands.moves:
        raise RefusalError("there is nothing to do", "what should I do next?")
    return hands.moves


class Hands:
    def __init__(self, world: dict[Spot, str], last: LastMove | None, stance: Stance) -> None:
        self.world = world
        self.read = Reader(world, last, stance)
        self.moves: list[LastMove] = []

    def _spelled_out(self, clause: str) -> str:
        """With what goes without saying, such as the colour of "two more on top"."""
        clause = re.sub("on top$", "on top of that", clause)
        if not self.world:
            clause = re.sub("in the middle$", "in the middle of the grid", clause)
        if found := re.fullmatch(rf"(?:add |put |place )?({COUNT}) more ({RELATION} (.+))", clause):
            colour = self.read.colour_of(self.read.block(found[3]))
            return f"put {found[1]} more {colour} block{'s' * (count(found[1]) > 1)} {found[2]}"
        return clause

    def obey(self, clause: str) -> None:
        read = self.read
        clause = plainly(self._spelled_out(clause))
        if clause == "step back":
            read.stepped_back = True
        elif found := re.fullmatch("remove (.+)", clause):
            for spot in self._group(found[1]):
                self.pick(spot)
        elif found := re.fullmatch(rf"replace (.+) with an? ({COLOUR}) one", clause):
            spot = read.block(found[1])
            self.pick(spot)
            self.place(found[2], spot)
        elif found := re.fullmatch(
            rf"move (.+) (?:one space ({HEADING})|(up|down) one level)", clause
        ):
            spot = read.block(found[1])
            self.place(self.pick(spot), go(spot, read.way(found[2] or found[3], spot)))
        else:
            colour, spots = self._placements(clause)
            for spot in spots:
                self.place(colour, spot)

    def _placements(self, clause: str) -> tuple[str, list[Spot]]:
        read = self.read
        if found := re.fullmatch(
            rf"put an? ({COLOUR}) block on top of each ({COLOUR}) block", clause
        ):
            return found[1], [go(spot, read.way("up")) for spot in read.coloured(found[2])]
        across = "across the middle of the grid, from left to right"
        if found := re.fullmatch(rf"put a row of {_BLOCKS} {across}", clause):
            half, odd = divmod(count(found["count"]), 2)
            if not odd:
                reason = "a row of even length has no middle block"
                raise RefusalError(reason, f"{reason}. where should it start?")
            middle = read.place("in the middle of the grid")
            return found["colour"], [
                go(middle, read.way("right"), steps) for steps in range(-half, half + 1)
            ]
        if found := re.fullmatch(rf"put that ({COLOUR}) block back where it was", clause):
            return found[1], [read.place(f"where you removed the {found[1]} block")]
        clause = clause.replace(
            "coming towards you from", "coming towards you, starting on your side of"
        )
        clause = re.sub("going (left|right) from", r"going \1, starting to the \1 of", clause)
        for pattern, implied in _LINES:
            if found := re.fullmatch(pattern, clause):
                parts = found.groupdict()
                start = read.place(parts["where"])
                way = read.way(implied or parts["way"], start)
                return parts["colour"], [
                    go(start, way, steps) for steps in range(count(parts.get("count", "one")))
                ]
        raise UnreadableError(f"cannot read '{clause}'")

    def _group(self, words: str) -> list[Spot]:
        if words == "all the blocks":
            return list(self.world)
        if found := re.fullmatch(rf"(both|all the) ({COLOUR}) blocks", words):
            spots = self.read.coloured(found[2])
            if found[1] == "both" and len(spots) != 2:
                raise RefusalError(f"{len(spots)} blocks fit '{words}'", "which two do you mean?")
            return spots
        if found := re.fullmatch(rf"(.+) and the ({COUNT}) ({RELATION}) it", words):
            first = self.read.block(found[1])
            return [
                go(first, self.read.way(found[3], first), steps)
                for steps in range(count(found[2]) + 1)
            ]
        return [self.read.block(words)]

    def pick(self, spot: Spot) -> str:
        if spot not in self.world:
            raise RefusalError("there is no block to remove", f"there's no block there. {WHICH}")
        colour = self.world.pop(spot)
        self.moves.append(LastMove(False, colour, spot))
        return colour

    def place(self, colour: str, spot: Spot) -> None:
        x, y, z = spot
        if not (-5 <= x <= 5 and 1 <= y <= 9 and -5 <= z <= 5):
            raise RefusalError(
                "that is outside the build region", f"that's off the grid. {_INSTEAD}"
            )
        if spot in self.world:
            raise RefusalError("a block is already there", f"there's a block there. {_INSTEAD}")
        if y > 1 and not any(abs(x - a) + abs(y - b) + abs(z - c) == 1 for a, b, c in self.world):
            question = "that block would touch nothing. what should I attach it to?"
            raise RefusalError("a block needs the ground or a neighbour", question)
        if len(self.read.coloured(colour)) >= _STOCK:
            question = f"I have no {colour} blocks left. which one should I take back?"
            raise RefusalError(f"no {colour} blocks are left", question)
        self.world[spot] = colour
        self.read.mentioned = spot
        self.moves.append(LastMove(True, colour, spot))
