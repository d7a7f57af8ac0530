"""Three checks of an utterance against the world, by rules over its tokens.

The rules read only claims that are plainly worded, so each check applies to some utterances and not to others.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from annotator.world.blocks import COLOURS, World
from annotator.world.counters import block_counters

Check = Literal["colour", "referent", "done"]

_COLOUR = rf"(?:{'|'.join(COLOURS)})s?"
_NUMBER = r"\d+|one|two|three|four|five|six|seven|eight|nine|ten"
_WHICH = (
    r"last|first|second|third|top|bottom|middle|center|centre|left|right|other|same|extra|previous|existing|end|"
    rf"\w+most|most|\w+est|upper|lower|inner|outer|front|back|floating|temporary|{_NUMBER}"
)
_SHAPE = r"row|line|column|stack|tower|pillar|layer|square|ring|pair"
_THE = r"the|that|this|those|these|your|each|every|both|all"
_PLACE = r"place|put|add|stack|build|make|attach|hang|lay"
_REMOVE = r"remove|delete|break|destroy|punch(?: out)?|get rid of|take (?:away|out|off)|knock (?:out|off)"
_FROM = r"of|on|onto|above|below|under|underneath|beneath|behind|beside|from|between|touching|atop|next to|move|replace"

_PLACED = re.compile(
    rf"\b(?:{_PLACE}) (?:(?:down|in|a|an|another|some|more|single|new|x|by|vertical|horizontal|{_NUMBER}|"
    rf"(?:{_SHAPE})s?(?: of)?) )*({_COLOUR})\b"
)
_REMOVED = re.compile(rf"\b(?:{_REMOVE}) (?:(?:a|an|of|{_THE}|{_WHICH}) )*({_COLOUR})\b")
_TO_COME = r" (?:blocks? |ones? )?(?:will|'ll)\b"  # “all of the red blocks will float” is about the target
_REFERRED = re.compile(rf"\b(?:{_FROM}|{_REMOVE}) (?:(?:{_THE}) )+(?:(?:{_WHICH}) )*({_COLOUR})\b(?!{_TO_COME})")
_NAMED = re.compile(rf"\b({_COLOUR})\b")
_DONE = re.compile(
    r"(?:^(?:ok |okay )?|\b(?:(?:we|you|it|structure|everything) (?:'re|are|'s|is)|were|its) )(?:(?:all|now) )?"
    r"(?:done|finished|complete)(?:$| (?:now|here|good|great|nice|thanks?|lol)\b)"
)
_CLAUSE_END = re.compile(r"(?:^| )(?:[,.;:!()]+|then|but|and)(?= |$)")
# A clause that denies, supposes or asks makes no claim.
_NO_CLAIM = re.compile(r"\b(?:not|n't|dont|never|if|when|once|after|until|before|almost|nearly)\b|\?")
_SUPPORT = re.compile(r"\b(?:temp|temporar\w+|support\w*|placeholders?|scaffold\w*|filler|dummy)\b")
_STILL_TO_DO = re.compile(rf"\b(?:{_PLACE}|{_REMOVE}|move|replace|more|then)\b")


@dataclass(frozen=True)
class State:
    """The colours that are built, and those to place and to remove under some optimal alignment."""

    built: frozenset[str]
    to_place: frozenset[str]
    to_remove: frozenset[str]
    done: bool

    @classmethod
    def of(cls, world: World, target: World) -> "State":
        counters = block_counters(world, target)
        place, _, remove = (
            frozenset(colour for colour, count in zip(COLOURS, counts, strict=True) if count)
            for counts in counters.overall
        )
        return cls(frozenset(world.values()), place, remove, counters.distance == 0)


@dataclass
class _Reading:
    """`named` holds the colours that the utterance has spoken of so far, and which it may have had placed."""

    state: State
    claims: dict[Check, list[bool]] = field(default_factory=lambda: {"colour": [], "referent": [], "done": []})
    named: set[str] = field(default_factory=set)

    def read(self, clause: str, *, supports: bool) -> None:
        found = (_PLACED, _REMOVED, _REFERRED)
        placed, removed, referred = ({match.start(1) for match in pattern.finditer(clause)} for pattern in found)
        claims = not _NO_CLAIM.search(clause)
        for match in _NAMED.finditer(clause):
            colour, at = match[1].removesuffix("s"), match.start()
            if claims and at in placed and not supports:
                self.claims["colour"].append(colour in self.state.to_place)
            if claims and at in removed and colour not in self.named:
                self.claims["colour"].append(colour in self.state.to_remove)
            if claims and at in referred and colour not in self.named:
                self.claims["referent"].append(colour in self.state.built)
            if at not in removed | referred:
                self.named.add(colour)


def check(tokens: Sequence[str], state: State) -> dict[Check, bool]:
    """Whether all of an utterance's claims of each kind are true. A kind that it makes no claim of is left out."""
    text, reading = " ".join(tokens), _Reading(state)
    clauses = [clause.strip() for clause in _CLAUSE_END.split(text.replace("?", "? ."))]
    supports = bool(_SUPPORT.search(text))
    for clause in clauses:
        reading.read(clause, supports=supports)
    # “Add one more and we're done” promises it for later.
    if not (_STILL_TO_DO.search(text) or _NO_CLAIM.search(text)) and any(map(_DONE.search, clauses)):
        reading.claims["done"].append(state.done)
    return {kind: all(truths) for kind, truths in reading.claims.items() if truths}
