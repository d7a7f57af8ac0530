"""Which pairs of units BERTLine considers, and how a pair is written for the encoder."""

from collections.abc import Sequence
from itertools import accumulate, groupby, product
from typing import NamedTuple

from tokenizers import Tokenizer

from annotator.sdrt.graph import Unit
from annotator.sdrt.moves import read_moves
from annotator.spelling import composed
from annotator.world.arena import MDC_ARENA
from annotator.world.game import Move, Place

MAX_DISTANCE = 10

# None is any cell outside the region.
_CELLS = [*MDC_ARENA.cells(), None]
# Each has a token, after the tokenizer's own.
MOVES = list(product(("place", "pick"), MDC_ARENA.names, _CELLS))
_MOVE_NUMBERS = {move: number for number, move in enumerate(MOVES)}


class Pair(NamedTuple):
    source: int
    target: int
    same_speaker: bool
    tokens: list[int]
    segments: list[int]
    gap: int  # how many tokens of other units lie between the two
    second: int  # where the target's tokens begin


class PairWriter:
    def __init__(self, tokenizer: str, unit_tokens: int) -> None:
        """`tokenizer` is the text of a `tokenizer.json`.

        Only the first `unit_tokens` tokens of a unit are read.
        """
        self._tokenizer = Tokenizer.from_str(tokenizer)
        self._unit_tokens = unit_tokens
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # so "[SEP]" in a message is only text
        self.first_move: int = self._tokenizer.get_vocab_size()
        # Each family of encoders has its own special tokens around a pair. An example shows them.
        example = self._tokenizer.encode("a", "b")
        slots = zip(example.sequence_ids, example.ids, example.type_ids, strict=True)
        runs = groupby(slots, key=lambda slot: slot[0])
        self._template = [(side, list(run)) for side, run in runs]

    def words(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(composed(text), add_special_tokens=False).ids)

    def unit(self, unit: Unit) -> list[int]:
        if not unit.is_action:
            return self.words(f"{unit.speaker}: {unit.text}")[: self._unit_tokens]
        moves = read_moves(unit.text)[: self._unit_tokens]
        return [token for move in moves for token in self._move(move)][: self._unit_tokens]

    def _move(self, move: Move) -> list[int]:
        """A colour that the MDC lacks has no tokens of its own, so its moves are read as words."""
        verb = "place" if isinstance(move, Place) else "pick"
        if move.colour not in MDC_ARENA.names:
            return self.words(f"{verb} {move.colour}")
        cell = move.cell if MDC_ARENA.holds(move.cell) else None
        return [self.first_move + _MOVE_NUMBERS[verb, move.colour, cell]]

    def candidates(self, units: Sequence[Unit]) -> list[Pair]:
        """Every forward pair up to `MAX_DISTANCE`, by target and then by source."""
        written = [self.unit(unit) for unit in units]
        starts = [0, *accumulate(map(len, written))]
        pairs = []
        for target in range(len(units)):
            for source in range(max(0, target - MAX_DISTANCE), target):
                same = units[source].speaker == units[target].speaker
                gap = starts[target] - starts[source + 1]
                tokens, segments, second = self._join(written[source], written[target])
                pairs.append(Pair(source, target, same, tokens, segments, gap, second))
        return pairs

    def _join(self, *sides: list[int]) -> tuple[list[int], list[int], int]:
        tokens: list[int] = []
        segments: list[int] = []
        second = 0
        for side, run in self._template:
            if side == 1:
                second = len(tokens)
            tokens += [token for _, token, _ in run] if side is None else sides[side]
            segments += [run[0][2]] * (len(tokens) - len(segments))
        return tokens, segments, second
