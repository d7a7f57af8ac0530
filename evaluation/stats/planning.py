"""What a study's design can find, and how large it must be to find a given difference."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from math import inf

import numpy as np

from annotator.errors import UserError
from annotator.rubrics.rubric import Criterion
from evaluation.protocol.design import Design
from evaluation.protocol.subsets import meetings
from evaluation.stats.analysis import DEFAULT_OUTCOME, Analysis, outcome_of
from evaluation.stats.coded import Coded
from evaluation.stats.power import (
    Trial,
    Variation,
    fewest_scenarios,
    pooled,
    power,
    smallest_difference,
    strictest_level,
    variation_in,
)
from evaluation.stats.resampling import Floats, Ints

# With no pilot, the shares of the variance that are put down to targets, scenarios and evaluators.
ASSUMED_SHARES = (0.05, 0.55, 0.40)
NET_WINS = "points of net wins"


def on_screen(design: Design) -> int:
    return min(design.shown or len(design.systems), len(design.systems))


def plannable(design: Design) -> list[Criterion]:
    """Those that every candidate is asked and systems are compared on, the usual one first."""
    asked = [each for each in design.rubric.criteria if each.when is None]
    compared = [each for each in asked if each.kind not in ("text", "spans")]
    is_partial = on_screen(design) < len(design.systems) or design.shown == 2

    def is_minor(each: Criterion) -> tuple[bool, ...]:
        leads_report = is_partial and each.kind == "ranking"
        return not leads_report, DEFAULT_OUTCOME not in each.labels, each.kind == "multiple"

    return sorted(compared, key=is_minor)


@dataclass(frozen=True)
class Measure:
    """What two systems differ in."""

    unit: str  # to follow a number
    largest: float  # the difference
    variance: float  # of one sheet's difference, if there is no pilot
    step: float = 0.0  # as in `Variation`

    @classmethod
    def of(cls, criterion: Criterion, shown: int, analysis: Analysis) -> "Measure":
        """Shares are taken to be near a half, and orders to be random, where they vary most."""
        if option := outcome_of(criterion, analysis):
            return cls(f"points of % {option}", 100, 2 * 50**2, step=100)
        if criterion.kind == "scale":
            span = sum(not each.outside_order for each in criterion.options) - 1
            return cls("points of the scale", span, 2 * (span / 3) ** 2)
        if shown == 2:
            return cls(NET_WINS, 100, 100**2, step=100)
        return cls("places in the ranking", shown - 1, shown * (shown + 1) / 6)

    @property
    def assumed(self) -> Variation:
        targets, scenarios, evaluators = (self.variance * share for share in ASSUMED_SHARES)
        return Variation(targets, scenarios, evaluators, self.step)

    def observed(self, pairs: Iterable[tuple[Floats, Ints, Ints]]) -> Variation | None:
        """The mean over pairs of systems, from each sheet's difference, scenario and target."""
        found = [(part, each[0].mean()) for each in pairs if (part := variation_in(*each))]
        if not found:
            return None
        seen = pooled([part for part, _ in found])
        if not self.step or not seen.total:
            return seen
        # Wins vary less the more one system has, and a `Variation` is that of equal systems.
        more = 1 + float(np.mean([mean**2 for _, mean in found])) / seen.total
        parts = (more * seen.targets, more * seen.scenarios, more * seen.evaluators)
        return Variation(*parts, self.step)


def pilot_variation(pilot: Coded, criterion: Criterion, shown: int) -> Variation:
    name = pilot.study.name
    alike = (each for each in pilot.questions if each.criterion.name == criterion.name)
    question = next(alike, None)
    shape = (criterion.kind, criterion.labels)
    if question is None or (question.criterion.kind, question.criterion.labels) != shape:
        raise UserError(f"“{name}” did not ask “{criterion.label}” with the same options.")
    if criterion.kind == "ranking" and on_screen(pilot.study.design) != shown:
        raise UserError(f"“{name}” did not rank {shown} candidates at once, as this study does.")
    measure = Measure.of(criterion, shown, pilot.analysis)
    scale = 100 if criterion.kind == "ranking" and shown == 2 else 1  # a win is one place
    scores = [scale * pilot.sheet_scores(question, system) for system in pilot.systems]
    found = []
    for one, other in combinations(scores, 2):
        known = ~np.isnan(one - other)
        scenarios = pilot.sheet_scenario[known]
        found.append(((one - other)[known], scenarios, pilot.scenario_cluster[scenarios]))
    if (variation := measure.observed(found)) is None:
        raise UserError(
            f"“{name}” needs judgments of two systems on two {pilot.resampled} or more."
        )
    if variation.total < 1e-9:
        raise UserError(f"The answers to “{criterion.label}” in “{name}” do not vary yet.")
    return variation


@dataclass(frozen=True)
class Planner:
    """Scenarios are given by their targets' numbers, in the order in which a sample takes them."""

    systems: int
    shown: int
    measure: Measure
    variation: Variation
    controls: int = 0  # the percentage of screens on which a control takes a system's place

    @classmethod
    def of(cls, design: Design, measure: Measure, variation: Variation) -> "Planner":
        controls = design.controls if design.shown else 0
        return cls(len(design.systems), on_screen(design), measure, variation, controls)

    @property
    def stride(self) -> float:
        """Two given systems meet in one scenario of so many."""
        share = meetings(self.systems, self.shown, 1, self.controls)
        return 1 / share if share else inf

    def _meetings(self, cluster_of: Ints) -> Ints:
        """One from each stretch of scenarios, so a longer sample only adds to them."""
        count = int(len(cluster_of) / self.stride)
        if count == len(cluster_of):
            return cluster_of
        chance = np.random.RandomState(0).random_sample(count)
        return np.asarray(cluster_of[((np.arange(count) + chance) * self.stride).astype(int)])

    def _trial(self, evaluators: int) -> Trial:
        return Trial(self.variation, evaluators, strictest_level(self.systems))

    def power(self, difference: float, cluster_of: Ints, evaluators: int) -> float:
        return power(difference, self._meetings(cluster_of), self._trial(evaluators))

    def smallest(self, cluster_of: Ints, evaluators: int) -> float | None:
        trial = self._trial(evaluators)
        return smallest_difference(self._meetings(cluster_of), trial, self.measure.largest)

    def fewest(self, difference: float, supply: Ints, evaluators: int) -> int | None:
        needed = fewest_scenarios(difference, self._meetings(supply), self._trial(evaluators))
        return needed and min(int(np.ceil(needed * self.stride)), len(supply))
