"""Agreement between raters. Each coefficient is defined here, as a `Statistic` to resample."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from evaluation.stats.resampling import Bools, Floats, Ints, Statistic, mean, statistic, tidy

NO_SHARED_ITEMS = "no shared items"
NO_VARIATION = "no variation"
MOST_SETS = 2000  # MASI compares every two different sets of labels


class Figure(Struct, frozen=True):
    """A coefficient over `n` items. When it is undefined, `value` is None and `reason` says why."""

    value: float | None
    n: int
    raw: float | None  # the share of pairs of answers that agree
    reason: str | None = None


def cohen_kappa(pairs: Iterable[tuple[Hashable, Hashable]]) -> Figure:
    """Two raters' labels for each item that both labelled."""
    return counted_kappa((pair, 1) for pair in pairs)


def counted_kappa(pairs: Iterable[tuple[tuple[Hashable, Hashable], int]]) -> Figure:
    """Cohen's kappa, from two raters' labels and the number of items that have them."""
    n = same = 0
    firsts: dict[Hashable, int] = defaultdict(int)
    seconds: dict[Hashable, int] = defaultdict(int)
    for (first, second), count in pairs:
        n += count
        same += count if first == second else 0
        firsts[first] += count
        seconds[second] += count
    if not n:
        return Figure(None, 0, None, NO_SHARED_ITEMS)
    chance = sum(count * seconds[label] for label, count in firsts.items())
    if chance == n * n:
        return Figure(None, n, same / n, NO_VARIATION)
    return Figure((same * n - chance) / (n * n - chance), n, same / n)


def pairs_within(groups: Ints) -> tuple[Ints, Ints]:
    """The indices of every two entries of one group, each pair once, the earlier entry first."""
    order = np.argsort(groups, kind="stable")
    later = np.searchsorted(groups[order], groups[order], side="right") - np.arange(len(order)) - 1
    first = np.repeat(np.arange(len(order)), later)
    step = np.arange(len(first)) - np.repeat(np.cumsum(later) - later, later) + 1
    return order[first], order[first + step]


@dataclass(frozen=True)
class Ratings:
    """How many raters gave each label to each item, with an entry only where some did.

    Items and labels are numbered from 0. A missing answer has no entry, so it cannot be taken for
    a label.
    """

    item: Ints
    label: Ints
    count: Ints
    answers: Ints  # how many the entry's item has in all
    labels: int

    @classmethod
    def of(cls, items: Ints, labels: Ints, size: int) -> "Ratings":
        """From the item and the label of each answer."""
        entries, count = np.unique(items * size + labels, return_counts=True)
        item, label = np.divmod(entries, max(size, 1))
        return cls(item, label, count, np.bincount(items)[item], size)

    def with_at_least(self, answers: int) -> "Ratings":
        return self.where(self.answers >= answers)

    def commonest_answers(self) -> int:
        """How many answers most items have, of those with two or more. A tie goes to more."""
        of_items = self.answers[np.unique(self.item, return_index=True)[1]]
        items = np.bincount(of_items[of_items >= 2], minlength=3)[2:]
        return 2 + int(np.flatnonzero(items == items.max())[-1])

    def where(self, kept: Bools) -> "Ratings":
        """`kept` must keep or drop whole items."""
        parts = (self.item, self.label, self.count, self.answers)
        item, label, count, in_all = (part[kept] for part in parts)
        return Ratings(item, label, count, in_all, self.labels)

    def agreement_by_item(self) -> tuple[Ints, Floats]:
        """The items, which need two answers, and the share of each one's pairs that agree."""
        items = np.flatnonzero(np.bincount(self.item))
        shares = self.count * (self.count - 1) / (self.answers * (self.answers - 1))
        return items, np.bincount(self.item, shares)[items].astype(np.float64)


@dataclass(frozen=True)
class Coefficient:
    figure: Figure
    statistic: Statistic


def _coefficient(
    shared: Ratings, computed: Statistic, if_none: str = NO_SHARED_ITEMS
) -> Coefficient:
    items, agreement = shared.agreement_by_item()
    if not len(items):
        return Coefficient(Figure(None, 0, None, if_none), computed)
    value = computed.value if shared.label.min() < shared.label.max() else None
    reason = NO_VARIATION if value is None else None
    return Coefficient(Figure(value, len(items), tidy(agreement.mean()), reason), computed)


def raw_agreement(ratings: Ratings) -> Coefficient:
    items, agreement = ratings.with_at_least(2).agreement_by_item()
    computed = mean(items, agreement)
    value = computed.value
    reason = NO_SHARED_ITEMS if value is None else None
    return Coefficient(Figure(value, len(items), value, reason), computed)


def _alpha(
    shared: Ratings, items: Ints, observed: Floats, expected: Callable[[Floats], Floats]
) -> Coefficient:
    """`observed` sums to the disagreement within items; `expected` is that between all answers."""

    def formula(sums: Floats) -> Floats:
        totals = sums[:, 1:]
        return np.asarray(1 - (totals.sum(1) - 1) * sums[:, 0] / expected(totals))

    terms = (items, 0, observed), (shared.item, 1 + shared.label, shared.count)
    return _coefficient(shared, statistic(formula, 1 + shared.labels, *terms))


