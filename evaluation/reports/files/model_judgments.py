"""Model judges' answers, in a file of their own, so that none is taken for a person's."""

from annotator.rubrics.rubric import chosen
from evaluation.reports.files.columns import Columns
from evaluation.reports.files.sheets import Rows
from evaluation.stats.analysis import Inputs, recode_labels

SOURCES = {"chat": "chat model", "upload": "uploaded model", "metric": "automatic metric"}


def model_rows(inputs: Inputs) -> Rows:
    """One answer or score a row. It has no column `rater`, which is for people."""
    record = inputs.record
    columns = Columns(record)
    header = ("item", "model", "model_kind", "criterion", "value", "stored", "score")
    rows: list[tuple[object, ...]] = [
        (*header, *columns.of_item, *columns.of_scenario, "for_people", "demo", "corpus")
    ]
    for item in record.items:
        scenario = columns.scenarios[item.scenario]
        about = [*columns.item(item), *columns.scenario(scenario)]
        about += [scenario.for_people, record.demo, scenario.corpus]
        for judge in inputs.judges:
            who = (item.id, judge.name, SOURCES[judge.source])
            if item.id in judge.scores:
                rows.append((*who, "", "", "", judge.scores[item.id], *about))
            answers = judge.answers.get(item.id, {})
            for criterion in record.study.design.rubric.criteria:
                if (name := criterion.name) not in answers:
                    continue
                stored = chosen(answers[name])
                counted = recode_labels(name, stored, inputs.analysis.rules, answers)
                value = "" if criterion.kind in ("text", "spans") else "|".join(counted)
                rows.append((*who, name, value, "|".join(stored), None, *about))
    return rows
