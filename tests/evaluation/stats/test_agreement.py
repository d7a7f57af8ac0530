"""Each coefficient against an implementation that shares nothing with ours, on seeded tables with missing answers."""

from itertools import combinations

import krippendorff
import numpy as np
import pytest
from nltk.metrics import masi_distance
from nltk.metrics.agreement import AnnotationTask
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats import inter_rater

from evaluation.stats import agreement
from evaluation.stats.agreement import Figure, Ratings

SEEDS = pytest.mark.parametrize("seed", range(12))


def random_table(seed, labels=4):
    """Raters by items, with NaN where an answer is missing."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(2, 6), rng.integers(30, 60)
    truth = rng.choice(labels, shape[1], p=rng.dirichlet([3] * labels))
    table = np.where(rng.random(shape) < 0.6, truth, rng.integers(labels, size=shape))
    return np.where(rng.random(shape) < 0.2, np.nan, table)


def ratings(table, labels=4):
    table = np.array(table, dtype=float)
    given = ~np.isnan(table)
    return Ratings.of(np.nonzero(given)[1], table[given].astype(int), labels)


@SEEDS
@pytest.mark.parametrize(
    ("level", "ours"), [("nominal", agreement.nominal_alpha), ("ordinal", agreement.ordinal_alpha)]
)
def test_alpha_equals_the_krippendorff_package(seed, level, ours):
    table = random_table(seed)
    figure = ours(ratings(table, labels=6)).figure  # two labels that nobody used change nothing
    assert figure.value == pytest.approx(krippendorff.alpha(table, level_of_measurement=level))
    assert figure.n == ((~np.isnan(table)).sum(0) > 1).sum()


@SEEDS
def test_interval_alpha_equals_the_krippendorff_package_and_over_ranks_is_ordinal_alpha(seed):
    table, points = random_table(seed), np.array([-2, 0.5, 1, 7, 8, 100])
    given = ratings(table, labels=6)
    values = np.where(np.isnan(table), np.nan, points[np.nan_to_num(table).astype(int)])
    theirs = krippendorff.alpha(values, level_of_measurement="interval")
    assert agreement.interval_alpha(given, points).figure.value == pytest.approx(theirs)
    over_ranks = agreement.interval_alpha(given, agreement.middle_ranks(given))
    assert over_ranks.figure.value == pytest.approx(agreement.ordinal_alpha(given).figure.value)


@SEEDS
def test_masi_alpha_equals_nltk(seed):
    table, sets = random_table(seed, labels=15), np.arange(1, 16)[:, None] >> np.arange(4) & 1 > 0
    data = [
        (rater, item, frozenset(np.flatnonzero(sets[int(code)]).tolist()))
        for (rater, item), code in np.ndenumerate(table)
        if not np.isnan(code)
    ]
    expected = AnnotationTask(data, masi_distance).alpha()
    assert agreement.masi_alpha(ratings(table, 15), sets).figure.value == pytest.approx(expected)


@SEEDS
def test_fleiss_kappa_equals_statsmodels_on_the_complete_items(seed):
    table = random_table(seed)
    complete = table.T[~np.isnan(table).any(0)]
    figure = agreement.fleiss_kappa(ratings(table), len(table)).figure
    assert figure.value == pytest.approx(inter_rater.fleiss_kappa(inter_rater.aggregate_raters(complete)[0]))
    assert figure.n == len(complete)


@SEEDS
def test_cohen_kappa_equals_scikit_learn(seed):
    two = random_table(seed)[:2]
    one, other = two[:, ~np.isnan(two).any(0)].tolist()
    assert agreement.cohen_kappa(zip(one, other, strict=True)).value == pytest.approx(cohen_kappa_score(one, other))


@SEEDS
def test_ac1_and_raw_agreement_equal_their_formulas_written_as_loops(seed):
    table = random_table(seed)
    items = [answers for column in table.T if (answers := [int(each) for each in column if not np.isnan(each)])]
    raw = np.mean([np.mean([a == b for a, b in combinations(item, 2)]) for item in items if len(item) > 1])
    shares = [np.mean([item.count(label) / len(item) for item in items]) for label in range(5)]
    chance = sum(share * (1 - share) for share in shares) / 4
    assert agreement.gwet_ac1(ratings(table), 5).figure.value == pytest.approx((raw - chance) / (1 - chance))
    assert agreement.raw_agreement(ratings(table)).figure.value == pytest.approx(raw)


def test_skewed_labels_depress_alpha_but_not_ac1():
    skewed = ratings(np.array([(0, 0)] * 118 + [(0, 1)] * 5 + [(1, 0)] * 2).T, 2)
    assert agreement.nominal_alpha(skewed).figure.value < 0
    assert agreement.gwet_ac1(skewed, 2).figure.value == pytest.approx(0.9408, abs=1e-4)


@pytest.mark.parametrize(
    "coefficient",
    [
        agreement.nominal_alpha,
        agreement.ordinal_alpha,
        lambda given: agreement.interval_alpha(given, np.arange(4) / 10),
        lambda given: agreement.masi_alpha(given, np.eye(4, dtype=bool)),
        lambda given: agreement.fleiss_kappa(given, 2),
        lambda given: agreement.gwet_ac1(given, 4),
    ],
)
class TestUndefined:
    def test_raters_with_no_item_in_common_do_not_get_one(self, coefficient):
        assert coefficient(ratings([[0, 1, None, None], [None, None, 0, 1]])).figure == Figure(
            None, 0, None, "no shared items"
        )

    def test_one_label_from_everyone_does_not_give_zero(self, coefficient):
        assert coefficient(ratings([[2, 2, 2, 1], [2, 2, 2, None]])).figure == Figure(None, 3, 1.0, "no variation")

    def test_no_answers_at_all(self, coefficient):
        assert coefficient(ratings([[None], [None]])).figure == Figure(None, 0, None, "no shared items")

    def test_a_missing_answer_is_not_a_label(self, coefficient):
        assert coefficient(ratings([[0, 1, 0, None], [0, 1, None, None]])).figure == Figure(1.0, 2, 1.0)


def test_masi_gives_up_on_thousands_of_different_sets():
    size = agreement.MOST_SETS + 1
    sets = np.arange(1, size + 1)[:, None] >> np.arange(12) & 1 > 0
    figure = agreement.masi_alpha(ratings([range(size)] * 2, size), sets).figure
    assert (figure.value, figure.raw, figure.reason) == (None, 1.0, "over 2,000 different sets")
