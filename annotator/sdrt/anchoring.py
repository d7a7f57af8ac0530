"""Tying a graph's units to the events of a game that came from somewhere else.

The MSDC respaces text, reorders units, drops moves and gives some units to the wrong speaker. So
text is matched with white space and speakers ignored, and moves are matched as a subsequence.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from unicodedata import normalize

from msgspec.structs import replace

from annotator.sdrt.graph import Graph, Span, Unit
from annotator.sdrt.moves import read_moves
from annotator.world.game import Event, Message, Pick, Place

_DISTINCTIVE = 15  # characters from which a text is trusted wherever it occurs
_USED = " "  # replaces matched text, and occurs in no squeezed text


def squeeze(text: str) -> str:
    """With accents apart from their letters, a form that can be traced to any text's offsets."""
    return normalize("NFD", "".join(text.split()))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


class _Chat:
    """A game's messages as one string with no white space, from which units take their text."""

    def __init__(self, events: Sequence[Event]) -> None:
        said = ((i, event.text) for i, event in enumerate(events) if isinstance(event, Message))
        self._messages = [(i, text) for i, text in said if text.strip()]
        squeezed = [squeeze(text) for _, text in self._messages]
        self.free = "".join(squeezed)
        self._starts = [0, *accumulate(map(len, squeezed))]
        self._offsets: dict[int, list[int]] = {}

    def _span(self, number: int, start: int, end: int) -> Span:
        """The part of the n-th message that lies between two places in the string."""
        event, text = self._messages[number]
        first, last = self._starts[number : number + 2]
        if start <= first and last <= end:
            return Span(event, len(text) - len(text.lstrip()), len(text.rstrip()))
        if number not in self._offsets:
            self._offsets[number] = [at for at, char in enumerate(text) for _ in squeeze(char)]
        offsets = self._offsets[number][max(start - first, 0) : end - first]
        return Span(event, offsets[0], offsets[-1] + 1)

    def take(self, start: int, end: int) -> tuple[Span, ...]:
        self.free = self.free[:start] + _USED * (end - start) + self.free[end:]
        numbers = range(bisect_right(self._starts, start) - 1, bisect_left(self._starts, end))
        return tuple(self._span(number, start, end) for number in numbers)

    def _starts_message(self, at: int) -> bool:
        return self._starts[bisect_left(self._starts, at)] == at

    def occurrences(self, text: str) -> Iterator[int]:
        at = -1
        while (at := self.free.find(text, at + 1)) >= 0:
            yield at

    def find_next(self, text: str, cursor: int) -> tuple[int, int] | None:
        """The text at the cursor or just after it, exactly or with a few characters lost."""
        at = self.free.find(text, cursor)
        skipped = at - cursor
        if at >= 0 and (skipped <= 2 or (skipped <= _DISTINCTIVE and self._starts_message(at))):
            return at, at + len(text)
        window = self.free[cursor : cursor + len(text) + _DISTINCTIVE]
        matcher = SequenceMatcher(None, text, window, autojunk=len(text) > 1000)
        blocks = matcher.get_matching_blocks()[:-1]
        if blocks:
            start = blocks[0].b
            end = blocks[-1].b + blocks[-1].size
            shared = sum(block.size for block in blocks)
            # However short a text is, it may have lost a sign: the MSDC drops `&` and `/`.
            all_there = shared == len(text) >= (end - start) / 2
            lost_signs = all_there and _letters(window[start:end]) == _letters(text)
            if start <= 2 and (lost_signs or shared >= 0.75 * max(len(text), end - start)):
                return cursor + start, cursor + end
        return (at, at + len(text)) if at >= 0 and len(text) >= _DISTINCTIVE else None


def _anchor_speech(units: Sequence[Unit], events: Sequence[Event]) -> dict[str, tuple[Span, ...]]:
    chat = _Chat(events)
    spans = {}
    left_over = []
    cursor = 0
    for unit in units:
        if unit.is_action or not (text := squeeze(unit.text)):
            continue
        if found := chat.find_next(text, cursor):
            spans[unit.id] = chat.take(*found)
            cursor = found[1]
        else:
            left_over.append((unit, text, cursor))
    for unit, text, expected in left_over:  # out of order, so take the nearest that is still free
        if places := [(abs(at - expected), at) for at in chat.occurrences(text)]:
            _, nearest = min(places)
            spans[unit.id] = chat.take(nearest, nearest + len(text))
    return spans


def _identity(move: Place | Pick) -> tuple[object, ...]:
    return type(move), move.colour, move.cell


def _anchor_moves(
    units: Sequence[Unit], events: Sequence[Event], spans: dict[str, tuple[Span, ...]]
) -> dict[tuple[str, int], int]:
    """The event of the n-th move of each action unit, by a longest common subsequence.

    A block is often placed, picked and placed again, so there are ties. They go to the events that
    lie between the unit's neighbouring speech, and then to unbroken runs.
    """
    where = defaultdict(list)
    for index, event in enumerate(events):
        if not isinstance(event, Message):
            where[_identity(event)].append(index)
    speech = sorted(found[0].event for found in spans.values())

    # chains[e] is the best (matches, fit, link) that ends at event e.
    # A link is (unit, n, event, link before).
    chains = [(0, 0, -1) for _ in range(len(events) + 1)]
    links: list[tuple[str, int, int, int]] = []
    spoken = 0
    for unit in units:
        spoken += unit.id in spans
        for number, move in enumerate(read_moves(unit.text) if unit.is_action else ()):
            for index in reversed(where[_identity(move)]):
                matches, fit, link = chains[index]
                unbroken = (matches, fit + (number > 0), link)
                matches, fit, link = max(max(chains[: index + 1]), unbroken)
                fit -= 2 * abs(bisect_left(speech, index) - spoken)
                if (matches + 1, fit) > chains[index + 1][:2]:
                    chains[index + 1] = (matches + 1, fit, len(links))
                    links.append((unit.id, number, index, link))

    found = {}
    link = max(chains)[2]
    while link >= 0:
        name, number, index, link = links[link]
        found[name, number] = index
    return found


def anchor(graph: Graph, events: Sequence[Event]) -> Graph:
    """The graph with its anchors in this game. What the game lacks stays, unanchored."""
    spans = _anchor_speech(graph.units, events)
    moves = _anchor_moves(graph.units, events, spans)
    units = []
    for unit in graph.units:
        own_moves = tuple(moves.get((unit.id, n)) for n in range(len(unit.moves)))
        units.append(replace(unit, spans=spans.get(unit.id, ()), moves=own_moves))
    return replace(graph, units=tuple(units))
