"""Significance tests of a study: between systems, and between positions on the screen."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from evaluation.stats.coded import Coded, Question, group_means
from evaluation.stats.resampling import Bools, Floats, Ints, flip_test, holm, tidy
from evaluation.stats.study_pairing import paired, pairing_in_words
from evaluation.stats.tables import (
    Cell,
    Cells,
    Column,
    Row,
    Table,
    Unit,
    mean_cell,
    size_cells,
    size_columns,
)

_TEST = "p is two-sided, from a paired permutation test that flips whole {}."


def _mean(values: Floats) -> Cell:
    known = values[~np.isnan(values)]
    if not len(known):
        return Cell(None, 0, reason="no answers")
    return Cell(tidy(known.mean()), len(known))


def paired_cells(coded: Coded, family: Sequence[tuple[Floats, Floats]]) -> list[Cells]:
    """Of values by scenario."""
    return paired_figures(family, coded.scenario_cluster, coded.study.seed)


def paired_figures(
    family: Sequence[tuple[Floats, Floats]], clusters: Ints, seed: int
) -> list[Cells]:
    """The cells under `paired_columns` for each pair of values, as a Holm family."""
    known = [~np.isnan(one - other) for one, other in family]
    ps = [
        flip_test((one - other)[both], clusters[both], seed) if both.any() else None
        for (one, other), both in zip(family, known, strict=True)
    ]
    rows = []
    for (one, other), both, *p_values in zip(family, known, ps, holm(ps), strict=True):
        difference = mean_cell(one - other, clusters, seed)
        means = [_mean(one[both]), _mean(other[both]), difference]
        reason = None if both.any() else "no answers"
        tests = [Cell(p, difference.n, reason=reason) for p in p_values]
        rows.append([*means, *tests, *size_cells(difference)])
    return rows


def paired_columns(one: str, other: str, unit: Unit) -> list[Column]:
    means = [Column(label, unit) for label in (one, other, "Difference")]
    return [*means, Column("p", "p"), Column("Holm's p", "p"), *size_columns("Scenarios")]


def _differences(coded: Coded, question: Question) -> Table:
    criterion = question.criterion
    pairs = list(combinations(coded.systems, 2))
    scores = {
        name: coded.scenario_scores(question, name, everywhere=True) for name in coded.systems
    }
    ranks = criterion.kind == "ranking"
    cells = paired_cells(coded, [paired(coded, scores, *pair, ranks=ranks) for pair in pairs])
    rows = [
        Row([one, other], row, {"system": one, "versus": other})
        for (one, other), row in zip(pairs, cells, strict=True)
    ]
    outcome = question.outcome_name
    if question.outcome:
        outcome = f"percentage of answers that chose “{question.outcome}”"
    definition = (
        f"The outcome is each scenario's {outcome}, over the scenarios where both systems have "
        "answers. It uses every answer, not the majority label. The difference is A minus B. "
        f"{_TEST.format(coded.resampled)} Holm's correction is over this table."
    )
    definition += pairing_in_words(coded, ranks=ranks)
    return Table(
        f"differences-{criterion.name}",
        "differences",
        f"{criterion.label}: differences in {question.outcome_name}",
        definition,
        ["System A", "System B"],
        paired_columns("A", "B", "percent" if question.outcome else "mean"),
        rows,
        {"criterion": criterion.name},
    )


def _comparable(coded: Coded, question: Question) -> Bools:
    """The sheets whose scores are on one scale. Ranks among fewer or more rivals are not."""
    is_rank = question.criterion.kind == "ranking"
    return np.asarray((coded.layout.field[coded.sheet_scenario] == 0) | (not is_rank))


def _first_and_rest(coded: Coded, question: Question) -> tuple[Floats, Floats]:
    """Each scenario's mean score in first place and in the others, over the sheets with both."""
    first, rest = (
        group_means(coded.sheet[rows], question.score[rows], len(coded.sheets))
        for rows in (coded.position == 0, coded.position > 0)
    )
    lacking = np.isnan(first - rest) | ~_comparable(coded, question)
    first[lacking] = rest[lacking] = np.nan
    return coded.by_scenario(first), coded.by_scenario(rest)


def _position_tables(coded: Coded) -> Iterator[Table]:
    heads = ["Criterion", "Outcome"]
    questions = coded.questions

    def rows(cells: list[list[Cell | None]]) -> list[Row]:
        return [
            Row([each.criterion.label, each.outcome_name], row, {"criterion": each.criterion.name})
            for each, row in zip(questions, cells, strict=True)
        ]

    definition = (
        "The outcome of the candidate shown first, against the mean of those shown below it to the "
        "same evaluator, averaged within scenarios. Order is shuffled and balanced, so a "
        f"difference is an effect of position. {_TEST.format(coded.resampled)} "
        "Holm's correction is over this table."
    )
    cells = paired_cells(coded, [_first_and_rest(coded, question) for question in questions])
    columns = paired_columns("Shown first", "Shown later", "mean")
    title = "Position bias"
    yield Table("position-bias", "position", title, definition, heads, columns, rows(cells))
    places = range(int(coded.position.max(initial=0)) + 1)
    cells = []
    for each in questions:
        score = np.where(_comparable(coded, each)[coded.sheet], each.score, np.nan)
        means = [_mean(score[coded.position == place]) for place in places]
        cells.append([*means, Cell(_mean(score).n)])
    columns = [Column(f"Place {n + 1}", "mean", {"position": n + 1}) for n in places]
    columns.append(Column("Answers", "count"))
    definition = "The mean outcome of the answers given at each place on the screen, from the top."
    title = "Outcome at each position"
    yield Table("positions", "position", title, definition, heads, columns, rows(cells))


def significance_tables(coded: Coded) -> Iterator[Table]:
    for question in coded.questions:
        yield _differences(coded, question)
    yield from _position_tables(coded)
