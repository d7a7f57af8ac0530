"""The tagger: logistic regression over a unit's words and the turns around it.

Weights may also hold a small encoder, which reads the unit's words.
"""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from annotator.rubrics.asking import applies
from annotator.rubrics.rubric import Criterion
from annotator.sdrt.graph import Label, Unit
from parser_worker.ml.networks import open_network
from parser_worker.ml.tagger.features import Encoder, Reading, part_of
from parser_worker.ml.tagger.pieces import Pieces

FORMAT = 1  # raised when the features change
METADATA_KEY = "blocktalk.tagger"
NAME = "tagger"


class Head(msgspec.Struct, frozen=True):
    """One choice among some of the network's outputs."""

    criterion: str
    values: tuple[str, ...]  # an option of a multiple choice has a head with itself and ""
    parts: tuple[str, ...]  # those whose units were labelled
    calibration: tuple[float, float]  # the slope and the intercept, on the best value's log odds


class Settings(msgspec.Struct, frozen=True):
    format: int
    criteria: tuple[Criterion, ...]
    heads: tuple[Head, ...]
    rarities: dict[str, float]
    pieces: list[str]  # of the encoder, if there is one
    scores: dict[str, str]  # from cross-validation on what it learned from


def best_and_odds(scores: NDArray[np.floating]) -> tuple[NDArray[np.intp], NDArray[np.floating]]:
    """For each row, the highest column, and its log odds against all the others."""
    ranked = np.sort(scores, axis=1)
    return scores.argmax(1), ranked[:, -1] - np.logaddexp.reduce(ranked[:, :-1], axis=1)


class Tagger:
    """Nothing in it changes after it is made, so threads can share one."""

    def __init__(self, weights: bytes) -> None:
        self._network, self.settings = open_network(
            weights, "the tagger", key=METADATA_KEY, shape=Settings, version=FORMAT
        )
        self._encode = Encoder(self.settings.rarities)
        self._pieces = Pieces(self.settings.pieces)
        self._criteria = {each.name: each for each in self.settings.criteria}
        self._parts = {part for head in self.settings.heads for part in head.parts}

    @property
    def criteria(self) -> Sequence[Criterion]:
        return self.settings.criteria

    def label(self, units: Sequence[Unit]) -> list[Label]:
        reading = Reading(units)
        labels = []
        for at, unit in enumerate(units):
            if part_of(unit) in self._parts:
                labels += self._answers(unit, self._scores(reading, at))
        return labels

    def _scores(self, reading: Reading, at: int) -> NDArray[np.float32]:
        encoded = self._encode(reading.features(at))
        inputs: dict[str, object] = {"numbers": np.fromiter(encoded, np.int64)}
        inputs["values"] = np.fromiter(encoded.values(), np.float32)
        if self.settings.pieces:
            inputs["pieces"] = np.array(self._pieces(reading.words[at]), np.int64)
        return np.asarray(self._network.run(None, inputs)[0])

    def _answers(self, unit: Unit, scores: NDArray[np.float32]) -> list[Label]:
        given: list[Label] = []
        for head in self.settings.heads:
            own, scores = np.split(scores, [len(head.values)])
            [best], [odds] = best_and_odds(own[None])
            is_asked = part_of(unit) in head.parts and applies(
                self._criteria[head.criterion], given
            )
            if is_asked and (value := head.values[best]):
                slope, intercept = head.calibration
                sure = round(float(1 + np.tanh((slope * odds + intercept) / 2)) / 2, 3)
                given.append(
                    Label(unit.id, head.criterion, value, "suggested", model=NAME, confidence=sure)
                )
        return given
