"""Picks one of the true replies: the one whose moves fit, and whose words a person would most
likely have used."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from annotator.world.game import Moment
from parser_worker.ml.grounded.chat import ACTS
from parser_worker.ml.grounded.features import ORDERS, Encoder, tokens
from parser_worker.ml.grounded.frames import Frame, Part, joined
from parser_worker.ml.grounded.replies import frames
from parser_worker.ml.grounded.situation import Situation
from parser_worker.ml.networks import open_network

FORMAT = 1
METADATA_KEY = "grounded"


class Metadata(msgspec.Struct, frozen=True):
    format: int
    vocabulary: tuple[str, ...]


class Taste(NamedTuple):
    """How a reply is scored. The unit is one word that the person would have said too."""

    # A run of one to four words that the person says too; a keyword that they use; and a keyword
    # that they do not.
    shared: tuple[float, ...] = (1, 3, 8, 20, 1, -0.3)
    per_word: float = 0.8  # what each word costs
    # Of the planner's cost: a step that is far off, small or hard to follow.
    per_effort: float = 0.3
    fit: float = 0.5  # of the log-probability of the reply's moves
    whim: float = 0.05  # the scale of the noise that varies the wording between near-equals


class Forecast(NamedTuple):
    acts: NDArray[np.float32]  # the log-odds of each kind of move
    # A part's expected counts, in the order of `Taste.shared`.
    shared: Mapping[Part, NDArray[np.float32]]


class Grounded:
    """Nothing in it changes after it is made, so threads can share one."""

    def __init__(self, weights: bytes) -> None:
        self._network, metadata = open_network(
            weights, "the grounded generator", key=METADATA_KEY, shape=Metadata, version=FORMAT
        )
        self._encoder = Encoder(metadata.vocabulary)

    def generate(self, moment: Moment) -> str:
        situation = Situation(moment)
        possible = frames(situation)
        forecast = self.forecast(situation, parts_of(possible))
        return choose(possible, forecast, Taste(), seed_of(situation))

    def forecast(self, situation: Situation, parts: Sequence[Part]) -> Forecast:
        acts, matches = self._network.run(None, self._encoder.encode(situation, parts)._asdict())
        chances = (1 + np.tanh(matches / 2)) / 2
        lengths = [len(tokens(part.text)) for part in parts]
        places = np.concatenate([np.arange(length) for length in lengths])
        # No run of n words ends before the n-th word.
        chances[:, :ORDERS] *= places[:, None] >= np.arange(ORDERS)
        sums = np.add.reduceat(chances, np.flatnonzero(places == 0))
        return Forecast(acts[0], dict(zip(parts, sums, strict=True)))


def parts_of(possible: Sequence[Frame]) -> list[Part]:
    parts = (part for frame in possible for slot in frame.slots for part in slot)
    return list(dict.fromkeys(part for part in parts if part.text))


def seed_of(situation: Situation) -> str:
    moment = situation.moment
    return ascii((situation.said[-1:], len(moment.events), sorted(moment.world.items())))


def choose(possible: Sequence[Frame], forecast: Forecast, taste: Taste, seed: str) -> str:
    random = Random(seed)
    worth: dict[Part, float] = defaultdict(float)  # an empty part is worth nothing
    for part, shared in forecast.shared.items():
        noise = -taste.whim * math.log(random.expovariate(1) or 1)
        worth[part] = float(shared @ taste.shared) - taste.per_word * len(tokens(part.text)) + noise
    easiest = min((part.plan.cost for part in worth if part.plan), default=0)
    for part in worth:
        if part.plan:
            worth[part] -= taste.per_effort * (part.plan.cost - easiest)

    def best(frame: Frame) -> tuple[float, str]:
        parts = [max(slot, key=worth.__getitem__) for slot in frame.slots]
        odds = sum(float(forecast.acts[ACTS.index(act)]) for act in sorted(frame.acts))
        return sum(worth[part] for part in parts) + taste.fit * odds, joined(*parts)

    return max(map(best, possible))[1]
