"""How the literal Builder reads "which block" and "where".

It shares no code with the planner or with `annotator.world`, so that a mirrored axis in either
cannot cancel out.
"""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

Spot = tuple[int, int, int]

COLOUR = "(?:red|orange|yellow|green|blue|purple)"
_COUNTS = [
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
]
COUNT = rf"(?:{'|'.join(_COUNTS)}|[1-9]\d?)"
_RANKS = {"second": 1, "third": 2, "fourth": 3}
_GRID_MIDDLE: Spot = (0, 1, 0)
WHICH = "which block do you mean?"

_WAYS = {
    "up": ("up", "top", "highest", "on top of", "above"),
    "down": ("down", "bottom", "lowest", "under", "below"),
    "left": ("left", "leftmost", "to the left", "to the left of"),
    "right": ("right", "rightmost", "to the right", "to the right of"),
    "near": ("near", "nearest", "front", "towards you", "on your side of"),
    "far": ("far", "farthest", "back", "away from you", "behind"),
}
_WAY_OF = {word: way for way, words in _WAYS.items() for word in words}
RELATION = "(?:on top of|above|under|below|to the left of|to the right of|on your side of|behind)"
HEADING = "(?:up|down|to the left|to the right|towards you|away from you)"
_SIDE = "(?:top|bottom|front|back|left|right)"
_MOST = "(?:highest|lowest|leftmost|rightmost|nearest|farthest)"
_LEG = rf"({COUNT}) spaces? ({HEADING})"


class RefusalError(Exception):
    """The words are unreadable or ambiguous, or ask for a move that the rules forbid."""

    def __init__(self, reason: str, question: str = "") -> None:
        """`question` is what to ask the Architect, if it is clear which part is at fault."""
        super().__init__(reason)
        self.question = question


class UnreadableError(RefusalError):
    """The words are outside the grammar."""


class LastMove(NamedTuple):
    placed: bool
    colour: str
    spot: Spot


class Stance(NamedTuple):
    x: float
    z: float
    yaw: float  # in degrees, as Minecraft has it


def count(word: str) -> int:
    return int(word) if word.isdigit() else _COUNTS.index(word) + 1


def go(spot: Spot, way: Spot, steps: int = 1) -> Spot:
    (x, y, z), (dx, dy, dz) = spot, way
    return (x + steps * dx, y + steps * dy, z + steps * dz)


def _dot(spot: Spot, way: Spot) -> int:
    return sum(a * b for a, b in zip(spot, way, strict=True))


def _only(spots: Iterable[Spot], words: str) -> Spot:
    found = list(spots)
    if len(found) != 1:
        doubt = "more than one block could be" if found else "I can't find"
        question = f"{doubt} {words}. which one do you mean?"
        raise RefusalError(f"{len(found)} blocks fit '{words}'", question)
    return found[0]


