import numpy as np
import pytest
from msgspec.structs import replace
from pandas import DataFrame
from statsmodels.regression.mixed_linear_model import MixedLM
from statsmodels.stats.power import TTestPower

from annotator.errors import UserError
from annotator.rubrics.rubric import default_rubric
from benchmarks.power import Case, check
from benchmarks.simulation import simulated_record
from evaluation.stats.analysis import Inputs
from evaluation.stats.coded import Coded
from evaluation.stats.planning import pilot_variation
from evaluation.stats.power import Trial, Variation, fewest_scenarios, pooled, power, smallest_difference, variation_in

PLAIN = Variation(0.0, 1.0, 0.0)
CORRECTNESS = default_rubric().criteria[1]


@pytest.mark.parametrize("size", [12, 14, 40, 1000])
@pytest.mark.parametrize("level", [0.05, 0.05 / 3])
def test_with_one_scenario_a_target_it_is_the_power_of_a_t_test(size, level):
    effect = TTestPower().solve_power(nobs=size, alpha=level, power=0.8)
    trial = Trial(PLAIN, 1, level)
    assert power(effect, np.arange(size), trial) == pytest.approx(0.8, abs=0.03)
    assert smallest_difference(np.arange(size), trial, 10) == pytest.approx(effect, rel=0.04)
    assert fewest_scenarios(effect, np.arange(5000), trial) == pytest.approx(size, rel=0.08, abs=1)


def test_five_targets_can_find_nothing_however_many_scenarios_they_have():
    trial = Trial(PLAIN, 3, 0.05)  # the least p of five flips is 1 in 16
    assert smallest_difference(np.arange(5000) % 5, trial, 10) is None
    assert fewest_scenarios(10, np.arange(5000) % 5, trial) is None
    assert smallest_difference(np.arange(5000) % 6, trial, 10) < 0.1


def test_the_parts_of_the_variance_are_those_of_a_mixed_model():
    rng = np.random.default_rng(0)
    scenarios = np.repeat(np.arange(160), 3)
    clusters = scenarios // 4
    values = 5 + rng.normal(0, 1, 40)[clusters] + rng.normal(0, 2, 160)[scenarios] + rng.normal(0, 1.5, 480)
    data = DataFrame({"value": values, "target": clusters, "scenario": scenarios % 4})
    model = MixedLM.from_formula("value ~ 1", data, "1", {"scenario": "0 + C(scenario)"}, groups="target").fit()
    found = pooled([variation_in(values, scenarios, clusters)])
    expected = (np.asarray(model.cov_re)[0, 0], model.vcomp[0], model.scale)
    assert (found.targets, found.scenarios, found.evaluators) == pytest.approx(expected, rel=0.02)


def test_one_evaluator_a_scenario_promises_no_gain_from_more():
    values = np.random.default_rng(0).normal(size=60)
    assert pooled([variation_in(values, np.arange(60), np.arange(60) // 3)]).evaluators == 0


@pytest.mark.parametrize("case", [Case("choice", 3, 100, 11, 3), Case("pairs", 2, 60, 12, 3)], ids=lambda c: c.kind)
def test_simulated_studies_find_the_planned_difference_four_times_in_five(case):
    _, found, _, at_size = check(case, studies=600)
    assert (found, at_size) == pytest.approx((80, 80), abs=5 + 1.6)  # with the standard error of 600 studies


def test_a_pilot_gives_the_variance_of_its_sheets_differences():
    pilot = Coded(Inputs(simulated_record(0, scenarios=200, skills={"human": 0.7, "planner": 0.4})))
    one, other = (pilot.sheet_scores(pilot.questions[1], name) for name in pilot.systems)
    assert pilot_variation(pilot, CORRECTNESS, 2).total == pytest.approx(np.mean((one - other) ** 2), rel=0.02)
    with pytest.raises(UserError, match="did not ask “Correctness” with the same options"):
        pilot_variation(pilot, replace(CORRECTNESS, options=CORRECTNESS.options[:3]), 2)
