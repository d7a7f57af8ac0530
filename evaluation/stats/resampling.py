"""Intervals and tests that treat a cluster of items, not one item, as the independent unit.

They draw from NumPy's `RandomState`, whose stream is frozen, so a seed gives the same figures in
every version.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import atan, ceil, cos, pi, sin, sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]

RESAMPLES = 2000
FLIPS = 9999
EXACT_CLUSTERS = 13  # up to here, every way of flipping is fewer than FLIPS
FEW_CLUSTERS = 20
_BLOCK = 2**14  # draws
_MOST_UNDEFINED = 0.05  # of the resamples; beyond it, those that remain are not a fair sample


def tidy(value: float) -> float:
    """Without the last digits, which depend on the order of addition, or a negative zero."""
    return round(float(value), 12) + 0.0


def numbered(values: Iterable[Hashable]) -> Ints:
    """Each value's number, from 0, in the order in which they first occur."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], dtype=np.int64)


def numbered_in_order(names: Sequence[str]) -> Ints:
    """Each name's number, from 0, in alphabetical order."""
    numbers = {name: number for number, name in enumerate(sorted(set(names)))}
    return np.array([numbers[name] for name in names], dtype=np.int64)


@dataclass(frozen=True)
class Statistic:
    """A function of sums over units, so that resampling clusters needs only each cluster's sums.

    Term `i` adds `amounts[i]`, for unit `units[i]`, to sum number `columns[i]`. `formula` maps each
    row of sums to the figure, or to NaN where it is undefined.
    """

    units: Ints
    columns: Ints
    amounts: Floats
    width: int
    formula: Callable[[Floats], Floats]

    def sums(self, groups: Ints, count: int) -> Floats:
        """A row for each group, given each term's group."""
        flat = np.bincount(groups * self.width + self.columns, self.amounts, count * self.width)
        return flat.reshape(count, self.width).astype(np.float64)

    def apply(self, sums: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.formula(sums)

    @property
    def value(self) -> float | None:
        if not len(self.units):
            return None
        value = self.apply(self.sums(np.zeros_like(self.units), 1))[0]
        return tidy(value) if np.isfinite(value) else None


def statistic(
    formula: Callable[[Floats], Floats],
    width: int,
    *terms: tuple[Ints, Ints | int, Floats | Ints | float],
) -> Statistic:
    """Each of `terms` is some units, the sum or sums that they add to, and what they add."""
    units, columns, amounts = (
        np.concatenate([np.full(term[0].shape, term[part]) for term in terms]) for part in range(3)
    )
    return Statistic(units, columns, amounts.astype(np.float64), width, formula)


def ratio(units: Ints, above: Floats | Ints, below: Floats | Ints | float) -> Statistic:
    """One sum divided by another."""
    return statistic(lambda sums: sums[:, 0] / sums[:, 1], 2, (units, 0, above), (units, 1, below))


def mean(units: Ints, values: Floats) -> Statistic:
    return ratio(units, values, 1.0)


def _draw(clusters: int, seed: int) -> Floats:
    """How often each resample draws each cluster."""
    rng = np.random.RandomState(seed)
    counts = np.empty((RESAMPLES, clusters))
    # In blocks that fit the processor's cache. The stream is the same as for one large draw.
    for block in np.array_split(counts, 1 + counts.size // _BLOCK):
        drawn = rng.randint(clusters, size=block.shape, dtype=np.int32)
        flat = drawn + clusters * np.arange(len(block))[:, None]
        block[:] = np.bincount(flat.ravel(), minlength=flat.size).reshape(flat.shape)
    return counts


# Small draws are kept apart, so that the many sizes of a crowd's pairs do not push each other out.
_small_draws = lru_cache(maxsize=FEW_CLUSTERS)(_draw)
_large_draws = lru_cache(maxsize=8)(_draw)


def reach(clusters: float) -> float:
    """How many of the resamples' standard deviations a 95% interval reaches to each side.

    The quantile of t comes from its Cornish-Fisher series. The exact one would move a few intervals
    by one resample, and stored bundles would then differ.
    """
    z = NormalDist().inv_cdf(0.975)
    df = clusters - 1
    t = z + (z**3 + z) / (4 * df) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * df**2)
    t += (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / (384 * df**3)
    return t * sqrt(clusters / df)


def tail(clusters: float) -> float:
    """The share of resamples that a 95% interval leaves out at each end.

    With 2.5%, an interval from a few dozen clusters is too narrow. This is the expanded percentile
    interval, which widens it as Student's t widens a normal one.
    """
    return NormalDist().cdf(-reach(clusters))


@dataclass(frozen=True)
class Interval:
    clusters: int
    low: float | None = None
    high: float | None = None
    reason: str | None = None  # why there are no bounds


def resampled_sums(figure: Statistic, cluster_of: Ints, seed: int) -> tuple[Floats, int]:
    """The figure's sums in each resample of its units' clusters, and how many those are."""
    groups = cluster_of[figure.units]
    present = np.bincount(groups) > 0
    clusters = int(present.sum())
    draws = _small_draws if clusters <= FEW_CLUSTERS else _large_draws
    return draws(clusters, seed) @ figure.sums(groups, len(present))[present], clusters


def worth_of(sizes: Floats | Ints) -> float:
    """How many clusters of equal size would give a mean as precisely as these (Kish's formula)."""
    return float(sizes.sum() ** 2 / (sizes**2).sum())


def interval_of(values: Floats, clusters: int, worth: float | None = None) -> Interval:
    """From a figure's value in each resample, which is not finite where it is undefined.

    With `worth`, the interval is expanded as for that many clusters, if need be beyond the most
    extreme resamples.
    """
    if clusters < 2:
        return Interval(clusters, reason="fewer than two targets")
    values = np.sort(values[np.isfinite(values)])
    if len(values) < RESAMPLES * (1 - _MOST_UNDEFINED):
        return Interval(clusters, reason="undefined in too many resamples")
    counted = clusters if worth is None else max(worth, 2)
    cut = max(ceil(tail(counted) * len(values)) - 1, 0)
    low, high = tidy(values[cut]), tidy(values[-1 - cut])
    if high - low < 1e-9:  # an interval of no width would claim certainty
        return Interval(clusters, reason="no variation between targets")
    if worth is not None and not cut:
        half = reach(counted) * values.std()
        low, high = min(low, tidy(values.mean() - half)), max(high, tidy(values.mean() + half))
    return Interval(clusters, low, high)


def bootstrap(figure: Statistic, cluster_of: Ints, seed: int) -> Interval:
    """A 95% interval, from resampling the clusters that the figure's units belong to."""
    groups = cluster_of[figure.units]
    if (groups == groups[:1]).all():  # one cluster, or none
        return interval_of(np.empty(0), len(groups[:1]))
    sums, clusters = resampled_sums(figure, cluster_of, seed)
    return interval_of(figure.apply(sums), clusters)


def flip_test(differences: Floats, clusters: Ints, seed: int) -> float:
    """The two-sided p of a paired permutation test that flips the sign of whole clusters."""
    sums = np.bincount(clusters, differences)
    sums = sums[np.abs(sums) > 1e-9]  # flipping the others changes nothing
    observed = abs(sums.sum()) - 1e-9  # so that rounding does not break a tie

    def as_extreme(flipped: Ints | NDArray[np.int8]) -> int:
        return int((np.abs(sums.sum() - 2 * (flipped @ sums)) >= observed).sum())

    if len(sums) <= EXACT_CLUSTERS:
        every = np.arange(2 ** len(sums))[:, None] >> np.arange(len(sums)) & 1
        return as_extreme(every) / len(every)
    rng = np.random.RandomState(seed)
    batch = (FLIPS // 9, len(sums))  # in batches, to bound the memory
    found = sum(as_extreme(rng.randint(2, size=batch, dtype=np.int8)) for _ in range(9))
    return (found + 1) / (FLIPS + 1)


def holm(ps: Sequence[float | None]) -> list[float | None]:
    """Holm's adjusted p-values. A test that could not be made is not part of the family."""
    adjusted: list[float | None] = [None] * len(ps)
    ranked = sorted((p, index) for index, p in enumerate(ps) if p is not None)
    highest = 0.0
    for rank, (p, index) in enumerate(ranked):
        highest = max(highest, min(1.0, tidy(p * (len(ranked) - rank))))
        adjusted[index] = highest
    return adjusted


def benjamini_yekutieli(ps: Sequence[float]) -> list[float]:
    """Adjusted p-values that bound the share of false findings, however the tests are related."""
    order = np.argsort(ps, kind="stable")
    ranks = np.arange(1, len(ps) + 1)
    scaled = np.asarray(ps)[order] * len(ps) * (1 / ranks).sum() / ranks
    adjusted = np.empty(len(ps))
    adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1].clip(max=1)
    return [tidy(p) for p in adjusted]


def student_cdf(t: float, df: int) -> float:
    """Student's distribution function, by the finite series that whole degrees of freedom have."""
    angle = atan(t / sqrt(df))
    odd = df % 2
    steps = np.arange(1 + odd, df - 1, 2)
    series = 1 + float(np.cumprod(steps / (steps + 1) * cos(angle) ** 2).sum())
    within = sin(angle) * series
    if odd:
        within = (angle + (within * cos(angle) if df > 1 else 0)) * 2 / pi
    return min(max((1 + within) / 2, 0.0), 1.0)
