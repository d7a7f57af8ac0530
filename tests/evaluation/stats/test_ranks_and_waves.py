"""Rankings with ties, and the comparisons of a study that has grown."""

import random
from datetime import UTC, datetime

import krippendorff
import numpy as np
import pytest
from msgspec.structs import replace
from scipy.stats import permutation_test, rankdata

from annotator.rubrics.rubric import Criterion
from benchmarks import waves
from evaluation.protocol.judges import JudgeRecord
from evaluation.protocol.waves import Wave
from evaluation.reports.files.prose import methods
from tests.report_factories import CORRECTNESS, cells, record_of, report_of, values

TIES = Criterion("best", "Preference", "ranking", ties=True)


def test_tied_ranks_match_scipy_and_their_agreement_matches_krippendorff():
    rng = random.Random(1)
    texts = ("a", "b+c", "d", "")  # two systems share a text, and the last is a control
    stored = np.array([[rankdata(rng.choices(range(3), k=4), "min") for _ in range(3)] for _ in range(20)])
    report = report_of(record_of(TIES, *({key: each[:, n].tolist() for n, key in enumerate(texts)} for each in stored)))
    of_systems = rankdata(stored[:, :, [0, 1, 1, 2]], axis=2)
    for system, expected in zip("abcd", of_systems.mean((0, 1)), strict=True):
        assert values(report, "mean-best", system)["Mean rank"] == pytest.approx(expected)
    wins = 50 + 50 * np.sign(stored[:, :, 2] - stored[:, :, 0]).mean()
    assert values(report, "wins-best", "a", "d")["Win rate"] == pytest.approx(wins)
    by_rater = rankdata(stored[:, :, :3], axis=2).transpose(1, 0, 2).reshape(3, -1)
    found = values(report, "agreement", "Preference")
    for column, level in (("Alpha", "nominal"), ("Ordinal alpha", "ordinal")):
        assert found[column] == pytest.approx(krippendorff.alpha(by_rater, level_of_measurement=level))


def test_ranks_beside_a_new_system_are_kept_apart_from_ranks_among_the_first():
    first = {"a": [3, 3], "b": [1, 2], "c": [2, 1]}
    record = record_of(TIES, first, first, *[{"a": [1, 1], "new": [2, 2]}] * 2)
    for number in (2, 3):
        record.scenarios[number] = replace(record.scenarios[number - 2], id=number, wave=1, repeats=number - 2)
    design = replace(record.study.design, waves=(Wave(datetime(2020, 1, 1, tzinfo=UTC), system="new", beside="a"),))
    report = report_of(replace(record, study=replace(record.study, design=design)))
    assert [values(report, "mean-best", name)["Mean rank"] for name in ("a", "b", "new")] == [3, 1.5, None]
    assert values(report, "wins-best", "a", "new")["Win rate"] == 100
    assert values(report, "differences-best", "a", "new")["Difference"] == -1
    assert values(report, "differences-best", "b", "new")["Difference"] is None
    assert values(report, "agreement", "Preference")["Raw agreement"] == pytest.approx(1 / 3)
    assert values(report, "agreement", "Preference, wave 1")["Raw agreement"] == 1


def test_drift_and_a_bridged_difference_match_scipy():
    record = waves.simulate(1, 0.1)
    ratings = np.array([[each["good"] for each in sheet.answers] for sheet in record.judgments])
    by_target = ratings.reshape(2, -1, waves.TARGETS, waves.RATERS, 2).mean((1, 3))
    (old, other), (again, new) = by_target.transpose(0, 2, 1)
    report = report_of(record)
    for found, expected in [
        (cells(report, "drift", "1", "old", "Good", "mean rating"), again - old),
        (cells(report, "differences-good", "old", "new"), again - new),
        (cells(report, "differences-good", "other", "new"), (other - old) - (new - again)),
    ]:
        test = permutation_test((expected,), np.mean, permutation_type="samples", n_resamples=20_000, random_state=1)
        assert found["Difference"].value == pytest.approx(expected.mean())
        assert found["Difference"].low < expected.mean() < found["Difference"].high
        assert found["p"].value == pytest.approx(test.pvalue, abs=0.03)
    assert values(report, "mean-good", "old")["Mean rating"] == pytest.approx(old.mean())


def test_a_harsher_wave_shows_as_drift_and_not_as_a_worse_system():
    rates = waves.rates(0.5, 120)
    assert rates["drift found"] == 1
    assert rates["false difference"] <= 0.11 < 0.8 < rates["false difference, uncorrected"]
    assert rates["coverage"] >= 0.89


def test_the_summary_does_not_put_an_added_system_first_for_its_lenient_wave():
    first = {"old": ["Full", "None", "None", "None"], "best": ["Full", "Full", "None", "None"]}
    lenient = {"old": ["Full"] * 4, "new": ["Full", "Full", "Full", "None"]}
    record = record_of(CORRECTNESS, first, first, lenient, lenient)
    for number in (2, 3):
        record.scenarios[number] = replace(record.scenarios[number - 2], id=number, wave=1, repeats=number - 2)
    wave = Wave(datetime(2020, 1, 1, tzinfo=UTC), system="new", beside="old")
    design = replace(record.study.design, waves=(wave,))
    summary = report_of(replace(record, study=replace(record.study, design=design))).summary
    assert list(summary.leading.in_order().items()) == [("best", 50), ("old", 25), ("new", 0)]
    assert summary.leading.systems["new"].note == "corrected for drift"


def test_a_grown_study_of_pairs_claims_nothing_of_the_added_system_that_holds_only_of_the_first():
    screens = [{"a": [1, 1], "b": [2, 2]}, {"b": [1, 1], "c": [2, 2]}, {"a": [2, 2], "c": [1, 1]}]
    record = record_of(TIES, *screens, {"a": [1, 2], "new": [2, 1]})
    record.scenarios[3] = replace(record.scenarios[0], id=3, wave=1, repeats=0)
    wave = Wave(datetime(2020, 1, 1, tzinfo=UTC), system="new", beside="a")
    study = replace(record.study, design=replace(record.study.design, waves=(wave,), shown=2))
    early = JudgeRecord("critic", "upload", {1: {"best": 1}, 2: {"best": 2}}, {}, {}, {})
    report = report_of(replace(record, study=study), judges=[early])
    assert "on Preference, before “new” was added, is high" in " ".join(report.summary.sentences)
    assert "showed 2 of the first 3 systems, dealt so" in methods(study, report)
    assert "The model judge “critic” has answered nothing of wave 1." in report.notes
