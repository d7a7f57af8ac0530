"""What each system scored: majority labels, mean ratings and win rates, overall and by stage."""

from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np
from msgspec.structs import replace

from annotator.rubrics.rubric import default_rubric
from evaluation.protocol.sampling import STAGES
from evaluation.stats.coded import Coded, Question, group_means
from evaluation.stats.majority import verdicts
from evaluation.stats.resampling import Bools, Floats
from evaluation.stats.study_pairing import outcomes
from evaluation.stats.tables import Column, Filter, Row, Table, mean_cell, size_cells, size_columns

NO_MAJORITY = "No majority"
_MAJORITY = {
    "single": "Percentage of each system's items by majority label: the option chosen in more than "
    "half of an item's answers. An item with none is under “No majority”, unless a reviewer has "
    "decided it.",
    "multiple": "Percentage of each system's items that have each label. Each option is voted on "
    "its own and needs more than half of an item's answers, so an item can have several. "
    "“No majority” counts the items where no option won, or where exactly half chose one, unless a "
    "reviewer has decided them.",
}
_Measure = Callable[[Coded, Question, Bools], Table]  # over the scenarios that are marked


def _majority(coded: Coded, question: Question, scenarios: Bools) -> Table:
    criterion = question.criterion
    found = verdicts(coded, question)
    rows = []
    for system in coded.systems:
        among = coded.of_system[system] & scenarios[coded.item_scenario] & (found.answers > 0)
        cells = []
        for has in (*found.labels.T, found.no_majority):
            percents = np.where(among, 100.0 * has, np.nan)
            count = int(has[among].sum())
            cells.append(mean_cell(percents, coded.item_cluster, coded.study.seed, count))
        rows.append(Row([system], [*cells, *size_cells(cells[0])], {"system": system}))
    columns = [Column(label, "percent", {"label": label}) for label in question.labels]
    columns += [Column(NO_MAJORITY, "percent", {"state": "open"}), *size_columns("Items")]
    definition = _MAJORITY.get(criterion.kind, _MAJORITY["single"])
    if criterion.when:
        definition += (
            f" Only evaluators who chose “{criterion.when.option}” were asked, "
            "and only their answers count."
        )
    definition += coded.layout.scores_in_words()
    key = f"majority-{criterion.name}"
    title = f"{criterion.label}: majority label by system"
    return Table(key, "results", title, definition, ["System"], columns, rows)


def _scenario_row(
    coded: Coded, labels: list[str], scores: Floats, scenarios: Bools, items: Filter
) -> Row:
    values = np.where(scenarios, scores, np.nan)
    cell = mean_cell(values, coded.scenario_cluster, coded.study.seed)
    return Row(labels, [cell, *size_cells(cell)], items)


def _means(coded: Coded, question: Question, scenarios: Bools) -> Table:
    rows = []
    for system in coded.systems:
        scores = coded.scenario_scores(question, system)
        rows.append(_scenario_row(coded, [system], scores, scenarios, {"system": system}))
    name = question.outcome_name
    definition = f"The mean over scenarios of each scenario's {name}."
    if question.criterion.kind == "ranking":
        definition += (
            " 1 is best. Systems that gave the same text share the mean of the ranks that they "
            "span."
        )
        definition += coded.layout.ranks_in_words(ties=question.criterion.ties)
    else:
        definition += coded.layout.scores_in_words()
    columns = [Column(name.capitalize(), "mean"), *size_columns("Scenarios")]
    key = f"mean-{question.criterion.name}"
    title = f"{question.criterion.label}: {name} by system"
    return Table(key, "results", title, definition, ["System"], columns, rows)


def _win_rates(coded: Coded, question: Question, scenarios: Bools) -> Table:
    rows = []
    for one, other in combinations(coded.systems, 2):
        at, shares = outcomes(coded, question, one, other)
        if coded.layout.is_partial and not (coded.dealt(one) & coded.dealt(other)).any():
            continue
        wins = group_means(at, 100 * shares, len(coded.scenarios))
        items: Filter = {"system": one, "versus": other}
        rows.append(_scenario_row(coded, [one, other], wins, scenarios, items))
    definition = (
        "The percentage of a scenario's rankings that put the first system above the second, "
        "averaged over scenarios. The same text from both counts as half a win."
    )
    if question.criterion.ties:
        definition += " So does a tie."
    if coded.layout.is_partial:
        definition += " Each row is over the scenarios that showed both systems together."
    columns = [Column("Win rate", "percent"), *size_columns("Scenarios")]
    key = f"wins-{question.criterion.name}"
    title = f"{question.criterion.label}: win rates"
    return Table(key, "results", title, definition, ["System", "Against"], columns, rows)


_MEASURES: dict[str, tuple[_Measure, ...]] = {
    "single": (_majority,),
    "multiple": (_majority,),
    "scale": (_means, _majority),
    "ranking": (_win_rates, _means),
}


def _stage_in_words(coded: Coded) -> str:
    roles = coded.setting.roles
    if coded.study.design.role == "builder":
        return f" A stage is a third of the {roles.builder}'s turns in a game."
    return f" A stage is a third of a game's {roles.architect} messages."


def _by_stage(coded: Coded, question: Question, measure: _Measure, whole: Table) -> Table:
    stages = coded.scenario_stage
    rows = [
        Row([stage, *row.labels], row.cells, row.items | {"stage": stage})
        for stage in STAGES
        if stage in stages
        for row in measure(coded, question, stages == stage).rows
    ]
    return replace(
        whole,
        key=f"{whole.key}-by-stage",
        section="stages",
        title=f"{whole.title}, at each stage",
        definition=whole.definition + _stage_in_words(coded),
        heads=["Stage", *whole.heads],
        rows=rows,
    )


def result_tables(coded: Coded) -> Iterator[Table]:
    in_paper = dict(zip(default_rubric().criteria, ("Table 3", "Table 4"), strict=True))
    if not coded.setting.is_mdc:
        in_paper.clear()
    for question in coded.questions:
        for measure in _MEASURES[question.criterion.kind]:
            whole = measure(coded, question, np.ones(len(coded.scenarios), dtype=bool))
            whole = replace(whole, items={"criterion": question.criterion.name})
            yield replace(whole, in_paper=in_paper.get(question.criterion, ""))
            yield _by_stage(coded, question, measure, whole)
