"""The second pass's input: what surrounds each likely pair, in the first pass's graph and in a
person's decisions.

Weights depend on the order and meaning of these columns, as they do on those of `features`.
"""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parser_worker.ml.parsing.decoding import NO_LINK

Table = NDArray[np.float32]
Pair = tuple[int, int]  # a source and a target
LIKELY = 0.002  # the first pass's word stands for a pair that is less likely than this to be a link


class Pairs(NamedTuple):
    """Pairs of units with their features and the first pass's probabilities."""

    sources: NDArray[np.int64]
    targets: NDArray[np.int64]
    features: Table
    probabilities: Table

    @property
    def likely(self) -> NDArray[np.bool_]:
        return self.probabilities[:, NO_LINK] <= 1 - LIKELY

    def take(self, rows: NDArray[Any]) -> "Pairs":
        ends = (self.sources[rows], self.targets[rows])
        return Pairs(*ends, self.features[rows], self.probabilities[rows])


class Known(NamedTuple):
    """What has been decided about each pair."""

    confirmed: Table  # [pairs, 1 + types]: whether it is a link, then whether it has each type
    rejected: NDArray[np.bool_]

    @classmethod
    def nothing(cls, pairs: Pairs) -> "Known":
        return cls(np.zeros_like(pairs.probabilities), np.zeros(len(pairs.sources), dtype=bool))

    @property
    def open(self) -> NDArray[np.bool_]:
        decided: NDArray[np.bool_] = (self.confirmed[:, 0] > 0) | self.rejected
        return ~decided


def with_decisions(
    pairs: Pairs, confirmed: Mapping[Pair, Collection[int]], rejected: Collection[Pair]
) -> tuple[Pairs, Known]:
    """`confirmed` holds each pair's types, counted from 0.

    Those that the first pass did not foresee get rows too.
    """
    listed = list(zip(pairs.sources.tolist(), pairs.targets.tolist(), strict=True))
    if unforeseen := sorted(confirmed.keys() - set(listed)):
        sources, targets = np.array(unforeseen, dtype=np.int64).T
        certain = np.eye(pairs.probabilities.shape[1], dtype=np.float32)
        unlinked = certain[[NO_LINK] * len(unforeseen)]
        pairs = Pairs(
            np.append(pairs.sources, sources),
            np.append(pairs.targets, targets),
            np.pad(pairs.features, [(0, len(unforeseen)), (0, 0)]),
            np.concatenate([pairs.probabilities, unlinked]),
        )
    known = Known.nothing(pairs)
    for row, pair in enumerate(listed + unforeseen):
        if pair in confirmed:
            known.confirmed[row, [0, *(relation + 1 for relation in confirmed[pair])]] = 1
        elif pair in rejected:
            known.rejected[row] = True
    return pairs, known


class Surroundings(NamedTuple):
    """The field names are those of the ONNX graph's inputs."""

    logits: Table  # [pairs, 1 + types]: the first pass's
    evidence: Table  # [pairs, 1 + types, kinds of evidence]: about links of any type, then of each
    features: Table


class _Beliefs:
    """Each table has a column for links of any type, then one for each type."""

    def __init__(self, pairs: Pairs, known: Known) -> None:
        chances = pairs.probabilities.copy()
        chances[:, 0] = 1 - chances[:, NO_LINK]
        self.confirmed = known.confirmed
        self.rejected = chances * known.rejected[:, None]
        self.open = chances * (known.open & pairs.likely)[:, None]
        settled = np.isin(pairs.targets, pairs.targets[known.confirmed[:, 0] > 0])
        # What is still open at a unit that has a confirmed parent has more often been passed over
        # than not.
        trust = np.where(settled, np.float32(0.4), np.float32(1))
        self.links = self.confirmed + self.open * trust[:, None]
        # The first pass has already allowed for what it expected, so only the difference is news.
        self.news = (self.confirmed - chances) * ~known.open[:, None]
        self.certainty = np.column_stack([self.confirmed[:, 0], self.rejected[:, 0]])


def surroundings(
    pairs: Pairs, rows: NDArray[np.int64], before: Known, here: Known, after: Known
) -> Surroundings:
    """For the pairs in `rows`.

    Links into a pair's own target are read from `here`, and those into earlier and later units from
    `before` and `after`. In use the three are the same. In training they differ, so that every unit
    can be taken for the one that an annotator has reached.
    """
    past, present, future = (_Beliefs(pairs, known) for known in (before, here, after))
    source, target = pairs.sources[rows, None], pairs.targets[rows, None]
    other_source, other_target = pairs.sources[None], pairs.targets[None]
    rival = (other_target == target) & (other_source != source)
    units = 1 + max(pairs.sources.max(), pairs.targets.max())
    linked = np.zeros((units, units), dtype=np.float32)
    linked[pairs.sources, pairs.targets] = past.links[:, 0]
    between = (source < other_target) & (other_target < target)
    neighbours = [
        (past, (other_source == source) & (other_target < target)),
        (past, (other_source == source) & (other_target == target - 1)),
        (past, (other_target == source) & (other_source != target)),
        (past, (other_target == target - 1) & (other_source != source)),
        (past, between & (other_source < source)),
        (past, between & (other_source > source)),
        (present, rival * linked[source, other_source]),  # the pair would be a short cut
        (present, rival * linked[other_source, source]),  # its units would share a parent
        (future, (other_source == target) & (other_target == source)),
        (future, (other_source == source) & (other_target > target)),
        (future, (other_source == target) & (other_target != source)),
        (future, (other_source != target) & (other_target == target + 1)),
        (future, (source < other_source) & (other_source < target) & (other_target > target)),
    ]
    evidence = []
    features = [pairs.features[rows]]
    for beliefs, related in neighbours:
        weights = related.astype(np.float32)
        evidence += [np.log1p(weights @ beliefs.links), weights @ beliefs.news]
        features.append(np.log1p(weights @ beliefs.certainty))
    for side in (rival & (other_source > source), rival & (other_source < source)):
        weights = side.astype(np.float32)
        tables = (present.open, present.confirmed, present.rejected)
        evidence += [weights @ table for table in tables]
    earlier = (other_target < target).astype(np.float32)  # which show the annotator's habits
    evidence.append(earlier @ past.news / np.sqrt(earlier @ np.abs(past.news) + 1))
    own = present.open[rows]
    rivals = rival.astype(np.float32) @ present.open
    logits = np.log(pairs.probabilities[rows] + np.float32(1e-6))
    total = own + rivals + np.float32(1e-3)
    evidence += [own, logits / 5, own / total, np.log(total) / 5]
    return Surroundings(logits, np.stack(evidence, axis=2), np.column_stack(features))