class Reader:
    """Reads one utterance, over a world that the caller changes as it goes."""

    def __init__(self, world: dict[Spot, str], last: LastMove | None, stance: Stance) -> None:
        self.world, self.last, self.stance = world, last, stance
        self.stepped_back = False
        self.mentioned: Spot | None = None

    def way(self, word: str, *about: Spot) -> Spot:
        """The step in the world that a word of direction means, when said about these spots."""
        name = _WAY_OF[word]
        if name in ("up", "down"):
            return (0, 1 if name == "up" else -1, 0)
        turn = math.radians(self.stance.yaw)
        gaze_x, gaze_z = -math.sin(turn), math.cos(turn)
        if math.isclose(abs(gaze_x), abs(gaze_z)):
            reason = f"'{word}' could be either of two ways from an exact diagonal"
            raise RefusalError(reason, "I'm facing a corner. which way do you mean?")
        x, z = 0, int(math.copysign(1, gaze_z))
        if abs(gaze_x) > abs(gaze_z):
            x, z = int(math.copysign(1, gaze_x)), 0
        if name in ("near", "far") and not self.stepped_back:
            feet = (math.floor(self.stance.x), 0, math.floor(self.stance.z))
            if any(_dot(spot, (x, 0, z)) <= _dot(feet, (x, 0, z)) for spot in about):
                reason = f"'{word}' is unclear for something that is not ahead"
                raise RefusalError(reason, "that isn't in front of me. should I step back?")
        return {"far": (x, 0, z), "near": (-x, 0, -z), "left": (z, 0, -x), "right": (-z, 0, x)}[
            name
        ]

    def coloured(self, colour: str) -> list[Spot]:
        return [spot for spot, found in self.world.items() if found == colour]

    def colour_of(self, spot: Spot) -> str:
        if spot not in self.world:
            raise RefusalError("that block has been removed", f"that block is gone. {WHICH}")
        return self.world[spot]

    def place(self, words: str) -> Spot:
        """The spot that a phrase such as "behind the red block" means."""
        if words.startswith(("in the middle", "where you")):
            return self._landmark(words.removeprefix("in "))
        words = re.sub(
            r"^to the (left|right) of (?=the (?:\w+ \w+ )?row)", r"\g<0>the \1 end of ", words
        )
        words = re.sub(rf"^on top of (?=the {_MOST} \w+ column)", r"\g<0>the top of ", words)
        if found := re.fullmatch(rf"just ({RELATION}) (where .+)", words):
            hole = self._landmark(found[2])
            return go(hole, self.way(found[1], hole))
        if found := re.fullmatch(
            rf"({RELATION}) (.+?)(?:, with ({COUNT}) empty spaces? between)?", words
        ):
            anchor = self.block(found[2])
            return go(anchor, self.way(found[1], anchor), 1 + count(found[3]) if found[3] else 1)
        if found := re.fullmatch(rf"diagonally ({HEADING}) and ({RELATION}) (.+)", words):
            anchor = self.block(found[3])
            return go(go(anchor, self.way(found[1], anchor)), self.way(found[2], anchor))
        words = re.sub("(spaces?) behind", r"\1 away from you from", words)
        legs = rf"(?P<legs>{_LEG}(?:(?:,| and) {_LEG})*)"
        if found := re.fullmatch(rf"{legs} (?:of|from) (?P<origin>.+)", words):
            spot = origin = self._landmark(found["origin"])
            for steps, heading in re.findall(_LEG, found["legs"]):
                spot = go(spot, self.way(heading, origin), count(steps))
            return spot
        raise UnreadableError(f"cannot read the place '{words}'", "where exactly should it go?")

    def _landmark(self, words: str) -> Spot:
        if words == "the middle of the grid":
            return _GRID_MIDDLE
        if found := re.fullmatch(rf"where you removed the ({COLOUR}) block", words):
            return self._last_move(False, found[1])
        return self.block(words)

    def _last_move(self, placed: bool, colour: str | None) -> Spot:
        if not self.last or self.last.placed != placed or colour not in (None, self.last.colour):
            raise RefusalError("that was not the last move", f"that wasn't my last move. {WHICH}")
        return self.last.spot

    def block(self, words: str) -> Spot:
        """The one built block that a phrase such as "the top red block" means."""
        if words in ("that", "that one", "the last one") and self.mentioned:
            return self.mentioned
        words = re.sub(rf"^the (?:\w+ )+{COLOUR}$", r"\g<0> block", words)
        if found := re.fullmatch(rf"the (?:({COLOUR}) )?(?:block|one) you just placed", words):
            return self._last_move(True, found[1])
        if found := re.fullmatch(
            rf"that(?: one)?|the last one|the last (?:({COLOUR}) )?(?:block|one) you placed", words
        ):
            return self._last_move(True, found[1])
        end = "(?:(left|right|near|far) end of the row|bottom of the column)"
        if found := re.fullmatch(f"the {end} you just placed", words):
            return self._end_of_last_line(found[1] or "bottom")
        if found := re.fullmatch(rf"the ({COLOUR}) block that's (.+)", words):
            return _only({self.place(found[2])} & set(self.coloured(found[1])), words)
        return _only(self._described(words), words)

    def _end_of_last_line(self, end: str) -> Spot:
        spot = start = self._last_move(True, None)
        way = self.way(end, start)
        while self.world.get(go(spot, way)) == self.colour_of(start):
            spot = go(spot, way)
        if spot == start:
            raise RefusalError("the last block is not at the other end of a line", WHICH)
        return spot

    def _described(self, words: str) -> list[Spot]:
        if found := re.fullmatch(rf"the ({_MOST}) of the ({_MOST}) ({COLOUR}) blocks", words):
            return self._extreme(self._extreme(self.coloured(found[3]), found[2]), found[1])
        if found := re.fullmatch(rf"the (top|bottom) of the ({_MOST}) ({COLOUR}) column", words):
            return self._end(self._extreme(self.coloured(found[3]), found[2]), found[1])
        if found := re.fullmatch(
            rf"the (left|right|near|far) end of the (top|bottom|{_MOST}) ({COLOUR}) row", words
        ):
            return self._end(self._extreme(self.coloured(found[3]), found[2]), found[1])
        if found := re.fullmatch(
            rf"the (second|third|fourth) ({COLOUR}) (?:block|one) from the ({_SIDE})", words
        ):
            spots = self.coloured(found[2])
            way, rank = self.way(found[3], *spots), _RANKS[found[1]]
            ranked = sorted(spots, key=lambda spot: -_dot(spot, way))
            return (
                ranked[rank : rank + 1]
                if len({_dot(spot, way) for spot in spots}) == len(spots)
                else spots
            )
        if found := re.fullmatch(rf"the middle ({COLOUR}) (?:block|one)", words):
            spots = sorted(self.coloured(found[1]))
            straight = sum(len({spot[axis] for spot in spots}) > 1 for axis in range(3)) == 1
            return [spots[len(spots) // 2]] if straight and len(spots) % 2 else spots
        if found := re.fullmatch(
            rf"the ((?:{_SIDE} |{_MOST} )*)({COLOUR}) (?:block|one)( on the ground)?", words
        ):
            spots = [spot for spot in self.coloured(found[2]) if spot[1] == 1 or not found[3]]
            return list(
                set(spots).intersection(*(self._extreme(spots, word) for word in found[1].split()))
            )
        raise UnreadableError(f"cannot read the block '{words}'", WHICH)

    def _end(self, spots: list[Spot], word: str) -> list[Spot]:
        """Spots have an end only if they make one unbroken line that runs that way."""
        way = self.way(word, *spots)
        line = range(len(spots))
        return [end for end in spots if {go(end, way, -steps) for steps in line} == set(spots)]

    def _extreme(self, spots: list[Spot], word: str) -> list[Spot]:
        way = self.way(word, *spots)
        best = [
            spot for spot in spots if _dot(spot, way) == max(_dot(other, way) for other in spots)
        ]
        if spots and word in ("nearest", "farthest") and not self.stepped_back:
            # The word has a second reading, by distance. Where the two differ, both blocks fit.
            feet = (self.stance.x - 0.5, self.stance.z - 0.5)
            by_distance = sorted(
                spots, key=lambda spot: math.dist(feet, spot[::2]), reverse=word == "farthest"
            )
            return list({*best, by_distance[0]})
        return best
