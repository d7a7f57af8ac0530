"""The summary says what the tables hold, and no more."""

from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from benchmarks.simulation import simulated_record
from evaluation.protocol.waves import Wave
from evaluation.stats.analysis import Analysis
from tests.report_factories import ACTS, CORRECTNESS, RANKING, SCALE, cells, record_of, report_of, values

F, P, N, NA = CORRECTNESS.labels
HEADING = "Correctness (% Full)"


def said(record, **more):
    return " ".join(report_of(record, **more).summary.sentences)


def notes(report, heading):
    rows = report.summary.table.rows
    return [(*row.labels, cells([report.summary.table], "summary", *row.labels)[heading].note) for row in rows]


def test_systems_are_in_order_and_only_differences_that_survive_holm_are_marked():
    # Against b, a wins in 5 scenarios and never loses, which gives p = 2/32.
    scenarios = [{"c": [N] * 3, "b": [N] * 3, "a": [F] * 3}] * 5 + [{"c": [N] * 3, "b": [F] * 3, "a": [F] * 3}] * 15
    report = report_of(record_of(CORRECTNESS, *scenarios))
    assert values(report, "differences-correctness", "b", "a")["Holm's p"] == 2 / 32
    assert notes(report, HEADING) == [
        ("a", "a", "above c"),
        ("b", "b", "above c"),
        ("c", "c", ""),
        ("", "Agreement", "nominal alpha"),
    ]
    assert values([report.summary.table], "summary", "b", "b") == {HEADING: 75, "Scenarios": 20}
    assert report.summary.sentences == [
        "On Correctness (% Full), “a” had the highest figure, 100.0%.",
        "Of the 3 differences between systems, 2 hold at p < 0.05 after Holm's correction: "
        "“a” is above “c”, and cannot be told apart from “b”.",
        "Agreement between evaluators on Correctness is high (nominal alpha 1.000).",
    ]


def test_a_difference_that_holds_only_before_holms_correction_is_not_claimed():
    report = report_of(record_of(CORRECTNESS, *[{"a": [F, F, F], "b": [N, P, N], "c": [N, N, P]}] * 6))
    found = values(report, "differences-correctness", "a", "b")
    assert found["p"] < 0.05 < found["Holm's p"]
    text = " ".join(report.summary.sentences)
    assert "No difference between systems holds" in text
    assert "needs two systems to share 7 targets, and no two share more than 6 targets" in text  # 3 * 2/64 > .05
    assert "may be chance" not in text
    level = record_of(CORRECTNESS, *[{"a": [F], "b": [F], "c": [F]}] * 7)
    assert "does not show that they are equal. " in said(level)
    assert "only 6 targets" in text
    assert "is low (nominal alpha 0." in text
    assert "above" not in text


def test_the_lowest_mean_rank_comes_first():
    report = report_of(record_of(RANKING, *[{"worse": [2, 2, 2], "better": [1, 1, 1]}] * 8))
    assert notes(report, "Preference (mean rank)")[:2] == [("a", "better", "ahead of b"), ("b", "worse", "")]
    assert report.summary.sentences[0] == "On Preference (mean rank), “better” had the best figure, 1.00."


@pytest.mark.parametrize(
    ("record", "words"),
    [
        (record_of(CORRECTNESS, {"a": [F, None, None]}), "unfinished (0 of 1 scenario complete)"),
        (record_of(CORRECTNESS, {"a": [F]}), "Agreement between evaluators on Correctness is undefined"),
        (record_of(SCALE, {"a": [1, 1], "b": [1, 1], "c": [0, 0]}), "“a” and “b” shared the highest figure, 1.00."),
        (record_of(SCALE, {"a+b": [1, 2]}), "“a” and “b” each had 1.50."),
        (record_of(SCALE, {"a": [1]}, {"b": [2]}), "no difference was tested"),
        (replace(record_of(SCALE, {"a": [1]}), demo=True), "demo data, and not results"),
        (record_of(CORRECTNESS, *[{"a": [F, N], "b": [N, F]}] * 8, excluded=["E2"]), "if the excluded evaluators"),
    ],
)
def test_what_weakens_a_result_is_said(record, words):
    assert words in said(record)


