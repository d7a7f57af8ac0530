"""Model judges in a study's report, and the combined estimate against ppi_py."""

import csv
import random
import warnings
from collections import defaultdict

import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.metrics import confusion_matrix

from annotator.rubrics.rubric import Criterion, Option, Rubric
from benchmarks.judges import coverage, judged_study, narrowing, read_summeval
from benchmarks.simulation import simulated_record
from evaluation.protocol.judges import JudgeRecord
from evaluation.protocol.parts import people_part
from evaluation.protocol.waves import Wave
from evaluation.stats.analysis import Analysis, Inputs, Rule
from evaluation.stats.coded import Coded
from evaluation.stats.judges.prediction import Parts, combined_estimate
from evaluation.stats.judges.tables import judge_tables
from evaluation.stats.study_report import build_report
from tests.corpora import corpus_path
from tests.report_factories import ACTS, CORRECTNESS, EVERY_KIND, RANKING, cells, record_of, values

F, P, N, _ = CORRECTNESS.labels
SIDES = ("Model with people", "People with each other", "Items")


def tables_of(inputs):
    return list(judge_tables(Coded(inputs)))


def judged(record, *answers, analysis=None, **more):
    """The model's answer to each item in turn."""
    name = record.study.design.rubric.criteria[0].name
    given = {item.id: {name: x} for item, x in zip(record.items, answers, strict=True) if x is not None}
    return tables_of(Inputs(record, analysis or Analysis(), judges=[JudgeRecord("m", "chat", given, **more)]))


def sides(tables, key, *labels):
    return tuple(values(tables, key, *labels)[side] for side in SIDES)


def redesigned(record, **changes):
    return replace(record, study=replace(record.study, design=replace(record.study.design, **changes)))


def test_agreement_is_on_the_same_items_and_by_system():
    record = record_of(
        CORRECTNESS,
        {"a": [F, F, P], "b": [N, N, N]},
        {"a": [F, None, None], "b": [P, None, None]},  # one person is too few to compare with
        {"a": [P, N, F], "b": [P, N, None]},
    )
    record.judgments.append(replace(record.judgments[-1], evaluator="E3", counted=False))
    tables = judged(record, F, F, F, F, None, P, unfit={"correctness": 1})
    assert sides(tables, "judge-agreement", "Correctness", "m") == pytest.approx((7 / 18, 4 / 9, 3))
    assert sides(tables, "judge-agreement-by-system", "Correctness", "m", "b") == (0.25, 0.5, 2)
    assert values(tables, "judge-leniency-correctness", "m", "b")["Difference"] == pytest.approx(200 / 3)
    people, model = [F, F, P, N, N, N, F, P, P, N], [F] * 8 + [P, P]
    for label, row in zip(CORRECTNESS.labels, confusion_matrix(people, model, labels=CORRECTNESS.labels), strict=True):
        assert list(values(tables, "judge-confusion-correctness", "m", label).values()) == list(row)
    assert values(tables, "judge-confusion-by-system-correctness", "m", "b", N)[F] == 3
    found = values(tables, "judge-answers", "m", "Correctness")
    assert (found["Fit"], found["Did not fit"], found["Items in the study"]) == (5, 1, 6)
    assert (
        "nobody shares 30 items" in cells(tables, "judge-test", "Correctness", "m", "not tested")["Winning rate"].reason
    )


def test_with_one_person_an_item_only_peoples_side_is_undefined():
    found = cells(judged(record_of(CORRECTNESS, {"a": [F], "b": [N]}), F, P), "judge-agreement", "Correctness", "m")
    assert (found[SIDES[0]].value, found[SIDES[1]].reason) == (0.5, "no shared items")


def test_a_model_is_recoded_as_people_are():
    record = record_of(CORRECTNESS, {"a": [F, F]})
    merged = Analysis((Rule("correctness", P, F),))
    assert sides(judged(record, P), "judge-agreement", "Correctness", "m")[0] == 0
    assert sides(judged(record, P, analysis=merged), "judge-agreement", "Correctness", "m")[0] == 1


