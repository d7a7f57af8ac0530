"""The part of a study's report on model judges and uploaded metrics."""

from collections.abc import Iterator, Mapping

import numpy as np
from msgspec.structs import replace

from evaluation.stats.coded import Coded, group_means
from evaluation.stats.judges import agreement, wording
from evaluation.stats.judges.agreement import Compared
from evaluation.stats.judges.alternative import alternative_annotator_test
from evaluation.stats.judges.answers import Answered, answers_of, compare, metric_of
from evaluation.stats.judges.combined import combined_tables
from evaluation.stats.metric_tracking import correlation, rescaled
from evaluation.stats.resampling import Floats, tidy
from evaluation.stats.tables import (
    Cell,
    Cells,
    Column,
    Row,
    Table,
    mean_cell,
    size_cells,
    size_columns,
)

# The tables that need no person's answer.
OF_MODELS_ALONE = ("judge-results", "judge-answers")


def _result_table(coded: Coded, models: Mapping[str, Answered]) -> Table:
    rows = []
    for name, model in models.items():
        for question in (each for each in model.coded.questions if each.given.any()):
            scores = (model.coded.scenario_scores(question, system) for system in coded.systems)
            cells: Cells = [mean_cell(x, coded.scenario_cluster, coded.study.seed) for x in scores]
            labels = [name, question.criterion.label, question.outcome_name]
            rows.append(Row(labels, cells, unit="percent" if question.outcome else "mean"))
    definition = (
        "Each system's mean outcome in a model's answers, over the scenarios that it answered. "
        "These are not people's judgments, and a model may favour a system. In a rank, 1 is best."
    )
    heads = ["Model", "Criterion", "Outcome"]
    columns = [Column(system, "mean") for system in coded.systems]
    title = "What the models alone found"
    return Table("judge-results", "judges", title, definition, heads, columns, rows)


def _test_tables(coded: Coded, compared: Compared) -> tuple[Table, Table]:
    epsilon = coded.analysis.epsilon
    verdicts, contests = [], []
    for model, each in compared:
        result = alternative_annotator_test(each.of_items(each.once), coded.raters, epsilon)
        names = [each.criterion.label, model]
        verdicts.append(wording.verdict_row(names, result))
        for person, contest in result.people.items():
            contests.append(Row([*names, person], wording.contest_cells(contest)))
    table = wording.verdict_table(verdicts, epsilon)
    definition = table.definition + agreement.about_items(compared)
    return replace(table, definition=definition), wording.contest_table(contests)


def _answer_table(coded: Coded, models: Mapping[str, Answered]) -> Table:
    unfit = {judge.name: judge.unfit for judge in coded.inputs.judges}
    rows = []
    for name, model in models.items():
        for question in model.questions:
            criterion = question.criterion
            fit = sum(criterion.name in answers for answers in model.coded.stored)
            misfits = unfit[name].get(criterion.name, 0)
            share = Cell(None, reason="no answers")
            if fit + misfits:
                share = Cell(tidy(100 * misfits / (fit + misfits)))
            counts: Cells = [Cell(fit), Cell(misfits), share, Cell(len(coded.items))]
            rows.append(Row([name, criterion.label], counts))
    columns = [Column("Fit", "count"), Column("Did not fit", "count")]
    columns += [Column("% that did not fit", "percent"), Column("Items in the study", "count")]
    definition = (
        "How many of a model's answers fit the rubric. One that does not is counted here and is "
        "not guessed at, so the other figures take it as missing."
    )
    title = "Models' answers that did not fit the rubric"
    return Table(
        "judge-answers", "judges", title, definition, ["Model", "Criterion"], columns, rows
    )


def _metric_table(people: Answered, metrics: Mapping[str, Floats]) -> Table:
    coded = people.coded
    rows = []
    for question in people.questions:
        means = group_means(coded.item, question.score, len(coded.items))
        for name, scores in metrics.items():
            judged = rescaled(np.where(np.isnan(means), np.nan, scores))
            cell = correlation(judged, means, coded.item_cluster, coded.study.seed)
            labels = [question.criterion.label, question.outcome_name, name]
            rows.append(Row(labels, [cell, *size_cells(cell)]))
    definition = (
        "Pearson's correlation between an uploaded metric's score for an item and the mean outcome "
        "of people's answers to it. Rank 1 is best, so a good metric's is negative for a ranking."
    )
    columns = [Column("Correlation", "coefficient"), *size_columns("Items")]
    title = "Uploaded metrics' correlation with people"
    heads = ["Criterion", "Outcome", "Metric"]
    return Table("metric-correlation", "judges", title, definition, heads, columns, rows)


def judge_tables(coded: Coded) -> Iterator[Table]:
    if not (judges := coded.inputs.judges):
        return
    people = Answered(coded)
    models = {each.name: answers_of(each, coded) for each in judges if each.source != "metric"}
    metrics = {each.name: metric_of(each, coded) for each in judges if each.source == "metric"}
    found = [(name, each) for name, model in models.items() for each in compare(people, model)]
    by_criterion = [
        [(name, each) for name, each in found if each.criterion == question.criterion]
        for question in people.questions
    ]
    compared = [each for own in by_criterion for each in own]
    pooled, *apart = agreement.agreement_tables(coded, compared)
    verdicts, contests = _test_tables(coded, compared)
    yield from (pooled, verdicts)
    yield from combined_tables(people, models, metrics)
    yield _metric_table(people, metrics)
    yield _result_table(coded, models)
    yield _answer_table(coded, models)
    yield from apart
    yield agreement.span_table(people, models)
    for own in filter(None, by_criterion):
        yield agreement.leniency_table(coded, own)
        yield from agreement.confusion_tables(coded, own)
    yield contests
