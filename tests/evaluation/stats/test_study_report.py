"""A report's figures, on records that are small enough to work out on paper."""

import pytest
from msgspec.structs import replace

from annotator.errors import UserError
from annotator.rubrics.rubric import Condition, full_rubric
from evaluation.stats.analysis import Analysis, Decided, Rule, check_analysis
from tests.report_factories import ACTS, CORRECTNESS, RANKING, SCALE, cells, record_of, report_of, values

F, P, N, NA = CORRECTNESS.labels
INSTRUCT, DESCRIBE, ANSWER, *_, OTHER = ACTS.labels
TABLE_3, TABLE_4 = "majority-acts", "majority-correctness"
SPLIT = record_of(CORRECTNESS, {"a": [F, F, P]}, {"a": [F, P, N]}, {"a": [N, N, N]}, {"a": [F, NA, None]})


def test_a_label_needs_more_than_half_of_the_items_answers():
    report = report_of(SPLIT)
    assert values(report, TABLE_4, "a") == {F: 25, P: 0, N: 25, NA: 0, "No majority": 50, "Items": 4, "Targets": 4}
    assert [note.split(":")[0] for note in report.notes] == [
        "Unfinished",
        "Intervals and tests rest on only 4 targets. With fewer than 20 they are unreliable.",
    ]


def test_each_dialogue_act_is_voted_on_its_own():
    record = record_of(
        ACTS,
        {"a": [[INSTRUCT, DESCRIBE], [INSTRUCT], [DESCRIBE]]},  # both win, though no two sets are the same
        {"a": [[INSTRUCT], [DESCRIBE], [OTHER]]},  # none wins
        {"a": [[INSTRUCT, ANSWER], [INSTRUCT], None]},  # one wins, and one is tied
        {"a": [[OTHER], [OTHER], [OTHER, ANSWER]]},
    )
    found = values(report_of(record), TABLE_3, "a")
    assert [found[label] for label in (INSTRUCT, DESCRIBE, ANSWER, OTHER, "No majority")] == [50, 25, 0, 25, 50]
    decisions = [Decided(2, "acts", [ANSWER]), Decided(3, "acts", [ANSWER, OTHER])]
    found = values(report_of(record, decisions=decisions), TABLE_3, "a")
    assert [found[label] for label in (INSTRUCT, ANSWER, OTHER, "No majority")] == [50, 50, 25, 0]


def test_a_decision_moves_only_an_item_with_no_majority_and_leaves_agreement_alone():
    report = report_of(SPLIT, decisions=[Decided(2, "correctness", [P]), Decided(1, "correctness", [N])])
    found = values(report, TABLE_4, "a")
    assert (found[F], found[P], found[N], found["No majority"]) == (25, 25, 25, 25)
    assert cells(report, "agreement", "Correctness") == cells(report_of(SPLIT), "agreement", "Correctness")
    assert "A reviewer decided 1 label that had no majority." in report.notes


def test_a_shared_text_counts_for_both_systems_and_once_in_agreement():
    report = report_of(record_of(CORRECTNESS, {"a+b": [F, F, F]}, {"a": [N, N, P], "b": [F, F, P]}))
    assert (values(report, TABLE_4, "a")[F], values(report, TABLE_4, "b")[F]) == (50, 100)
    assert values(report, "agreement", "Correctness")["Items"] == 3
    assert values(report, "agreement-by-system", "Correctness", "b")["Items"] == 2


def test_controls_and_skips_enter_no_statistic():
    plain = record_of(CORRECTNESS, {"a": [F, F, P]}, {"a": [N, P, None]})
    mixed = record_of(CORRECTNESS, {"a": [F, F, P], "": [N, F, N]}, {"a": [N, P, None], "": [N, N, None]})
    mixed.judgments.append(replace(mixed.judgments[-1], evaluator="E3", answers=[], skipped="no view", counted=False))
    report = report_of(mixed)
    assert report.tables == report_of(plain).tables
    assert (report.facts.controls, report.facts.skipped) == (2, 1)