def test_sets_rankings_and_spans_are_compared_in_their_own_terms():
    one, two = ACTS.labels[:2]
    tables = judged(record_of(ACTS, {"a": [[one, two], [one]]}), [one])
    assert sides(tables, "judge-agreement", ACTS.label, "m") == (0.5, 0, 1)
    assert sides(tables, "judge-agreement-by-option", ACTS.label, "m", one) == (1, 1, 1)

    record = record_of(replace(RANKING, ties=True), {"a": [2, 1], "": [1, 4], "b": [3, 1], "c": [4, 3]})
    tables = judged(record, 1, None, 3, 2)
    assert sides(tables, "judge-agreement", "Preference", "m") == pytest.approx((0.5, 2 / 3, 3))
    assert values(tables, "judge-confusion-by-system-best", "m", "c", "Worse") == {"Better": 2, "Equal": 0, "Worse": 2}
    assert values(tables, "judge-leniency-best", "m", "c")["Difference"] == 50

    spans = Criterion("errors", "Errors", "spans", options=(Option("X"),))
    record = record_of(spans, {"a": [["0-4 X"], ["0-2 X"]]}, {"a": [["0-1 X"], []]}, {"a": [["0-6 X"], ["0-6 X"]]})
    tables = judged(record, ["2-4 X"], [], None)
    assert sides(tables, "judge-spans", "Errors", "m", "All systems") == pytest.approx((4 / 11, 4 / 7, 2))


def test_a_judge_changes_no_figure_of_the_people():
    record = simulated_record(4, scenarios=12, targets=6, rubric=EVERY_KIND)
    answers = {pk: x for sheet in record.judgments[::3] for pk, x in zip(sheet.order, sheet.answers, strict=True)}
    judges = [JudgeRecord("m", "chat", answers), JudgeRecord("idle", "chat"), JudgeRecord("s", "metric", scores={1: 2})]
    alone, report = build_report(Inputs(record)), build_report(Inputs(record, judges=judges))
    assert [table for table in report.tables if table.section != "judges"] == alone.tables
    assert "judge-agreement" in {table.key for table in report.tables}


@pytest.mark.parametrize(
    ("table", "kind", "epsilon", "result", "published"),
    [
        ("wax.csv", "single", 0.1, "passes", (0.5, 0.730)),
        ("cebab_stars.csv", "scale", 0.1, "passes", (0.9, 0.899)),
        ("summeval.csv", "scale", 0.2, "does not pass", (0, 0.476)),
    ],
)
def test_the_report_gives_the_published_values(table, kind, epsilon, result, published):
    given = defaultdict(dict)
    with corpus_path(f"judges/{table}").open() as file:
        for row in csv.DictReader(file):
            given[row["item"]][row["rater"]] = row["value"]
    labels = sorted({value for each in given.values() for value in each.values()})
    criterion = Criterion("q", "Q", kind, options=tuple(map(Option, labels)))
    record = record_of(criterion, *({"a": [each.get(f"person{n + 1}") for n in range(10)]} for each in given.values()))
    record.scenarios[:] = [replace(each, target=f"T{each.id % 20}") for each in record.scenarios]  # which is quicker
    tables = judged(record, *(each["gpt-4o"] for each in given.values()), analysis=Analysis(epsilon=epsilon))
    found = values(tables, "judge-test", "Q", "m", result)
    assert (found["Winning rate"], found["Advantage"]) == pytest.approx(published, abs=5e-4)