@pytest.mark.parametrize("looked", [False, True])
def test_growing_after_a_look_is_said(looked):
    record = record_of(CORRECTNESS, {"a": [F, F, F]})
    design = replace(record.study.design, waves=(Wave(datetime(2024, 5, 6, tzinfo=UTC), scenarios=1, looked=looked),))
    report = report_of(replace(record, study=replace(record.study, design=design)))
    assert ("had been looked at" in report.summary.sentences[-1]) == looked
    assert any(note.startswith("Wave 1, on 2024-05-06, added 1 scenario") for note in report.notes)
    assert any("false differences" in note for note in report.notes) == looked


def test_a_criterion_with_no_order_is_left_out_until_its_outcome_is_chosen():
    record = simulated_record(1, scenarios=20)
    labels = [column.label for column in report_of(record).summary.table.columns]
    assert labels == [HEADING, "Scenarios"]
    report = report_of(record, analysis=Analysis(outcomes={"acts": "Other"}))
    figure = cells([report.summary.table], "summary", "", "Agreement")[f"{ACTS.label} (% Other)"]
    assert replace(figure, note="") == cells(report, "agreement", "Dialogue acts: Other")["Alpha"]


def test_equal_systems_are_seldom_called_different():
    skills = dict.fromkeys("abcd", 0.5)
    rubric = record_of(CORRECTNESS, {"a": [F]}).study.design.rubric
    texts = [said(simulated_record(seed, scenarios=12, rubric=rubric, skills=skills)) for seed in range(20)]
    assert sum("No difference between systems holds" in text for text in texts) >= 18


def pairs(*scenarios):
    record = record_of(replace(RANKING, ties=True), *scenarios)
    return replace(record, study=replace(record.study, evaluators=1, design=replace(record.study.design, shown=2)))


def test_pairs_are_in_order_of_strength_and_not_of_mean_rank():
    """Having met only the weakest, b has the best mean rank."""
    record = pairs(
        *[{"b": [1], "d": [2]}] * 4,
        {"b": [2], "d": [1]},
        *[{"c": [1], "d": [2]}] * 9,
        {"c": [2], "d": [1]},
        *[{"a": [1], "c": [2]}] * 3,
        *[{"a": [2], "c": [1]}] * 2,
    )
    report = report_of(record)
    assert min("abcd", key=lambda system: values(report, "mean-best", system)["Mean rank"]) == "b"
    assert [row.labels[1] for row in report.summary.table.rows[:4]] == ["a", "c", "b", "d"]
    assert report.summary.sentences[1].startswith("No difference")  # c over d has p = .021, which Holm triples


def test_a_system_that_wins_every_pair_comes_first_though_it_has_no_strength():
    record = pairs({"b": [1], "c": [2]}, {"b": [1], "c": [1]}, *[{"b": [2], "a": [1]}] * 8)
    report = report_of(record)
    assert [row.labels[1] for row in report.summary.table.rows[:3]] == ["a", "b", "c"]
    assert report.summary.sentences[0].startswith("On Preference, “a” won every comparison")
    assert report.summary.sentences[1].endswith("“a” is ahead of “b”, and was not tested against “c”.")
    apart = pairs({"a": [1], "b": [1]}, {"c": [1], "d": [1]})
    assert "cannot be put in order of Preference (Bradley–Terry strength): the pairs do not connect" in said(apart)


def test_the_summary_says_when_not_applicable_weighs_on_some_systems_more_than_on_others():
    scenarios = [{"a": [F, F], "b": [NA, NA], "c": [N, NA]}, {"a": [F, NA], "b": [NA, NA], "c": [N, NA]}]
    words = "“N/A” counts against a system, and is 100% of the answers on “b” but 25% of those on “a”"
    assert words in said(record_of(CORRECTNESS, *scenarios))
    assert "counts against" not in said(record_of(CORRECTNESS, {"a": [F, NA], "b": [N, NA]}))
