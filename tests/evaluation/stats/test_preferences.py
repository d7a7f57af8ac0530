"""Wins and Bradley-Terry strengths, against choix and on records that can be worked out on paper."""

from datetime import UTC, datetime

import choix
import numpy as np
import pytest
from msgspec.structs import replace

from annotator.rubrics.rubric import Rubric
from benchmarks.preferences import SKILLS, outcomes, paired_record
from benchmarks.rates import rates
from benchmarks.simulation import simulated_record
from evaluation.protocol.waves import Wave
from evaluation.stats.analysis import Inputs
from evaluation.stats.bradley_terry import strengths
from evaluation.stats.coded import Coded
from evaluation.stats.preferences import AWAITED, UNCONNECTED, preference_tables
from evaluation.stats.study_results import result_tables
from tests.report_factories import RANKING, cells, record_of, report_of, values

PAIRS = replace(RANKING, ties=True)


def tables_of(record):
    return list(preference_tables(Coded(Inputs(record))))


def strength(tables, system):
    return cells(tables, "strengths-best", system)["Strength"]


@pytest.mark.parametrize("size", [2, 5, 12])
def test_strengths_equal_choixs_also_where_they_are_far_apart(size):
    rng = np.random.RandomState(size)
    wins = rng.randint(1, 9, (20, size, size)) / 2 * 30.0 ** np.triu(rng.randint(2, size=(20, size, size)))
    wins *= 1 - np.eye(size)
    for table, found in zip(wins, strengths(wins), strict=True):
        assert found == pytest.approx(choix.ilsr_pairwise_dense(table, max_iter=5000, tol=1e-11), abs=1e-6)


@pytest.mark.parametrize(
    "record", [paired_record(1, SKILLS, 11), simulated_record(2, rubric=Rubric((RANKING,)), missing=0.2)]
)
def test_a_studys_strengths_equal_choixs_with_a_tie_as_half_a_win(record):
    systems = [system.name for system in record.study.design.systems]
    owner = {item.id: systems.index(*item.originals) for item in record.items}
    games = []  # twice over, since choix has no half wins
    for sheet in record.judgments:
        ranks = [(owner[item], answers["best"]) for item, answers in zip(sheet.order, sheet.answers, strict=True)]
        games += [(a, b) for a, x in ranks for b, y in ranks if a != b for _ in range((x < y) + (x <= y))]
    tables = tables_of(record)
    found = [strength(tables, system).value for system in systems]
    assert found == pytest.approx(choix.ilsr_pairwise(len(systems), games, tol=1e-11), abs=1e-8)
    rate = cells(result_tables(Coded(Inputs(record))), "wins-best", *systems[:2])["Win rate"]
    assert cells(tables, "preferences-best", *systems[:2])["Win rate"] == rate


def test_equal_ranks_and_equal_texts_are_ties_and_a_control_is_no_rival():
    record = record_of(PAIRS, {"a": [1, 1, 3], "b": [2, 1, 2], "": [3, 3, 1]}, {"a+b": [1, 2, None], "c": [2, 1, None]})
    found = values(tables_of(record), "preferences-best", "a", "b")
    assert [found[each] for each in ("Wins", "Ties", "Losses", "Win rate", "Scenarios")] == [1, 3, 1, 50, 2]
    assert values(tables_of(record), "strengths-best", "c") == {"Strength": 0, "Comparisons": 4, "Targets": 1}


def test_the_test_flips_whole_targets_and_is_corrected_over_the_pairs_that_met():
    record = record_of(PAIRS, *[{"a": [1, 1, 1], "b": [2, 2, 2]}] * 8, {"b": [1, 1, 1], "c": [1, 1, 1]})
    record.scenarios[:8] = [replace(each, target=f"T{each.id // 2}") for each in record.scenarios[:8]]
    tables = tables_of(record)
    found = values(tables, "preferences-best", "a", "b")
    assert (found["Wins"], found["p"], found["Holm's p"], found["Targets"]) == (24, 2 / 16, 4 / 16, 4)
    assert cells(tables, "preferences-best", "a", "c")["p"].reason == "never compared"


def test_strengths_are_undefined_if_the_pairs_do_not_connect_the_systems():
    tables = tables_of(record_of(PAIRS, {"a": [1, 2], "b": [2, 1]}, {"c": [1, 2], "d": [2, 1]}))
    assert {(strength(tables, x).value, strength(tables, x).reason) for x in "abcd"} == {(None, UNCONNECTED)}


def test_the_first_systems_keep_their_strengths_while_an_added_one_awaits_its_judgments():
    record = record_of(PAIRS, {"a": [1, 1, 2], "b": [2, 2, 1]}, {"b": [None] * 3, "late": [None] * 3})
    record.scenarios[1] = replace(record.scenarios[1], wave=1, repeats=0)
    wave = Wave(time=datetime(2020, 1, 1, tzinfo=UTC), looked=False, system="late", beside="b")
    design = replace(record.study.design, waves=(wave,), shown=2)
    report = report_of(replace(record, study=replace(record.study, design=design)))
    assert strength(report, "a").value == pytest.approx(np.log(2) / 2)
    assert (strength(report, "late").value, strength(report, "late").reason) == (None, AWAITED)
    assert report.summary.sentences[0].endswith("“a” had the highest figure, 0.35. There is no figure for “late”.")


def test_a_system_that_never_loses_has_no_strength_and_the_others_keep_theirs():
    tables = tables_of(record_of(PAIRS, {"a": [1, 1, 1], "b": [2, 2, 3], "c": [3, 3, 2], "d": [4, 4, 4]}))
    assert [strength(tables, x).reason for x in "ad"] == ["it won every comparison", "it lost every comparison"]
    assert [strength(tables, x).value for x in "abcd"] == [None, *(pytest.approx(np.log(2) / x) for x in (2, -2)), None]
    two = tables_of(record_of(PAIRS, {"a": [1], "b": [2]}))
    assert [strength(two, x).value for x in "ab"] == [None, None]


def test_the_intervals_cover_and_the_tests_hold_their_level():
    found = rates(outcomes, 40, 11)
    assert 0.88 <= found["covers a strength"] < 1
    assert found["a strength has an interval"] == 1
    assert found["false preference, any pair after Holm"] <= 0.1
