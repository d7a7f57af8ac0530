"""How likely the report's test is to find a difference between two systems.

The targets' summed differences are simulated and put to the test, so few targets, and uneven ones,
cost as much power here as they do in the report.
"""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, lru_cache
from math import sqrt
from statistics import NormalDist

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from evaluation.stats.resampling import EXACT_CLUSTERS, Bools, Floats, Ints

POWER = 0.8
LEVEL = 0.05
_STUDIES = 2000
_MOST_CLUSTERS = 100  # more behave like this many larger ones
_FEW_SHEETS = 400  # up to here, sums of wins and losses are not near enough to normal


class Variation(Struct, frozen=True):
    """The variance of the difference between two systems on one sheet, by where it comes from."""

    targets: float
    scenarios: float  # of one target
    evaluators: float  # of one scenario
    step: float = 0.0  # if that difference can only be this, its negative or 0

    @property
    def total(self) -> float:
        return self.targets + self.scenarios + self.evaluators


class Trial(Struct, frozen=True):
    variation: Variation
    evaluators: int  # for each scenario
    level: float  # that a p must not pass


def strictest_level(systems: int) -> float:
    """Holm's, for the first of all their pairs. A pair that alone differs must meet it."""
    return LEVEL / max(systems * (systems - 1) // 2, 1)


@cache
def _noise() -> NDArray[np.float32]:
    """For targets, scenarios and sheets. Every size uses the same, so power grows smoothly."""
    half = np.random.RandomState(0).standard_normal((3, _FEW_SHEETS, _STUDIES // 2))
    return np.concatenate([half, -half], axis=2).astype(np.float32)


def _normal_sums(difference: float, sizes: Ints, trial: Trial) -> Floats:
    variation = trial.variation
    within = variation.scenarios + variation.evaluators / trial.evaluators
    merged = np.arange(len(sizes)) % _MOST_CLUSTERS
    spread = np.sqrt(np.bincount(merged, sizes**2 * variation.targets + sizes * within))
    return difference * np.bincount(merged, sizes) + spread * _noise()[0, : len(spread)].T


def _signs(unseen: NDArray[np.floating], band: float) -> NDArray[np.int8]:
    return (unseen > band).astype(np.int8) - (unseen < -band)


@lru_cache(maxsize=8)
def _unseen(variation: Variation) -> tuple[float, Floats]:
    """A normal preference that is a win above a band and a loss below, and varies as given.

    Returns the band, and the weights of the target, the scenario and the sheet.
    """
    decided = min(variation.total / variation.step**2, 1.0)
    band = NormalDist().inv_cdf(1 - decided / 2)
    one, other = _noise()[:2, :100, : _STUDIES // 2]
    grid = np.linspace(0, 1, 21)
    first = _signs(one, band)
    seen = [(first * _signs(r * one + sqrt(1 - r * r) * other, band)).mean() for r in grid]
    shared = np.array([variation.targets, variation.targets + variation.scenarios])
    correlations = np.interp(shared / variation.total * seen[-1], np.sort(seen), grid)
    return band, np.sqrt(np.diff([0, *correlations, 1]))


def _stepped_sums(difference: float, sizes: Ints, trial: Trial) -> Floats:
    band, weights = _unseen(trial.variation)
    cdf = NormalDist().cdf
    shifts = np.linspace(0, band + 5, 2000)
    wanted = difference / trial.variation.step
    shift = shifts[bisect_left(shifts[:-1], wanted, key=lambda x: cdf(x - band) - cdf(-x - band))]
    scenario = np.repeat(np.arange(sizes.sum()), trial.evaluators)
    target = np.repeat(np.arange(len(sizes)), sizes)[scenario]
    parts = zip(weights, _noise(), (target, scenario, np.arange(len(scenario))), strict=True)
    unseen = sum((np.float32(w) * noise[rows] for w, noise, rows in parts), np.float32(shift))
    starts = np.searchsorted(target, np.arange(len(sizes)))
    return np.add.reduceat(_signs(np.asarray(unseen), band), starts, dtype=np.float64).T


def _passes_exactly(sums: Floats, level: float) -> Bools:
    clusters = sums.shape[1]
    ways = np.arange(2 ** (clusters - 1))[:, None]  # the other half are their mirror images
    signs = 1 - 2 * (ways >> np.arange(clusters) & 1)
    flipped = np.abs(sums.astype(np.float32) @ signs.T.astype(np.float32))
    return np.asarray(np.count_nonzero(flipped >= flipped[:, :1], axis=1) <= level * len(ways))


def _passes_nearly(sums: Floats, level: float, step: float) -> Bools:
    """The flips' quantile comes from its Cornish-Fisher series. `step` corrects for their ties."""
    squares = np.maximum((sums**2).sum(1), 1e-12)
    weights = sums**2 / squares[:, None]
    fourth = -2 * (weights * weights).sum(1)
    sixth = 16 * (weights * weights * weights).sum(1)
    z = NormalDist().inv_cdf(1 - level / 2)
    needed = z + fourth * (z**3 - 3 * z) / 24 + sixth * (z**5 - 10 * z**3 + 15 * z) / 720
    needed -= fourth**2 * (3 * z**5 - 24 * z**3 + 29 * z) / 384
    return np.asarray(np.abs(sums.sum(1)) - step >= needed * np.sqrt(squares))


def power(difference: float, cluster_of: Ints, trial: Trial) -> float:
    """`cluster_of` has the target of each scenario in which the two systems meet."""
    sizes = np.sort(np.unique(cluster_of, return_counts=True)[1])
    if len(sizes) < 2:
        return 0.0
    is_stepped = trial.variation.step and len(cluster_of) * trial.evaluators <= _FEW_SHEETS
    sums = (_stepped_sums if is_stepped else _normal_sums)(difference, sizes, trial)
    if len(sizes) <= EXACT_CLUSTERS:
        passes = _passes_exactly(sums, trial.level)
    else:
        passes = _passes_nearly(sums, trial.level, 1 if is_stepped else 0)
    return float((passes & (sums.sum(1) > 0)).mean())


def smallest_difference(cluster_of: Ints, trial: Trial, largest: float) -> float | None:
    """To three figures. None if not even the `largest` that there can be would be found."""
    steps = np.geomspace(largest / 10_000, largest, 2048)
    found = bisect_left(steps, True, key=lambda step: power(step, cluster_of, trial) >= POWER)
    return float(f"{steps[found]:.3g}") if found < len(steps) else None


def fewest_scenarios(difference: float, cluster_of: Ints, trial: Trial) -> int | None:
    """How many of these, from the first. None if all are too few."""

    def is_enough(count: int) -> bool:
        return power(difference, cluster_of[:count], trial) >= POWER

    if not is_enough(len(cluster_of)):
        return None
    return bisect_left(range(len(cluster_of)), True, key=is_enough)


def _mean_product(residuals: Floats, outer: Ints, inner: Ints) -> float | None:
    """Over the pairs that are in one outer group, and in different inner ones."""

    def products(values: Floats) -> float:
        return float(
            (np.bincount(outer, values) ** 2).sum() - (np.bincount(inner, values) ** 2).sum()
        )

    pairs = products(np.ones_like(residuals))
    return products(residuals) / pairs if pairs else None


def variation_in(differences: Floats, scenario_of: Ints, cluster_of: Ints) -> Variation | None:
    """By the method of moments, from each sheet's difference, scenario and target.

    Parts that the data cannot tell apart are all put down to the one that costs more to overcome.
    """
    clusters = len(np.unique(cluster_of))
    if clusters < 2:
        return None
    residuals = differences - differences.mean()
    # Measuring from the sample's own mean takes its variance out of every product.
    lost = float((np.bincount(cluster_of, residuals) ** 2).sum()) / len(residuals) ** 2
    lost *= clusters / (clusters - 1)
    total = float((residuals**2).mean())
    in_scenario = _mean_product(residuals, scenario_of, np.arange(len(residuals)))
    in_scenario = total if in_scenario is None else in_scenario
    in_target = _mean_product(residuals, cluster_of, scenario_of)
    in_target = in_scenario if in_target is None else in_target
    return Variation(in_target + lost, in_scenario - in_target, total - in_scenario)


def pooled(variations: Sequence[Variation]) -> Variation:
    """Their mean. A part that chance made negative is taken out of the next."""
    targets = float(np.mean([each.targets for each in variations]))
    shared = float(np.mean([each.targets + each.scenarios for each in variations]))
    total = float(np.mean([each.total for each in variations]))
    shared = min(max(shared, 0.0), total)
    targets = min(max(targets, 0.0), shared)
    return Variation(targets, shared - targets, total - shared)