@pytest.mark.parametrize("seed", [0, 1, 5, 7, 8, 11])
def test_a_thin_study_has_reasons_and_never_a_nan(seed):
    rng = random.Random(seed)
    spans = Criterion("errors", "Errors", "spans", options=(Option("X"), Option("Y")))
    rubric = Rubric((spans,) if seed == 7 else (*EVERY_KIND.criteria, spans))
    skills = dict.fromkeys("abc"[: 1 + seed % 3], 0.5)
    shape = {"scenarios": (1, 2, 6)[seed // 4], "targets": 3, "evaluators": 1 + seed % 2, "skills": skills}
    record = simulated_record(seed, rubric=rubric, **shape)
    for answers in (answers for sheet in record.judgments for answers in sheet.answers):
        answers["errors"] = rng.choice(([], ["0-2 X"]))
    given = {pk: x for sheet in record.judgments for pk, x in zip(sheet.order, sheet.answers, strict=True)}
    judges = [
        JudgeRecord("m", "chat", {pk: x for pk, x in given.items() if rng.random() < 0.8}),
        JudgeRecord("s", "metric", scores={pk: rng.random() for pk in given if rng.random() < 0.8}),
    ]
    drawn = people_part(len(record.scenarios), max(len(record.scenarios) // 2, 1), seed)
    record.scenarios[:] = [replace(each, for_people=each.id in drawn) for each in record.scenarios]
    record.judgments[:] = [each for each in record.judgments if each.scenario in drawn and seed % 5]
    with warnings.catch_warnings(action="error"):
        report = build_report(Inputs(record, judges=judges))
    for cell in (cell for table in report.tables for row in table.rows for cell in row.cells if cell):
        assert cell.reason if cell.value is None else np.isfinite([cell.value, cell.low or 0, cell.high or 0]).all()


def by_scenario(inputs, system):
    """People's percentage, or NaN, and the judge's."""
    items = [item.id for item in inputs.record.items if system in item.originals]
    said = defaultdict(list)
    for sheet in inputs.record.judgments:
        for pk, answers in zip(sheet.order, sheet.answers, strict=True):
            said[pk].append(100 * (answers["right"] == "Yes"))
    people = np.array([np.mean(said[pk]) if pk in said else np.nan for pk in items])
    return people, np.array([100.0 * (inputs.judges[0].answers[pk]["right"] == "Yes") for pk in items])


def test_the_combined_estimate_equals_ppi_pys():
    from ppi_py import ppi_mean_ci, ppi_mean_pointestimate  # which takes seconds to import

    inputs = judged_study(1, 35, 200, 50)
    tables = tables_of(inputs)
    better, favoured = (np.array(by_scenario(inputs, system)) for system in ("better", "favoured"))
    for key, labels, (people, model) in (
        ("combined-right", ["favoured"], favoured),
        ("combined-differences-right", ["better", "favoured"], better - favoured),
    ):
        part = ~np.isnan(people)
        found = values(tables, key, "judge", *labels)
        assert found["Combined"] == pytest.approx(ppi_mean_pointestimate(people[part], model[part], model[~part])[0])
        assert (found["People alone"], found["Model alone"]) == pytest.approx((people[part].mean(), model.mean()))
        assert (found["People's scenarios"], found["Rest"]) == (50, 150)

    # Where each scenario is its own target, the two intervals are of the same thing.
    rng = np.random.RandomState(0)
    people = rng.normal(size=900)
    model, part = people + rng.normal(1, 0.6, 900), np.arange(900) < 200
    interval = combined_estimate(people, model, Parts(part, ~part, np.zeros(900, int), np.arange(900)), 0).interval
    expected = np.ravel(ppi_mean_ci(people[part], model[part], model[~part], alpha=0.05))
    assert (interval.low, interval.high) == pytest.approx(expected, abs=0.01)


def test_a_metric_helps_whatever_its_scale_and_sign():
    inputs = judged_study(1, 35, 200, 50)
    says_yes = {pk: each["right"] == "Yes" for pk, each in inputs.judges[0].answers.items()}
    metric = JudgeRecord("loss", "metric", scores={pk: 1000 - 1e-4 * yes for pk, yes in says_yes.items()})
    flat = JudgeRecord("flat", "metric", scores=dict.fromkeys(says_yes, 0.1))
    tiny = JudgeRecord("tiny", "metric", scores={pk: -1e-200 * yes for pk, yes in says_yes.items()})
    tables = tables_of(replace(inputs, judges=[*inputs.judges, metric, flat, tiny]))
    by_model, by_metric, by_flat = (values(tables, "combined-right", x, "better") for x in ("judge", "loss", "flat"))
    assert by_metric["Combined"] == pytest.approx(by_model["Combined"])
    assert by_metric["% narrower"] > 0
    assert by_metric["Model alone"] is None
    assert (by_flat["Combined"], by_flat["λ"]) == (pytest.approx(by_flat["People alone"]), 0)
    people, model = np.hstack([by_scenario(inputs, system) for system in ("better", "favoured")])
    expected = -np.corrcoef(people[~np.isnan(people)], model[~np.isnan(people)])[0, 1]
    for name in ("loss", "tiny"):
        assert values(tables, "metric-correlation", "Right", "% Yes", name)["Correlation"] == pytest.approx(expected)


def test_the_estimate_is_refused_unless_peoples_part_is_a_random_draw():
    inputs = judged_study(1, 35, 100, 40)
    record = inputs.record

    def changed(**changes):
        return tables_of(replace(inputs, record=replace(record, **changes)))

    def reason(**changes):
        return cells(changed(**changes), "combined", "judge")["Combined"].reason

    def marked(test):
        return [replace(each, for_people=test(each.id)) for each in record.scenarios]

    assert "not drawn at random: it is the scenarios that they have judged" in reason(scenarios=marked(lambda _: True))
    assert "not drawn at random: it is not what the study's seed" in reason(scenarios=marked(lambda pk: pk < 40))
    assert "have not judged 3 of the 40 scenarios" in reason(judgments=record.judgments[9:])
    assert (
        values(changed(judgments=record.judgments[6:]), "combined-right", "judge", "better")["People's scenarios"] == 38
    )
    everything = tables_of(judged_study(1, 5, 10, 10))
    assert "people judged every scenario" in cells(everything, "combined", "judge")["Combined"].reason
    drawn = {item.id for item in record.items if record.scenarios[item.scenario].for_people}
    partial = JudgeRecord("judge", "upload", {pk: inputs.judges[0].answers[pk] for pk in drawn})
    found = cells(tables_of(replace(inputs, judges=[partial])), "combined-right", "judge", "better")
    assert found["Combined"].reason == "the judge has a value for fewer than half of the rest"


def test_a_wave_with_its_own_rate_and_level_adds_no_bias():
    wave = np.arange(400) // 200
    part = np.arange(400) % np.where(wave, 2, 10) == 0
    scores = 10.0 * wave
    found = combined_estimate(scores, scores, Parts(part, ~part, wave, np.arange(400)), 0)
    assert found.value == pytest.approx(scores[part].mean())


def test_an_added_system_is_combined_once_people_have_judged_their_part_of_its_wave():
    inputs = judged_study(1, 35, 100, 40)
    old = inputs.record
    names = {"better": "better", "favoured": "new"}
    systems = (*old.study.design.systems, replace(old.study.design.systems[0], name="new"))
    record = replace(
        redesigned(old, systems=systems, waves=(Wave(old.judgments[0].time, system="new", beside="better"),)),
        scenarios=old.scenarios + [replace(x, id=x.id + 500, wave=1, repeats=x.id) for x in old.scenarios],
        items=old.items
        + [
            replace(x, id=x.id + 500, scenario=x.scenario + 500, originals={names[name]: "" for name in x.originals})
            for x in old.items
        ],
    )
    inputs.judges[0].answers.update({pk + 500: each for pk, each in inputs.judges[0].answers.items()})
    before, waiting = tables_of(inputs), tables_of(replace(inputs, record=record))
    assert "have not judged 40 of the 40" in cells(waiting, "combined-right", "judge", "new")["Combined"].reason
    again = [replace(x, scenario=x.scenario + 500, order=[pk + 500 for pk in x.order]) for x in old.judgments]
    after = tables_of(replace(inputs, record=replace(record, judgments=old.judgments + again)))
    for tables in (waiting, after):
        assert cells(tables, "combined-right", "judge", "better") == cells(before, "combined-right", "judge", "better")
    assert cells(after, "combined-right", "judge", "new") == cells(before, "combined-right", "judge", "favoured")
    assert values(after, "combined-differences-right", "judge", "favoured", "new")["Combined"] == 0


def test_pairs_are_combined_as_win_rates():
    drawn = people_part(40, 10, 2019)
    ranks = [(1, 2) if number % 4 else (2, 1) for number in range(40)]
    scenarios = ({"a": [a if n in drawn else None], "b": [b]} for n, (a, b) in enumerate(ranks))
    record = redesigned(record_of(RANKING, *scenarios), for_people=10)
    record.scenarios[:] = [replace(each, for_people=each.id in drawn) for each in record.scenarios]
    found = values(judged(record, *np.ravel(ranks).tolist()), "combined-differences-best", "m", "a", "b")
    assert (found["Model alone"], found["People alone"]) == (75, 10 * sum(number % 4 > 0 for number in drawn))
    assert abs(found["Combined"] - 75) < abs(found["People alone"] - 75)


def test_the_interval_keeps_its_coverage_where_the_judges_own_does_not():
    found = coverage(60, 11, 150, 40)
    for figure in ("favoured", "difference"):
        assert found[f"{figure}: Combined: covers"] >= 90
        assert found[f"{figure}: Model alone: covers"] <= 50
        assert abs(found[f"{figure}: Combined: error"]) < 4 < abs(found[f"{figure}: Model alone: error"])


def test_a_real_judge_narrows_the_intervals_of_summeval():
    ratings = read_summeval(corpus_path("judges/summeval.csv"))
    assert narrowing(ratings["people"], ratings["gpt-4o"], 50, 1)["width, all"] > 0