def test_an_exclusion_is_stated_and_the_figures_are_given_both_ways():
    scenarios = {"a": [F, F, P, N]}, {"a": [N, N, N, F]}, {"a": [P, P, F, F]}
    report = report_of(record_of(CORRECTNESS, *scenarios, excluded=["E4"]))
    without = report_of(record_of(CORRECTNESS, *({"a": each["a"][:3]} for each in scenarios)))
    assert "Excluded: E4, with 3 judgments (too fast)." in report.notes
    assert report.tables == without.tables != report.with_excluded
    assert report.with_excluded == report_of(record_of(CORRECTNESS, *scenarios)).tables
    assert values(report.with_excluded, "agreement", "Correctness")["Fleiss' kappa"] is not None
    assert without.with_excluded == []


def test_ordinal_alpha_treats_not_applicable_as_missing_under_any_name():
    record = record_of(CORRECTNESS, {"a": [F, F, NA]}, {"a": [N, N, NA]}, {"a": [NA, NA, P]})
    for rules in ((), (Rule("correctness", NA, "Cannot tell"),)):
        found = cells(report_of(record, analysis=Analysis(rules)), "agreement", "Correctness")
        assert (found["Ordinal alpha"].value, found["Ordinal alpha"].n, found["Alpha"].n) == (1, 2, 3)
        assert found["Alpha"].value < 0.5


def test_a_fleiss_kappa_from_few_of_the_items_gets_a_note():
    unfinished = {"a": [F, F, None]}, {"a": [N, N, None]}, {"a": [P, P, None]}
    report = report_of(record_of(CORRECTNESS, {"a": [F, N, P]}, *unfinished))
    assert values(report, "agreement", "Correctness")["Fleiss' kappa"] == -0.5
    assert "the few items that have all their answers (1 of 4 for Correctness)" in report.notes[-1]


def test_a_difference_is_in_the_share_of_answers_over_scenarios_that_have_both_systems():
    record = record_of(
        CORRECTNESS, {"a": [F, F, P], "b": [F, N, N]}, {"a": [F, F, F], "b": [N, N, P]}, {"a": [N, N, N]}
    )
    found = values(report_of(record), "differences-correctness", "a", "b")
    expected = {"A": 250 / 3, "B": 50 / 3, "Difference": 200 / 3, "p": 0.5, "Holm's p": 0.5, "Scenarios": 2}
    assert found == pytest.approx(expected | {"Targets": 2})
    on_none = report_of(record, analysis=Analysis(outcomes={"correctness": N}))
    assert values(on_none, "differences-correctness", "a", "b")["Difference"] == pytest.approx(-200 / 3)


def test_holm_corrects_over_all_pairs_of_systems():
    report = report_of(record_of(CORRECTNESS, *[{"a": [F], "b": [N], "c": [N]}] * 6))
    found = values(report, "differences-correctness", "a", "b")
    assert (found["p"], found["Holm's p"]) == (2 / 64, 6 / 64)


def test_a_mean_rating_weighs_scenarios_equally_and_counts_zero_as_an_answer():
    report = report_of(record_of(SCALE, {"a": [3, 3, 0]}, {"a": [-1, None, None]}))
    assert values(report, "mean-natural", "a")["Mean rating"] == 0.5


def test_ranks_close_up_over_a_control_and_a_shared_text_is_half_a_win():
    record = record_of(
        RANKING,
        {"a": [2, 4], "b": [3, 1], "c": [4, 2], "": [1, 3]},
        {"a+b": [1, 1], "c": [2, 2]},
        {"a+b+c": [1, 1]},
    )
    report = report_of(record)
    assert values(report, "wins-best", "a", "b")["Win rate"] == 50
    assert values(report, "wins-best", "b", "c")["Win rate"] == pytest.approx(250 / 3)
    ranks = [values(report, "mean-best", system)["Mean rank"] for system in "abc"]
    assert ranks == pytest.approx([5.5 / 3, 5 / 3, 7.5 / 3])
    assert values(report, "agreement", "Preference")["Items"] == 5  # a lone text's rank is no judgment


