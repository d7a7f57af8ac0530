import krippendorff
import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from benchmarks.intervals import outcomes
from benchmarks.rates import rates
from evaluation.stats import agreement
from evaluation.stats.resampling import RESAMPLES, Interval, bootstrap, flip_test, holm, mean, tail


def clustered(seed, clusters=30, size=150):
    rng = np.random.default_rng(seed)
    cluster_of = np.concatenate([np.arange(clusters), rng.integers(clusters, size=size - clusters)])
    return rng.normal(0.3, 1, clusters)[cluster_of] + rng.normal(size=size), cluster_of


def mean_of(values):
    return mean(np.arange(len(values)), np.array(values, dtype=float))


@pytest.mark.parametrize("clusters", [6, 11, 20, 35, 157])
def test_the_tail_follows_students_t(clusters):
    widened = np.sqrt(clusters / (clusters - 1)) * stats.t.ppf(0.975, clusters - 1)
    assert tail(clusters) == pytest.approx(stats.norm.cdf(-widened), rel=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_an_interval_is_close_to_scipys_over_the_same_clusters(seed):
    values, cluster_of = clustered(seed)
    theirs = stats.bootstrap(
        (np.bincount(cluster_of, values), np.bincount(cluster_of)),
        lambda sums, sizes, axis: sums.sum(axis) / sizes.sum(axis),
        paired=True,
        method="percentile",
        confidence_level=1 - 2 * tail(30),
        rng=seed,
    ).confidence_interval
    ours = bootstrap(mean_of(values), cluster_of, seed)
    assert (ours.low, ours.high) == pytest.approx(theirs, abs=0.05 * (theirs.high - theirs.low))
    assert ours.clusters == 30
    by_item = bootstrap(mean_of(values), np.arange(len(values)), seed)
    assert ours.high - ours.low > 1.3 * (by_item.high - by_item.low)


def test_resampling_sums_equals_computing_alpha_on_each_resampled_table():
    rng = np.random.default_rng(1)
    table = np.where(rng.random((3, 36)) < 0.6, rng.integers(3, size=36), rng.integers(3, size=(3, 36)))
    cluster_of = np.arange(36) // 3
    draws = np.random.RandomState(7).randint(12, size=(RESAMPLES, 12), dtype=np.int32)
    alphas = [
        krippendorff.alpha(table.reshape(3, 12, 3)[:, drawn].reshape(3, -1), level_of_measurement="ordinal")
        for drawn in draws
    ]
    found = agreement.ordinal_alpha(agreement.Ratings.of(np.tile(np.arange(36), 3), table.ravel(), 3))
    ours = bootstrap(found.statistic, cluster_of, 7)
    assert (ours.low, ours.high) == pytest.approx(np.quantile(alphas, [tail(12), 1 - tail(12)], method="inverted_cdf"))


def test_the_seed_fixes_the_interval():
    values, cluster_of = clustered(0)
    one, again, other = (bootstrap(mean_of(values), cluster_of, seed) for seed in (1, 1, 2))
    assert one == again != other


def test_an_interval_that_would_mislead_is_withheld_with_the_reason():
    assert bootstrap(mean_of([0, 1]), np.array([4, 4]), 1) == Interval(1, reason="fewer than two targets")
    assert bootstrap(mean_of([0, 0, 0]), np.arange(3), 1) == Interval(3, reason="no variation between targets")
    rare = agreement.nominal_alpha(agreement.Ratings.of(np.arange(20) // 2, np.array([1] + [0] * 19), 2))
    assert bootstrap(rare.statistic, np.arange(10), 1) == Interval(10, reason="undefined in too many resamples")


@pytest.mark.parametrize(("clusters", "tolerance"), [(2, 1e-12), (7, 1e-12), (13, 1e-12), (14, 0.015), (40, 0.015)])
def test_the_permutation_test_equals_scipys(clusters, tolerance):
    values, cluster_of = clustered(clusters, clusters)
    values = values.round() / 3  # ties, which rounding errors could break
    sums = np.bincount(cluster_of, values * 3).round()
    theirs = stats.permutation_test((sums,), np.sum, permutation_type="samples", n_resamples=50_000, rng=1)
    assert flip_test(values, cluster_of, 1) == pytest.approx(theirs.pvalue, abs=tolerance)


def test_p_is_never_zero_and_is_one_without_a_difference():
    assert flip_test(np.ones(60), np.arange(60), 1) == 0.0001
    assert flip_test(np.ones(60), np.arange(60) // 20, 1) == 0.25
    assert flip_test(np.zeros(60), np.arange(60), 1) == 1


@pytest.mark.parametrize("seed", range(5))
def test_holm_equals_statsmodels(seed):
    ps = (np.random.default_rng(seed).random(6) ** 3).tolist()
    assert holm([None, *ps]) == pytest.approx([None, *multipletests(ps, method="holm")[1]])


def test_in_simulated_studies_intervals_cover_and_tests_keep_their_error_rate():
    """The bounds allow for 120 studies' sampling error. benchmarks/intervals.py runs 1,000."""
    found = rates(outcomes, studies=120, targets=35)
    assert found.pop("finds a true difference") > 0.4
    covered = {name: rate for name, rate in found.items() if name.startswith("covers")}
    assert len(covered) == 6
    assert min(covered.values()) >= 0.88, covered
    assert 0.92 <= np.mean(list(covered.values())) <= 0.98, covered
    assert max(rate for name, rate in found.items() if name.startswith("false")) <= 0.1, found
