"""The default discourse parser.

A first pass reads the units, and a second weighs each pair against its neighbours.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from annotator.errors import UserError
from annotator.sdrt.graph import Link, Unit
from parser_worker.ml.bilstm.features import encode
from parser_worker.ml.bilstm.revising import Pair, Pairs, surroundings, with_decisions
from parser_worker.ml.bilstm.settings import FORMAT, METADATA_KEY, Settings
from parser_worker.ml.bilstm.words import Vocabulary
from parser_worker.ml.networks import open_network, open_session
from parser_worker.ml.parsing.decoding import Choice, PairScores, as_links, decode
from parser_worker.ml.parsing.ranking import likeliest
from parser_worker.ml.parsing.windows import Window, windows

NAME = "bilstm"


class Reading(NamedTuple):
    """The first pass over a dialogue.

    It is most of the work, and no decision about a link changes it.
    """

    units: Sequence[Unit]
    windows: list[tuple[Window, Pairs]]  # the likely pairs, counted from the window's start


class Suggestions(NamedTuple):
    links: list[Link]
    alternatives: list[Link]


class BilstmParser:
    """Nothing in it changes after it is made, so threads can share one."""

    def __init__(self, weights: bytes) -> None:
        model = f"the {NAME} parser"
        opened = open_network(weights, model, key=METADATA_KEY, shape=Settings, version=FORMAT)
        self._network, self.settings = opened
        try:
            self._reviser = open_session(self.settings.reviser) if self.settings.reviser else None
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise UserError(f"These weights of {model} are damaged.") from error
        self._vocabulary = Vocabulary(self.settings.vocabulary)

    def parse(self, units: Sequence[Unit]) -> list[Link]:
        """Suggested links with their confidences. They never form a cycle."""
        return self._links(units, decode(self.score(units), self.settings.thresholds))

    def alternatives(self, units: Sequence[Unit]) -> list[Link]:
        """The likeliest links into each unit, best first, whether or not `parse` chooses them."""
        return self._links(units, likeliest(self.score(units)))

    def score(self, units: Sequence[Unit]) -> PairScores:
        """The probabilities of the pairs that may be links, with types in the order of
        `settings.relations`."""
        return self._revise(self.read(units), {}, ())

    def read(self, units: Sequence[Unit]) -> Reading:
        parts = []
        for window in windows(len(units)) if len(units) > 1 else ():
            inputs = encode(units[window.start : window.stop], self._vocabulary)
            (probabilities,) = self._network.run(None, inputs._asdict())
            pairs = Pairs(inputs.sources, inputs.targets, inputs.pair_features, probabilities)
            parts.append((window, pairs.take(pairs.likely)))
        return Reading(units, parts)

    def suggest(
        self, reading: Reading, confirmed: Collection[Link], rejected: Collection[tuple[str, str]]
    ) -> Suggestions:
        """Links for the pairs of units that are neither confirmed nor rejected.

        They make no cycle with the former.

        A decision about anything but two of the reading's units is passed over.
        """
        index = {unit.id: number for number, unit in enumerate(reading.units)}
        relations = self.settings.relations
        given: dict[Pair, list[int]] = {}
        for link in confirmed:
            if link.source in index and link.target in index:
                types = given.setdefault((index[link.source], index[link.target]), [])
                if link.type in relations:
                    types.append(relations.index(link.type))
        refused = [(index[a], index[b]) for a, b in rejected if a in index and b in index]
        scores = self._revise(reading, given, refused)
        chosen = decode(scores, self.settings.thresholds, list(given))
        others = self._links(reading.units, likeliest(scores))
        return Suggestions(self._links(reading.units, chosen), others)

    def _revise(
        self, reading: Reading, confirmed: dict[Pair, list[int]], rejected: Collection[Pair]
    ) -> PairScores:
        nothing = np.empty(0, dtype=np.int64)
        classes = 1 + len(self.settings.relations)
        parts = [(nothing, nothing, np.empty((0, classes), dtype=np.float32))]
        for (start, stop, core), likely in reading.windows:
            inside = range(start, stop)
            here = [(a, b) for a, b in confirmed if a in inside and b in inside]
            pairs, known = with_decisions(
                likely,
                {(a - start, b - start): confirmed[a, b] for a, b in here},
                {(a - start, b - start) for a, b in rejected},
            )
            in_core = (pairs.targets >= core.start) & (pairs.targets < core.stop)
            rows = np.flatnonzero(known.open & in_core)
            probabilities = pairs.probabilities[rows]
            if self._reviser and len(rows):
                around = surroundings(pairs, rows, known, known, known)
                (probabilities,) = self._reviser.run(None, around._asdict())
            parts.append((pairs.sources[rows] + start, pairs.targets[rows] + start, probabilities))
        return PairScores(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))

    def _links(self, units: Sequence[Unit], choices: Sequence[Choice]) -> list[Link]:
        return as_links(units, choices, self.settings.relations, NAME)
