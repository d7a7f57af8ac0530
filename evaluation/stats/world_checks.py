"""Three checks of an utterance against the world, by rules over its tokens.

The rules read only claims that are plainly worded, so each check applies to only some utterances.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from annotator.world.arena import MDC_ARENA, Arena
from annotator.world.blocks import Colour, World
from annotator.world.counters import block_counters
from evaluation.stats.tokens import tokenise

Check = Literal["colour", "referent", "done"]

_NUMBER = r"\d+|one|two|three|four|five|six|seven|eight|nine|ten"
_WHICH = (
    r"last|first|second|third|top|bottom|middle|center|centre|left|right|other|same|extra|previous|"
    r"existing|end|\w+most|most|\w+est|upper|lower|inner|outer|front|back|floating|temporary|"
    rf"{_NUMBER}"
)
_SHAPE = r"row|line|column|stack|tower|pillar|layer|square|ring|pair"
_THE = r"the|that|this|those|these|your|each|every|both|all"
_PLACE = r"place|put|add|stack|build|make|attach|hang|lay"
_REMOVE = (
    r"remove|delete|break|destroy|punch(?: out)?|get rid of|take (?:away|out|off)|knock (?:out|off)"
)
_FROM = (
    r"of|on|onto|above|below|under|underneath|beneath|behind|beside|from|between|touching|atop|"
    r"next to|move|replace"
)

_PLACING = (
    rf"\b(?:{_PLACE}) (?:(?:down|in|a|an|another|some|more|single|new|x|by|vertical|horizontal|"
    rf"{_NUMBER}|(?:{_SHAPE})s?(?: of)?) )*"
)
_REMOVING = rf"\b(?:{_REMOVE}) (?:(?:a|an|of|{_THE}|{_WHICH}) )*"
_REFERRING = rf"\b(?:{_FROM}|{_REMOVE}) (?:(?:{_THE}) )+(?:(?:{_WHICH}) )*"
# “All of the red blocks will float” is about the target.
_TO_COME = r" (?:blocks? |ones? )?(?:will|'ll)\b"
_DONE = re.compile(
    r"(?:^(?:ok |okay )?|\b(?:(?:we|you|it|structure|everything) (?:'re|are|'s|is)|were|its) )"
    r"(?:(?:all|now) )?"
    r"(?:done|finished|complete)(?:$| (?:now|here|good|great|nice|thanks?|lol)\b)"
)
_CLAUSE_END = re.compile(r"(?:^| )(?:[,.;:!()]+|then|but|and)(?= |$)")
# A clause that denies, supposes or asks makes no claim.
_NO_CLAIM = re.compile(
    r"\b(?:not|n't|dont|never|if|when|once|after|until|before|almost|nearly)\b|\?"
)
_SUPPORT = re.compile(r"\b(?:temp|temporar\w+|support\w*|placeholders?|scaffold\w*|filler|dummy)\b")
_STILL_TO_DO = re.compile(rf"\b(?:{_PLACE}|{_REMOVE}|move|replace|more|then)\b")


class _Rules:
    """Those that name an arena's colours."""

    def __init__(self, colours: Sequence[Colour]) -> None:
        spoken = {" ".join(tokenise(name.replace("_", " "))): name for name in colours}
        self.colours = {f"{words}s": name for words, name in spoken.items()} | spoken
        longest_first = sorted(self.colours, key=len, reverse=True)
        colour = rf"({'|'.join(map(re.escape, longest_first))})\b"
        self.placed = re.compile(_PLACING + colour)
        self.removed = re.compile(_REMOVING + colour)
        self.referred = re.compile(f"{_REFERRING}{colour}(?!{_TO_COME})")
        self.named = re.compile(rf"\b{colour}")


_rules = cache(_Rules)


@dataclass(frozen=True)
class State:
    """The colours that are built, and those to place and to remove under some optimal alignment."""

    built: frozenset[str]
    to_place: frozenset[str]
    to_remove: frozenset[str]
    done: bool
    colours: tuple[Colour, ...]  # the arena's

    @classmethod
    def of(cls, world: World, target: World, arena: Arena = MDC_ARENA) -> "State":
        counters = block_counters(world, target, arena=arena)
        place, _, remove = (
            frozenset(colour for colour, count in zip(arena.names, counts, strict=False) if count)
            for counts in counters.overall
        )
        return cls(frozenset(world.values()), place, remove, counters.distance == 0, arena.names)


@dataclass
class _Reading:
    state: State
    claims: dict[Check, list[bool]] = field(
        default_factory=lambda: {"colour": [], "referent": [], "done": []}
    )
    # The colours that the utterance has spoken of so far, and which it may have had placed.
    named: set[str] = field(default_factory=set)

    def read(self, clause: str, *, supports: bool) -> None:
        rules = _rules(self.state.colours)
        placed, removed, referred = (
            {match.start(1) for match in pattern.finditer(clause)}
            for pattern in (rules.placed, rules.removed, rules.referred)
        )
        claims = not _NO_CLAIM.search(clause)
        for match in rules.named.finditer(clause):
            colour = rules.colours[match[1]]
            at = match.start()
            if claims and at in placed and not supports:
                self.claims["colour"].append(colour in self.state.to_place)
            if claims and at in removed and colour not in self.named:
                self.claims["colour"].append(colour in self.state.to_remove)
            if claims and at in referred and colour not in self.named:
                self.claims["referent"].append(colour in self.state.built)
            if at not in removed | referred:
                self.named.add(colour)


def check(tokens: Sequence[str], state: State) -> dict[Check, bool]:
    """For each kind of claim that an utterance makes, whether all of them are true."""
    text = " ".join(tokens)
    reading = _Reading(state)
    clauses = [clause.strip() for clause in _CLAUSE_END.split(text.replace("?", "? ."))]
    supports = bool(_SUPPORT.search(text))
    for clause in clauses:
        reading.read(clause, supports=supports)
    later = _STILL_TO_DO.search(text)  # as in “add one more and we're done”
    if not (later or _NO_CLAIM.search(text)) and any(map(_DONE.search, clauses)):
        reading.claims["done"].append(state.done)
    return {kind: all(truths) for kind, truths in reading.claims.items() if truths}
