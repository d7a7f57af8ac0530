"""The pairs of units that BERTLine learns from."""

import math
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from annotator.errors import UserError
from annotator.sdrt.graph import Graph
from parser_worker.ml.bertline.pairs import MAX_DISTANCE, Pair, PairWriter

SORTED_BATCHES = 50  # how many batches are drawn at once and sorted by length


class Example(NamedTuple):
    pair: Pair
    relation: str | None


class Examples(NamedTuple):
    linked: list[Example]
    unlinked: list[Example]

    def sample(self, ratio: float, chance: random.Random) -> list[Example]:
        """Every linked pair and some unlinked ones, shuffled."""
        chosen = self.linked + chance.sample(self.unlinked, self.sampled(ratio))
        chance.shuffle(chosen)
        return chosen

    def sampled(self, ratio: float) -> int:
        return min(len(self.unlinked), math.ceil(ratio * len(self.linked)))

    def batches(
        self, ratio: float, epochs: int, size: int, chance: random.Random
    ) -> Iterator[list[Example]]:
        """Each epoch draws its unlinked pairs afresh. The pairs of a batch are of like length."""
        for _ in range(epochs):
            chosen = self.sample(ratio, chance)
            for start in range(0, len(chosen), size * SORTED_BATCHES):
                part = list(chosen[start : start + size * SORTED_BATCHES])
                part.sort(key=lambda each: len(each.pair.tokens))
                batches = [part[at : at + size] for at in range(0, len(part), size)]
                yield from chance.sample(batches, len(batches))


def gather_examples(graphs: Sequence[Graph], writer: PairWriter) -> Examples:
    """Backward links are ignored. A pair with several types teaches one of them."""
    examples = Examples([], [])
    for graph in graphs:
        types = {(link.source, link.target): link.type for link in graph.links}
        for pair in writer.candidates(graph.units) if types else ():
            relation = types.get((graph.units[pair.source].id, graph.units[pair.target].id))
            (examples.linked if relation else examples.unlinked).append(Example(pair, relation))
    if not examples.linked:
        cause = f"no link runs forward by {MAX_DISTANCE} units or fewer"
        raise UserError(f"There is nothing to learn from: {cause}.")
    return examples