def nominal_alpha(ratings: Ratings) -> Coefficient:
    shared = ratings.with_at_least(2)
    observed = shared.count * (shared.answers - shared.count) / (shared.answers - 1)

    def expected(totals: Floats) -> Floats:
        return np.asarray(totals.sum(1) ** 2 - (totals**2).sum(1))

    return _alpha(shared, shared.item, observed, expected)


def _coincidences(shared: Ratings) -> tuple[Ints, Ints, Ints, Floats]:
    """Each item's pairs of different labels, and their weight both ways as coincidences."""
    one, other = pairs_within(shared.item)
    weight = 2 * shared.count[one] * shared.count[other] / (shared.answers[one] - 1)
    return shared.item[one], shared.label[one], shared.label[other], weight


def ordinal_alpha(ratings: Ratings) -> Coefficient:
    """Labels are numbered in order. Their distances depend on their totals, so on the resample."""
    shared = ratings.with_at_least(2)
    size = ratings.labels
    items, one, other, weight = _coincidences(shared)

    def formula(sums: Floats) -> Floats:
        totals = sums[:, :size]
        middles = totals.cumsum(1) - totals / 2
        distances = ((middles[:, :, None] - middles[:, None, :]) ** 2).reshape(len(sums), -1)
        products = (totals[:, :, None] * totals[:, None, :]).reshape(len(sums), -1)
        expected = (distances * products).sum(1)
        observed = (distances * sums[:, size:]).sum(1)
        return np.asarray(1 - (totals.sum(1) - 1) * observed / expected)

    terms = (shared.item, shared.label, shared.count), (items, size + one * size + other, weight)
    return _coefficient(shared, statistic(formula, size + size * size, *terms))


def interval_alpha(ratings: Ratings, points: Floats) -> Coefficient:
    """Label `i` stands for `points[i]`, and two answers differ by the square of their distance."""
    shared = ratings.with_at_least(2)
    at = points[shared.label]
    item_means = np.bincount(shared.item, shared.count * at)[shared.item] / shared.answers
    weight = 2 * shared.count * shared.answers / (shared.answers - 1)

    def expected(totals: Floats) -> Floats:
        answers = totals.sum(1)
        spread = (points - (totals @ points / answers)[:, None]) ** 2
        return np.asarray(2 * answers * (totals * spread).sum(1))

    return _alpha(shared, shared.item, weight * (at - item_means) ** 2, expected)


def middle_ranks(ratings: Ratings) -> Floats:
    """Interval alpha over these is ordinal alpha, also for thousands of different values.

    They are the ranks in the whole sample, so they cannot be resampled.
    """
    shared = ratings.with_at_least(2)
    totals = np.bincount(shared.label, shared.count, ratings.labels)
    return np.asarray(totals.cumsum() - totals / 2)


def masi_alpha(ratings: Ratings, sets: Bools) -> Coefficient:
    """Label `i` stands for the set of options in row `i` of `sets`."""
    shared = ratings.with_at_least(2)
    if len(sets) > MOST_SETS:
        nominal = nominal_alpha(ratings)
        reason = f"over {MOST_SETS:,} different sets"
        figure = Figure(None, nominal.figure.n, nominal.figure.raw, reason)
        return Coefficient(figure, nominal.statistic)
    common = sets.astype(np.float64) @ sets.T
    sizes = sets.sum(1)
    union = sizes[:, None] + sizes - common
    nested = common == np.minimum(sizes[:, None], sizes)
    distances = 1 - common / union * np.select([common == union, nested], [1, 2 / 3], 1 / 3)
    items, one, other, weight = _coincidences(shared)
    observed = weight * distances[one, other]
    return _alpha(shared, items, observed, lambda totals: (totals @ distances * totals).sum(1))


def _beyond_chance(
    shared: Ratings, rated: Ratings, chance: Callable[[Floats], Floats]
) -> Statistic:
    """Raw agreement on `shared`, corrected for chance as the labels' shares in `rated` give it."""
    items, agreement = shared.agreement_by_item()

    def formula(sums: Floats) -> Floats:
        by_chance = chance(sums[:, 2:] / sums[:, 2:].sum(1, keepdims=True))
        return np.asarray((sums[:, 0] / sums[:, 1] - by_chance) / (1 - by_chance))

    shares = rated.item, 2 + rated.label, rated.count / rated.answers
    return statistic(formula, 2 + rated.labels, (items, 0, agreement), (items, 1, 1.0), shares)


def fleiss_kappa(ratings: Ratings, full: int) -> Coefficient:
    """Over the items with all their answers. One with more (after an exclusion) weighs the same."""
    complete = ratings.with_at_least(max(full, 2))
    computed = _beyond_chance(complete, complete, lambda shares: (shares**2).sum(1))
    if_none = f"no item has {full} answers" if full > 2 else NO_SHARED_ITEMS
    return _coefficient(complete, computed, if_none)


def gwet_ac1(ratings: Ratings, possible: int) -> Coefficient:
    """`possible` counts the labels that a rater could have given, used or not."""
    shared = ratings.with_at_least(2)

    def chance(shares: Floats) -> Floats:
        return np.asarray((shares * (1 - shares)).sum(1) / (possible - 1))

    return _coefficient(shared, _beyond_chance(shared, ratings, chance))
