"""Everyday phrasings, each rewritten as the one phrasing that the grammar reads."""

import re

from parser_worker.ml.literal.reading import COLOUR, COUNT

_SEVERAL = rf"{COUNT} (?:more )?(?:temporary )?{COLOUR} blocks"
_REWRITES = (
    (r"^(?:place|add) ", "put "),
    (r"^(?:make|build) (?=a row of|a column of .+ (?:going|coming) (?:up|down))", "put "),
    (r"^make (?=a column of)", "build "),
    (r"^(?:get rid of|delete|take out) ", "remove "),
    (rf"^put one (?={COLOUR})", "put a "),
    (rf"^((?:put )?(?:an?|one more|another) (?:temporary )?{COLOUR}) (?!block)", r"\1 block "),
    (rf"^(put {COUNT} (?:more )?{COLOUR}) (?!block)", r"\1 blocks "),
    (rf"^((?:put )?)one more (?={COLOUR} block )", r"\1another "),
    (rf"^(?:put )?(?={_SEVERAL} on top of)", "stack "),
    (rf"^put (?={_SEVERAL} to the (?:left|right) of)", "put a row of "),
    (r"^(move .+ one) (to the (?:left|right))$", r"\1 space \2"),
    (rf"^(.+) should be ({COLOUR})$", r"replace \1 with a \2 one"),
    (r"on the ground (?=in the middle)", ""),
    (r"(?<=blocks )below\b", "under"),
)


def in_steps(words: str) -> str:
    """With ", then" between a support and the block that it holds up."""
    return re.sub(rf"(a temporary [^,]+?) and (?=(?:an?|another) {COLOUR})", r"\1, then ", words)


def plainly(clause: str) -> str:
    for pattern, replacement in _REWRITES:
        clause = re.sub(pattern, replacement, clause)
    return clause
