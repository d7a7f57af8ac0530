"""Small records whose figures can be worked out on paper, and ways to read a report."""

from datetime import UTC, datetime

from annotator.rubrics.rubric import Criterion, Option, Rubric, full_rubric
from evaluation.protocol.design import Design, StudyFile, System
from evaluation.protocol.record import EvaluatorRecord, ItemRecord, JudgmentRecord, Record, ScenarioRecord
from evaluation.stats.analysis import Inputs
from evaluation.stats.study_report import build_report

ACTS, CORRECTNESS = full_rubric().criteria[:2]
SCALE = Criterion("natural", "Naturalness", "scale", options=tuple(Option(str(n)) for n in range(-1, 4)))
RANKING = Criterion("best", "Preference", "ranking")
EVERY_KIND = Rubric((*full_rubric().criteria, SCALE, RANKING, Criterion("why", "Why", "text")))
HOSTILE = r"=模型_β & <b>Łódź</b> 50% $x^2 {#1} \input ~'\"|`🙂"


def record_of(criterion, *scenarios, excluded=()):
    """Each scenario maps a system to its evaluators' answers, in order, with None where one did not judge.

    "a+b" is a text that two systems gave, and "" is a control. Excluded evaluators are named E1, E2 and so on.
    """
    names = dict.fromkeys(name for scenario in scenarios for key in scenario for name in key.split("+") if name)
    design = Design(systems=tuple(System(name, "upload") for name in names), rubric=Rubric((criterion,)))
    raters = [f"E{n + 1}" for n in range(max(len(each) for scenario in scenarios for each in scenario.values()))]
    people = [EvaluatorRecord(name, name in excluded, "too fast" * (name in excluded), False) for name in raters]
    record = Record(StudyFile(name="Small", design=design), False, [], [], people, [])
    for number, scenario in enumerate(scenarios):
        record.scenarios.append(ScenarioRecord(number, f"game-{number}", 0, f"T{number}", "early", "move"))
        order = [len(record.items) + n + 1 for n in range(len(scenario))]
        for pk, key in zip(order, scenario, strict=True):
            record.items.append(ItemRecord(pk, number, f"text {pk}", dict.fromkeys(filter(None, key.split("+")), "")))
        for rater, values in zip(raters, zip(*scenario.values(), strict=True), strict=False):
            if values[0] is not None:
                answers, time = [{criterion.name: value} for value in values], datetime(2020, 1, 1, tzinfo=UTC)
                sheet = JudgmentRecord(number, rater, order, answers, "", "", 9, 1, time, False, rater not in excluded)
                record.judgments.append(sheet)
    return record


def report_of(record, **more):
    return build_report(Inputs(record, **more))


def cells(tables, key, *labels):
    """One row of a table, by column."""
    table = next(table for table in getattr(tables, "tables", tables) if table.key == key)
    row = next(row for row in table.rows if row.labels == list(labels))
    return {column.label: cell for column, cell in zip(table.columns, row.cells, strict=True)}


def values(tables, key, *labels):
    return {column: cell and cell.value for column, cell in cells(tables, key, *labels).items()}
