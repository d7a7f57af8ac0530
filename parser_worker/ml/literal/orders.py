"""The plain things that people type, taken apart. What they leave unsaid stays empty."""

import re
from typing import NamedTuple

from parser_worker.ml.literal.reading import COLOUR, COUNT, count

_VERB = "(?:put|place|add|stack|build|make|lay|set|drop|(?:start|begin) with)"
_UPRIGHT = "(?:column|tower|stack|pillar)"
SHAPE = f"(?:row|line|{_UPRIGHT})"
_TIDYING = (
    (r"^(?:(?:can|could|would) you|i (?:want|need) you to|let's|lets|go ahead and) ", ""),
    (r"^(?:(?:please|just|first|finally|also|start by),? )+", ""),
    (r"^(?:putting|placing|adding) ", "put "),
    (r"\b(?:directly|exactly|single|right(?= (?:on|above|behind|under|in|next)\b)) ", ""),
    (r"\b(?:cube|brick)(s?)\b", r"block\1"),
    (r"\b(?:ontop|on the top)\b", "on top"),
    (r"\bcent(?:er|re)\b", "middle"),
    (r"\b(left|right)[ -]most\b", r"\1most"),
    (r"\bclosest\b", "nearest"),
    (r"\bfurthest\b", "farthest"),
    (r"\b(?:just put(?: down)?|just added|placed last)$", "just placed"),
    (rf"\ban? ({COLOUR}) ({SHAPE}) of ({COUNT})\b", r"a \2 of \3 \1"),
    (
        rf"\ban? ({COLOUR}) ({SHAPE}),? ({COUNT}) (?:blocks )?(?:high|tall|long)\b",
        r"a \2 of \3 \1",
    ),
    (r"^(?:get rid of|delete|break|destroy|pick up|take (?:away|out|off)) ", "remove "),
    (r"^(?:take|pick) (.+) (?:away|off|out|up)$", r"remove \1"),
    (rf"^(?:make|change|turn|swap) (it|that|the .+?) (?:to |for )?({COLOUR})$", r"\1 should be \2"),
)
_NEXT_CLAUSE = re.compile(
    rf",? (?:and )?then,? |(?:,? and|,) (?=(?:{_VERB}|remove|move|another|an?|{COUNT}) )"
)

# Each side by the word that `Reader.way` knows. The last two name no one side.
_SIDES = {
    "up": "on top|above|onto|on(?= it$| that| the .*(?:block|one)$)|(?:going )?up",
    "down": "under(?:neath)?|beneath|below|going down",
    "left": "(?:(?:to|on) (?:the |its |your )?|going )?left(?: side)?",
    "right": "(?:(?:to|on) (?:the |its |your )?|going )?right(?: side)?",
    "far": "behind|(?:going )?away from you",
    "near": "(?:on )?your side|(?:going |coming )?towards? you",
    "front": "in front",
    "beside": "next to|beside",
}
_WHERE = re.compile(
    "(?:" + "|".join(f"(?P<{side}>{words})" for side, words in _SIDES.items()) + ")"
    r"(?: (?:of |from )?(?P<anchor>.+))?"
)
_ORDER = re.compile(
    rf"(?:(?P<verb>{_VERB}) (?:down )?)?(?:an? (?P<shape>{SHAPE}) of )?"
    rf"(?P<another>another )?(?:(?P<size>an?|{COUNT}) )?(?P<more>more )?(?:(?P<colour>{COLOUR}) )?"
    rf"(?:(?:block|one)(?P<plural>s)? )?(?:down )?(?:in an? (?P<laid>{SHAPE}) )?(?P<where>.*)"
)
_LOOSE = re.compile(r"\b(?:(?P<ground>on the (?:ground|floor))|anywhere|somewhere)\b")
_MIDDLE = re.compile(r"(?:in|at) the middle(?P<grid> of the (?:grid|board|floor))?")


class Order(NamedTuple):
    """To place blocks."""

    colour: str = ""
    size: int = 0
    more: bool = False  # as in "another" and "two more"
    shape: str = ""  # "row" or "column"
    side: str = ""  # a key of `_SIDES`, or "middle", or "grid" for the middle of the grid
    anchor: str = ""
    grounded: bool = False
    whole: bool = False  # whether it is an order by itself, and not the answer to a question

    def completed_by(self, answer: "Order") -> "Order":
        if answer.whole:
            return answer
        return Order._make(new or old for old, new in zip(self, answer, strict=True))


def clauses(words: str) -> list[str]:
    return [_tidied(clause) for clause in _NEXT_CLAUSE.split(words)]


def _tidied(clause: str) -> str:
    for pattern, replacement in _TIDYING:
        clause = re.sub(pattern, replacement, clause)
    return clause


def order_in(clause: str) -> Order | None:
    """None unless every word is understood."""
    found = _ORDER.fullmatch(f"{clause} ")
    assert found  # each of its parts may be missing
    loose = _LOOSE.search(found["where"])
    where = " ".join(_LOOSE.sub("", found["where"]).replace(",", " ").split())
    side = anchor = ""
    if middle := _MIDDLE.fullmatch(where):
        side = "grid" if middle["grid"] else "middle"
    elif beside := _WHERE.fullmatch(where):
        side = next(name for name in _SIDES if beside[name])
        anchor = beside["anchor"] or ""
    elif where:
        return None
    size = 0
    is_one = found["size"] or found["another"] or (found["verb"] and not found["laid"])
    if found["size"] and found["size"] not in ("a", "an"):
        size = count(found["size"])
    elif not found["plural"] and (is_one or (found["colour"] and side)):
        size = 1
    shape = found["shape"] or found["laid"] or ("stack" if found["verb"] == "stack" else "")
    if shape:
        shape = "column" if re.fullmatch(_UPRIGHT, shape) else "row"
    more = bool(found["another"] or found["more"])
    grounded = bool(loose and loose["ground"])
    colour = found["colour"] or ""
    whole = bool(found["verb"] or (size and (colour or more)) or (colour and side))
    return Order(colour, size, more, shape, side, anchor, grounded, whole)
