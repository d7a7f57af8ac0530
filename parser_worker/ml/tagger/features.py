"""What the tagger sees of a unit: its words, their letters, and the turns around it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import log, sqrt

from annotator.sdrt.casting import role_name
from annotator.sdrt.graph import Unit
from annotator.spelling import composed

MOVES = "moves"  # in the place of a speaker
_MOST_WORDS = 60
_MOST_LETTERS = 30  # of one word
_MOST_FEATURES = 60_000
_NEAR = 3  # units, within which a partner's turn is looked for
_CONTEXT = 0.3  # the value of a feature of the context. The words together weigh 1.
_WORD = re.compile(r"\w+|[^\w\s]")

Features = dict[str, float]  # each name starts with its family's letter


def part_of(unit: Unit) -> str:
    return MOVES if unit.is_action else role_name(unit.speaker)


def _words(unit: Unit) -> list[str]:
    """The same however the text spaces its punctuation. A long one keeps both ends."""
    text = composed(unit.text).encode(errors="replace").decode().lower().replace("’", "'")
    words = [word[:_MOST_LETTERS] for word in _WORD.findall(text.replace("？", "?"))]
    del words[_MOST_WORDS // 2 : max(len(words) - _MOST_WORDS // 2, _MOST_WORDS // 2)]
    return words or [""]


def _own(words: Sequence[str]) -> Iterator[str]:
    yield from (f"w{word}" for word in words)
    yield from (f"w{one} {other}" for one, other in pairwise(words))
    for word in words:
        padded = f" {word} "
        for size in (2, 3, 4):
            yield from (f"l{padded[at : at + size]}" for at in range(len(padded) - size + 1))


class Reading:
    """One dialogue."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self._units = units
        self.words = [_words(unit) for unit in units]
        self._first_move = next((n for n, unit in enumerate(units) if unit.is_action), len(units))

    def _kind(self, at: int, speaker: str) -> str:
        if not 0 <= at < len(self._units):
            return "edge"
        if (unit := self._units[at]).is_action:
            return MOVES
        return ("same" if unit.speaker == speaker else "other") + "?" * ("?" in self.words[at])

    def _partner(self, places: Iterable[int], speaker: str) -> list[str]:
        turns = (at for at in places if self._kind(at, speaker).startswith("other"))
        return next((self.words[at] for at in turns), [])

    def _context(self, at: int) -> Iterator[str]:
        speaker = self._units[at].speaker
        words = self.words[at]
        far_back, back, ahead, far_ahead = (self._kind(at + n, speaker) for n in (-2, -1, 1, 2))
        yield from (f"back {back}", f"ahead {ahead}", f"place {min(at, 12) // 2}")
        yield from (f"before {far_back} {back}", f"after {ahead} {far_ahead}")
        yield f"last {words[-1]}"
        yield f"whole {' '.join(word for word in words[:8] if word.isalnum())}"
        yield f"part {part_of(self._units[at])}"
        reply = self._partner(range(at + 1, at + _NEAR + 1), speaker)
        prompt = self._partner(range(at - 1, at - _NEAR - 1, -1), speaker)
        for name in (
            f"back {back}",
            f"ahead {ahead}",
            f"between {back} {ahead}",
            f"left {min(len(self._units) - at, 10) // 2}",
            f"length {min(len(words), 16) // 2}",
            f"built {self._first_move < at}",
            f"first {words[0]}",
            f"reply {reply[:1]}",
            f"prompt {min(len(prompt), 16) // 4}",
        ):
            yield f"{name} {'?' in words}"

    def features(self, at: int) -> Features:
        counts = Counter(_own(self.words[at]))
        found = {name: 1 + log(count) for name, count in counts.items()}
        prompt = self._partner(range(at - 1, at - _NEAR - 1, -1), self._units[at].speaker)
        found |= {f"p{word}": _CONTEXT**2 for word in prompt}
        return found | {f"c{name}": _CONTEXT for name in self._context(at)}


def choose_rarities(seen: Sequence[Features]) -> dict[str, float]:
    """The commonest features, each with its inverse document frequency."""
    counts = Counter(name for features in seen for name in features)
    kept = sorted(counts.most_common(_MOST_FEATURES))
    return {name: round(1 + log((1 + len(seen)) / (1 + count)), 2) for name, count in kept}


class Encoder:
    def __init__(self, rarities: dict[str, float]) -> None:
        self._rarities = rarities
        self._numbers = {name: number for number, name in enumerate(rarities, 1)}

    def __call__(self, features: Features) -> dict[int, float]:
        """By number, where 0 is the bias. Words and letters go by rarity, to a length of 1."""
        known = {name: value for name, value in features.items() if name in self._numbers}
        for family in "wl":
            rare = {n: value * self._rarities[n] for n, value in known.items() if n[0] == family}
            length = sqrt(sum(value**2 for value in rare.values()))
            known |= {name: value / length for name, value in rare.items()}
        return {0: 1.0} | {self._numbers[name]: value for name, value in known.items()}

    def context(self, features: Features) -> dict[int, float]:
        return self({name: value for name, value in features.items() if name[0] == "c"})
