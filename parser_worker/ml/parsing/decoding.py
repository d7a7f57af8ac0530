"""From the probabilities of candidate pairs to an acyclic set of links."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from annotator.sdrt.graph import Link, Unit

NO_LINK = 0


class PairScores(NamedTuple):
    """One row a candidate.

    Column `NO_LINK` of `probabilities` is followed by one column a relation type.
    """

    sources: NDArray[np.int64]
    targets: NDArray[np.int64]
    probabilities: NDArray[np.float32]


class Thresholds(Struct, frozen=True):
    link: float = 0.5  # any link at least this likely is kept
    best_link: float = 0.2  # nearly every unit has a parent, so its likeliest one needs less


class Choice(NamedTuple):
    source: int
    target: int
    relation: int  # counted from 0, without the column for no link
    confidence: float  # that there is a link and that it has this type


def decode(
    scores: PairScores, thresholds: Thresholds, given: Sequence[tuple[int, int]] = ()
) -> list[Choice]:
    """Links to add to the `given` ones, in reading order.

    Where some would form a cycle, the least likely gives way.
    """
    linked = 1 - scores.probabilities[:, NO_LINK]
    rows = np.flatnonzero(linked >= min(thresholds.link, thresholds.best_link))
    rows = rows[np.argsort(-linked[rows], kind="stable")]
    pairs = list(zip(scores.sources[rows].tolist(), scores.targets[rows].tolist(), strict=True))
    graph = _AcyclicGraph(given, pairs)
    attached = {target for _, target in given}
    choices = []
    for row, (source, target) in zip(rows, pairs, strict=True):
        if (linked[row] >= thresholds.link or target not in attached) and graph.add(source, target):
            attached.add(target)
            types = scores.probabilities[row, NO_LINK + 1 :]
            choices.append(Choice(source, target, int(types.argmax()), float(types.max())))
    return sorted(choices, key=lambda choice: (choice.target, choice.source))


def as_links(
    units: Sequence[Unit], choices: Iterable[Choice], relations: Sequence[str], model: str
) -> list[Link]:
    links = []
    for source, target, relation, confidence in choices:
        ends = (units[source].id, units[target].id)
        links.append(Link(*ends, relations[relation], "suggested", model, round(confidence, 4)))
    return links


class _AcyclicGraph:
    def __init__(
        self, given: Sequence[tuple[int, int]], possible: Sequence[tuple[int, int]]
    ) -> None:
        self._children: defaultdict[int, list[int]] = defaultdict(list)
        for source, target in given:
            self._children[source].append(target)
        # A path can come back from beyond unit n only if some backward link passes from beyond n to
        # n or before.
        pairs = (*given, *possible)
        self._recrossed = {unit for source, target in pairs for unit in range(target, source)}

    def add(self, source: int, target: int) -> bool:
        """Add a link unless it would close a cycle."""
        horizon = source
        while horizon in self._recrossed:
            horizon += 1
        seen = {target}
        waiting = [target]
        while waiting:
            unit = waiting.pop()
            if unit == source:
                return False
            children = self._children[unit]
            fresh = [child for child in children if child <= horizon and child not in seen]
            seen.update(fresh)
            waiting.extend(fresh)
        self._children[source].append(target)
        return True
