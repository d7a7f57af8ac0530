"""The network's input: each unit's words and features, and the candidate pairs with theirs.

Weights depend on the order and meaning of these columns. A change here, or in how words, kinds or
candidates are found, needs a new `settings.FORMAT`, and the old columns must stay for old weights.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.sdrt.graph import Unit
from annotator.world.arena import MDC_ARENA
from parser_worker.ml.bilstm.building import find_rework, net_change
from parser_worker.ml.bilstm.candidates import candidate_pairs
from parser_worker.ml.bilstm.roles import Kind, number_speakers, unit_kinds
from parser_worker.ml.bilstm.words import Vocabulary, unit_words

Column = NDArray[Any]  # one row a unit or a pair, and any number of values in it
Indices = NDArray[np.int64]

_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS = {spelling: n for n, word in enumerate(_NUMBER_WORDS, 1) for spelling in (word, str(n))}
_DISTANCES = (-1, 1, 2, 3, 4, 5, 6, 7, 8, 10, 13, 17, 24)
_CONTENT_LETTERS = 4  # shorter words are mostly function words, which any two units share


class Inputs(NamedTuple):
    """The field names are those of the ONNX graph's inputs."""

    words: Indices  # [words, 2]
    places: Indices  # [units, longest unit]: rows of `words`
    unit_features: NDArray[np.float32]
    sources: Indices  # [pairs]
    targets: Indices
    pair_features: NDArray[np.float32]


def encode(units: Sequence[Unit], vocabulary: Vocabulary) -> Inputs:
    """`units` is not empty. Memory is quadratic in its length, so pass one of its `windows`."""
    facts = _Facts(units)
    sources, targets = candidate_pairs(facts.kinds, facts.speakers)
    unit_columns = _unit_speech(facts, units) + _unit_building(facts)
    parts = (_pair_layout, _pair_content, _pair_building)
    pair_columns = [column for part in parts for column in part(facts, sources, targets)]
    words, places = vocabulary.encode(facts.words)
    return Inputs(words, places, _table(unit_columns), sources, targets, _table(pair_columns))


class _Facts:
    """What is known of each unit.

    Index -1 of a padded array is "no such action unit", and holds zeros.
    """

    def __init__(self, units: Sequence[Unit]) -> None:
        self.index = np.arange(len(units))
        self.words = [unit_words(unit) for unit in units]
        self.kinds = unit_kinds(units)
        self.speakers = number_speakers(units)
        self.action = self.kinds == Kind.ACTION
        self.question = np.array(["?" in words for words in self.words])
        new_speaker = np.diff(self.speakers, prepend=-1) != 0
        self.starts_turn = new_speaker | (np.diff(self.kinds, prepend=-1) != 0)
        self.turn = np.cumsum(self.starts_turn)
        self.content = [{w for w in words if len(w) >= _CONTENT_LETTERS} for words in self.words]

        actions = np.append(np.flatnonzero(self.action), -1)
        # May be the unit itself.
        self.next_action = actions[np.searchsorted(actions[:-1], self.index, side="left")]
        self.last_action = actions[np.searchsorted(actions[:-1], self.index, side="left") - 1]

        self.changes = [net_change(unit) for unit in units]
        self.rework = find_rework(self.changes)
        self.added = np.array([len(change.added) for change in self.changes] + [0])
        self.removed = np.array([len(change.removed) for change in self.changes] + [0])
        self.colours = np.zeros((len(units) + 1, len(MDC_ARENA.names)), dtype=bool)
        self.numbers = np.zeros((len(units), len(_NUMBER_WORDS) + 2), dtype=bool)
        for i, (words, change) in enumerate(zip(self.words, self.changes, strict=True)):
            named = {word.removesuffix("s") for word in words}
            named.update((change.added or change.removed).values())
            self.colours[i] = [colour in named for colour in MDC_ARENA.names]
            self.numbers[i, [_NUMBERS[word] for word in words if word in _NUMBERS]] = True

    def names_count(self, speech: Indices, action: Indices) -> Column:
        """Whether the speech gives the number of blocks that the action unit adds."""
        count = np.minimum(self.added[action], len(_NUMBER_WORDS) + 1)
        column: Column = self.numbers[speech, count]
        return column

    def compare_colours(self, first: Indices, second: Indices) -> list[Column]:
        a = self.colours[first]
        b = self.colours[second]
        return [_any(a & b), _any(a & ~b) & _any(b), _any(b & ~a) & _any(a)]

    def undoing(self, earlier: Indices, later: Indices) -> list[Column]:
        undone = self.rework.undone[earlier, later]
        return [
            undone > 0,
            undone / np.maximum(self.added[earlier], 1),
            undone / np.maximum(self.removed[later], 1),
            self.rework.restored[earlier, later] > 0,
            self.rework.touching[earlier, later] > 0,
        ]


