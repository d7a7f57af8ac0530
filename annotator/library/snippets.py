"""The messages that show why a search found a game."""

from collections.abc import Sequence
from typing import NamedTuple

from annotator.searching import Stretch, count_held, mark_terms, search_terms
from annotator.world.game import Event, Message

_LEAD = 60  # characters before the first match
_MOST_SNIPPETS = 3


class Snippet(NamedTuple):
    step: int
    stretches: list[Stretch]


def _shortened(stretches: list[Stretch]) -> list[Stretch]:
    first, *rest = stretches
    if first.matches or len(first.text) <= _LEAD:
        return stretches
    return [Stretch(f"…{first.text[-_LEAD:]}", matches=False), *rest]


def find_snippets(events: Sequence[Event], query: str) -> list[Snippet]:
    """The first message with the most of the query's words, and then others for the rest."""
    terms = search_terms(query)
    said = {step: each.text for step, each in enumerate(events, 1) if isinstance(each, Message)}
    unshown = list(terms)
    snippets: list[Snippet] = []
    while said and unshown and len(snippets) < _MOST_SNIPPETS:
        wanted = [*unshown, " ".join(unshown)]  # words in a row count for more
        held = {step: count_held(text, wanted) for step, text in said.items()}
        step = max(held, key=held.__getitem__)
        if not held[step]:
            break
        snippets.append(Snippet(step, _shortened(mark_terms(said[step], terms))))
        unshown = [term for term in unshown if not count_held(said[step], [term])]
    return snippets