def test_confusions_count_each_pair_of_answers_once():
    report = report_of(SPLIT)
    assert values(report, "confusion-correctness", F) == {F: 1, P: 3, N: 1, NA: 1}
    assert values(report, "confusion-correctness", N) == {F: 1, P: 1, N: 3, NA: 0}
    acts = report_of(record_of(ACTS, {"a": [[INSTRUCT, DESCRIBE], [INSTRUCT, ANSWER]]}))
    assert {k: v for k, v in values(acts, "confusion-acts", DESCRIBE).items() if v} == {ANSWER: 1}


def test_position_bias_is_found_when_the_first_place_always_wins():
    report = report_of(record_of(CORRECTNESS, *[{"a": [F], "b": [N]}, {"b": [F], "a": [N]}] * 4))
    found = values(report, "position-bias", "Correctness", "% Full")
    assert (found["Difference"], found["p"]) == (100, 2 / 256)
    assert values(report, "positions", "Correctness", "% Full") == {"Place 1": 100, "Place 2": 0, "Answers": 16}
    assert values(report, "differences-correctness", "a", "b")["Difference"] == 0


def test_results_are_broken_down_by_stage():
    record = record_of(CORRECTNESS, {"a": [F]}, {"a": [N]}, {"a": [F]})
    record.scenarios[2] = replace(record.scenarios[2], stage="late")
    found = [values(report_of(record), f"{TABLE_4}-by-stage", stage, "a")[F] for stage in ("early", "late")]
    assert found == [50, 100]


def test_merging_two_acts_happens_before_the_vote():
    record = record_of(ACTS, {"a": [[DESCRIBE], [ANSWER, DESCRIBE], [OTHER]]}, {"a": [[ANSWER], [DESCRIBE], [OTHER]]})
    report = report_of(record, analysis=Analysis((Rule("acts", ANSWER, "Inform"), Rule("acts", DESCRIBE, "Inform"))))
    found = values(report, TABLE_3, "a")
    assert (found["Inform"], ANSWER in found, DESCRIBE in found) == (100, False, False)
    assert "Recoded: Dialogue acts “Answer question” counts as “Inform”." in report.notes
    assert record.judgments[0].answers == [{"acts": [DESCRIBE]}]


def test_the_2019_recoding_of_what_cannot_be_executed():
    record, unclear = record_of(CORRECTNESS, {"a": [NA]}, {"a": [NA]}), "Unclear or impossible"
    record = replace(record, study=replace(record.study, design=replace(record.study.design, rubric=full_rubric())))
    record.judgments[0].answers[0]["executability"] = unclear
    rule = Rule("correctness", NA, N, Condition("executability", unclear))
    found = values(report_of(record, analysis=Analysis((rule,))), TABLE_4, "a")
    assert (found[N], found[NA]) == (50, 50)


@pytest.mark.parametrize(
    ("analysis", "cause"),
    [
        (Analysis((Rule("tone", F, P),)), "no criterion 'tone'"),
        (Analysis((Rule("correctness", F, P), Rule("correctness", F, N))), "no option “Full”"),
        (Analysis((Rule("correctness", F, F),)), "already counts as itself"),
        (Analysis((Rule("correctness", F, "partial"),)), "too like another"),
        (Analysis((Rule("correctness", F, "New", Condition("acts", OTHER)),)), "must become one of"),
        (Analysis((Rule("correctness", F, P, Condition("acts", "Sing")),)), "no option “Sing”"),
        (Analysis(tuple(Rule("correctness", label, F) for label in (P, N, NA))), "left with one option"),
        (Analysis((Rule("correctness", P, N),), {"correctness": P}), "compared on “Partial”"),
        (Analysis(outcomes={"tone": F}), "no choice criterion 'tone'"),
    ],
)
def test_an_impossible_analysis_is_refused_with_the_cause(analysis, cause):
    with pytest.raises(UserError, match=cause):
        check_analysis(analysis, full_rubric())
