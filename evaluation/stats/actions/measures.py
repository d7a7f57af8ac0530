"""The scores of one system's acts. Each is a ratio of two sums over its turns."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotator.world.acting import Act, Effect
from evaluation.stats.actions import matching
from evaluation.stats.actions.cases import TurnCase
from evaluation.stats.metrics.base import SEED
from evaluation.stats.resampling import Floats, Ints, statistic
from evaluation.stats.tables import Cell, interval_cell

NO_RUNS = "no turn is a run of moves"
ONLY_RUNS = "every turn is a run of moves"


class Measure(NamedTuple):
    """One table of scores."""

    key: str
    title: str
    definition: str
    columns: Mapping[str, str]  # each score's key in JSON, and its heading


NET_ACTIONS = Measure(
    "net-actions",
    "Net actions",
    "The moves are carried out on the world before the run. A place into a filled cell, or a pick "
    "from an empty one, does nothing. The net actions are the blocks, with their colours, that "
    "were added or removed in the end. Precision, recall and F1 are micro-averaged against the "
    "real run's (Jayannavar, Narayan-Chen and Hockenmaier 2020). n counts runs for F1, the "
    "system's net actions for precision, and the real ones for recall.",
    {"net_f1": "Net-action F1", "net_precision": "Precision", "net_recall": "Recall"},
)
LENIENT = Measure(
    "lenient",
    "More lenient F1",
    "Net-action F1 over n runs, with one demand dropped. For aligned F1, moves on an empty world "
    "are first turned and shifted to fit, if the corpus lets a structure stand anywhere. It is "
    "Blocktalk's own figure, and not comparable with BAP v2's. Ignoring colour, an action matches "
    "one of its kind in its cell. Ignoring place, it matches one of its kind and colour.",
    {
        "aligned_f1": "Aligned F1",
        "f1_ignoring_colour": "F1 ignoring colour",
        "f1_ignoring_place": "F1 ignoring place",
    },
)
IMPOSSIBLE = Measure(
    "impossible",
    "Impossible moves",
    "The percentage of a system's n moves that the game would refuse: a place into a filled cell, "
    "outside the region, in the air, or of a colour that is unknown or used up, and a pick from an "
    "empty cell or of another colour than the block has. Lower is better.",
    {"impossible_moves": "Impossible moves"},
)
ASKING = Measure(
    "asking",
    "Asking",
    "Words ask if they hold a question mark or open like an English question. Where the corpus "
    "calls each instruction clear or unclear, any words without moves ask. Precision is the "
    "percentage of the n turns with a system's question at which the real Builder asked too. "
    "Recall is the percentage of the real Builder's n questions at which the system asked. What "
    "is asked is not compared.",
    {
        "asking_precision": "Precision of asking",
        "asking_recall": "Recall of asking",
        "asking_f1": "F1 of asking",
        "asking_rate": "Turns with a question",
    },
)
MEASURES = (NET_ACTIONS, LENIENT, IMPOSSIBLE, ASKING)


class Ratio(NamedTuple):
    """For each turn, what it adds above and below the line, or NaN if it does not count."""

    above: Floats
    below: Floats
    undefined: str  # why, if the sum below is 0
    of_turns: bool = False  # its n counts turns, and not what is below the line

    def cell(self, clusters: Ints) -> Cell:
        turns = np.flatnonzero(~np.isnan(self.below))
        terms = ((turns, 0, self.above[turns]), (turns, 1, self.below[turns]))
        figure = statistic(lambda sums: 100 * sums[:, 0] / sums[:, 1], 2, *terms)
        n = len(turns) if self.of_turns else int(self.below[turns].sum())
        if figure.value is None:
            return Cell(None, n, reason=self.undefined)
        count = None if self.of_turns else int(self.above[turns].sum())
        return interval_cell(Cell(figure.value, n, count), figure, clusters, SEED)


def _matches(effect: Effect, case: TurnCase) -> list[float]:
    real = case.real_effect
    exact = matching.shared_exactly(effect, real)
    arena = case.setting.arena
    stands_anywhere = arena is not None and arena.movable and not case.world
    return [
        matching.size(effect),
        matching.size(real),
        exact,
        matching.shared_when_aligned(effect, real) if stands_anywhere else exact,
        matching.shared_in_any_colour(effect, real),
        matching.shared_in_any_place(effect, real),
    ]


class Acts:
    """What one system did in each case."""

    def __init__(self, acts: Sequence[Act], cases: Sequence[TurnCase]) -> None:
        self._acts = acts
        self._cases = cases
        self._effects = [case.effect_of(act) for act, case in zip(acts, cases, strict=True)]
        self._is_run = np.array([case.is_run for case in cases])

    def _building(self) -> Iterator[tuple[str, Ratio]]:
        counts = np.array(list(map(_matches, self._effects, self._cases)), dtype=float)
        counts[~self._is_run] = np.nan
        made, real, *shared = counts.T
        nothing = "no net actions" if self._is_run.any() else NO_RUNS
        for key, matches in zip(("net_f1", *LENIENT.columns), shared, strict=True):
            yield key, Ratio(2 * matches, made + real, nothing, of_turns=True)
        yield "net_precision", Ratio(shared[0], made, nothing)
        yield "net_recall", Ratio(shared[0], real, nothing)

    def _impossible(self) -> Ratio:
        refused = np.array([len(effect.impossible) for effect in self._effects], dtype=float)
        if self._cases[0].setting.arena is None:
            return Ratio(refused, refused, "there is no world")
        return Ratio(refused, np.array([len(act.moves) for act in self._acts], float), "no moves")

    def _asking(self) -> Iterator[tuple[str, Ratio]]:
        asked = np.array([c.asks(act) for act, c in zip(self._acts, self._cases, strict=True)])
        wanted = np.array([case.asks(case.real) for case in self._cases])
        yield "asking_rate", Ratio(1.0 * asked, np.ones(len(asked)), "no turns")
        never = "it never asks"
        if not wanted.any():
            # No question could have been right, so a precision of 0 would say nothing.
            never = ONLY_RUNS if self._is_run.all() else "the real Builder never asks"
            asked = wanted
        both = 1.0 * (asked & wanted)
        yield "asking_precision", Ratio(both, 1.0 * asked, never)
        yield "asking_recall", Ratio(both, 1.0 * wanted, never)
        yield "asking_f1", Ratio(2 * both, 1.0 * asked + wanted, never, of_turns=True)

    @cached_property
    def _ratios(self) -> dict[str, Ratio]:
        found = dict([*self._building(), ("impossible_moves", self._impossible()), *self._asking()])
        return {key: found[key] for measure in MEASURES for key in measure.columns}

    def scores(self) -> dict[str, Cell]:
        """From 0 to 100."""
        clusters = np.unique([case.cluster for case in self._cases], return_inverse=True)[1]
        return {key: ratio.cell(clusters) for key, ratio in self._ratios.items()}

    def each(self) -> dict[str, Floats]:
        """Every act's own scores for its moves, or NaN, to compare with judgments."""
        scores = {}
        for key in (*NET_ACTIONS.columns, *LENIENT.columns, *IMPOSSIBLE.columns):
            ratio = self._ratios[key]
            with np.errstate(invalid="ignore"):
                scores[key] = 100 * ratio.above / ratio.below
            if key == "net_f1" or key in LENIENT.columns:
                # To change nothing, where the real run changed nothing, is to match it.
                scores[key][ratio.below == 0] = 100
        return scores