def _table(columns: Sequence[Column]) -> NDArray[np.float32]:
    return np.column_stack(columns).astype(np.float32)


def _any(table: Column) -> Column:
    return np.asarray(table.any(axis=1))


def _one_hot(values: Column, size: int) -> Column:
    """The last class stands for every larger value too."""
    column: Column = np.minimum(values, size - 1)[:, None] == np.arange(size)
    return column


def _unit_speech(facts: _Facts, units: Sequence[Unit]) -> list[Column]:
    return [
        _one_hot(facts.kinds, len(Kind)),
        facts.index == 0,
        facts.index == len(units) - 1,
        facts.starts_turn,
        np.append(facts.starts_turn[1:], True),
        facts.question,
        np.log([len(words) for words in facts.words]) / 2,
        np.array([unit.text.lstrip()[:1].isupper() and not unit.is_action for unit in units]),
        _any(facts.colours[:-1]),
        _any(facts.numbers),
        np.cumsum(facts.action) == 0,
    ]


def _unit_building(facts: _Facts) -> list[Column]:
    here = facts.index
    last = facts.last_action
    coming = facts.next_action
    added = facts.added[:-1]
    removed = facts.removed[:-1]
    moves = np.array([change.moves for change in facts.changes])
    return [
        np.log1p(np.column_stack([moves, added, removed, moves - added - removed])) / 2,
        np.array([change.starts_with_pick for change in facts.changes]),
        facts.action & (added == 0),
        facts.action & (added == removed),
        removed > 0,
        facts.rework.undone[:-1].sum(1) / np.maximum(added, 1),
        _one_hot(np.where(coming < 0, 5, coming - here), 6),
        _one_hot(np.where(last < 0, 5, here - last - 1), 6),
        facts.removed[coming] > 0,
        facts.added[coming] > 0,
        facts.names_count(here, coming),
        *facts.compare_colours(here, coming),
        *facts.compare_colours(here, last),
        *facts.compare_colours(last, coming),
        *facts.undoing(last, coming),
    ]


def _pair_layout(facts: _Facts, sources: Indices, targets: Indices) -> list[Column]:
    first, second = np.minimum(sources, targets), np.maximum(sources, targets)

    def between(marked: Column, size: int) -> Column:
        total = np.cumsum(marked)
        return _one_hot(total[second - 1] - total[first], size)

    architect = facts.kinds == Kind.ARCHITECT
    builder = facts.kinds == Kind.BUILDER
    return [
        _one_hot(np.digitize(targets - sources, _DISTANCES), len(_DISTANCES) + 1),
        _one_hot(facts.kinds[sources] * len(Kind) + facts.kinds[targets], len(Kind) ** 2),
        facts.speakers[sources] == facts.speakers[targets],
        sources == 0,
        _one_hot(facts.turn[second] - facts.turn[first], 6),
        between(facts.action, 5),
        between(facts.action & (facts.removed[:-1] == 0), 3),
        between(architect, 5),
        between(architect & facts.starts_turn, 4),
        between(architect & _any(facts.colours[:-1]), 3),
        between(builder, 3),
        between(builder & facts.question, 3),
    ]


def _pair_content(facts: _Facts, sources: Indices, targets: Indices) -> list[Column]:
    pairs = zip(sources.tolist(), targets.tolist(), strict=True)
    shared = np.array([len(facts.content[a] & facts.content[b]) for a, b in pairs], dtype=np.int64)
    sizes = np.array([len(content) for content in facts.content])
    return [
        _one_hot(shared, 4),
        shared / np.maximum(sizes[sources] + sizes[targets] - shared, 1),
        _any(facts.numbers[sources] & facts.numbers[targets]),
        facts.names_count(sources, targets),
        *facts.compare_colours(sources, targets),
    ]


def _pair_building(facts: _Facts, sources: Indices, targets: Indices) -> list[Column]:
    # Speech is judged by what is built next: a remark that leads to an undoing was a Correction.
    after_source = facts.next_action[sources]
    after_target = facts.next_action[targets]
    return [
        *facts.undoing(sources, targets),
        *facts.undoing(after_source, after_target),
        *facts.compare_colours(sources, after_target),
        (facts.added[after_source] == facts.added[after_target]) & (facts.added[after_target] > 0),
    ]
