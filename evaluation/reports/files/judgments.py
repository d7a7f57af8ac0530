"""Raw judgments, one answer a row."""

from collections.abc import Mapping

import numpy as np

from annotator.rubrics.rubric import Answers, Criterion, chosen
from annotator.spelling import whole
from evaluation.protocol.record import JudgmentRecord, Record
from evaluation.reports.files.sheets import Rows
from evaluation.stats.coded import Coded, Question

_SHEET = ("game", "utterance", "target", "stage", "before", "seconds", "revision", "time", "unblinded", "comment")


def answer_labels(question: Question) -> list[str]:
    """Each answer as it enters the statistics; empty if it is missing."""
    bits = 1 << np.arange(len(question.labels))
    codes = (question.picks @ bits).tolist()
    spelt = {code: "|".join(label for n, label in enumerate(question.labels) if code >> n & 1) for code in set(codes)}
    return [spelt[code] for code in codes]


def _cell(criterion: Criterion, labels: str) -> str | int:
    """A point on a scale, or a rank, is a number, unless it was recoded to a word."""
    number = whole(labels) if criterion.kind in ("scale", "ranking") else None
    return number if number is not None and str(number) == labels else labels


def _stored(answers: Answers, criterion: Criterion) -> str | int:
    return _cell(criterion, "|".join(chosen(answers[criterion.name])))


class _Context:
    """The last columns of each row, which describe the sheet."""

    def __init__(self, record: Record, names: Mapping[str, str] | None) -> None:
        self.scenarios = {scenario.id: scenario for scenario in record.scenarios}
        self.names, self.demo = names, record.demo
        self.header = (*_SHEET, "demo", *(() if names is None else ("name",)))

    def of(self, sheet: JudgmentRecord) -> tuple[object, ...]:
        scenario = self.scenarios[sheet.scenario]
        return (
            *(scenario.game, scenario.utterance, scenario.target, scenario.stage, scenario.before),
            *(sheet.seconds, sheet.revision, sheet.time.isoformat(), sheet.unblinded, sheet.comment, self.demo),
            *(() if self.names is None else (self.names[sheet.evaluator],)),
        )


def judgment_rows(coded: Coded, names: Mapping[str, str] | None = None) -> Rows:
    """Exactly the answers that enter the statistics, so that `agreement` gives the report's figures from them.

    `value` is after recoding, and `stored` is as given. Free text has no `value`, since it is not a label.
    """
    context = _Context(coded.inputs.record, names)
    sheets = [context.of(sheet) for sheet in coded.sheets]
    values = {
        question.criterion.name: [_cell(question.criterion, labels) for labels in answer_labels(question)]
        for question in coded.questions
    }
    criteria = {criterion.name: criterion for criterion in coded.study.design.rubric.criteria}
    rows: list[tuple[object, ...]] = [
        ("item", "rater", "criterion", "value", "stored", "systems", "text", "position", *context.header)
    ]
    answers = zip(coded.item.tolist(), coded.sheet.tolist(), coded.position.tolist(), coded.stored, strict=True)
    for row, (number, sheet, position, stored) in enumerate(answers):
        item, rater = coded.items[number], coded.sheets[sheet].evaluator
        rest = ("|".join(item.originals), item.text, position + 1, *sheets[sheet])
        rows += [
            (item.id, rater, name, values[name][row] if name in values else "", _stored(stored, criterion), *rest)
            for name, criterion in criteria.items()
            if name in stored
        ]
    return rows


def set_aside_rows(record: Record, names: Mapping[str, str] | None = None) -> Rows:
    """All the rest: controls, skips, and judgments that an exclusion took out. It has no column `value`."""
    context, items = _Context(record, names), {item.id: item for item in record.items}
    criteria = {criterion.name: criterion for criterion in record.study.design.rubric.criteria}
    excluded = {evaluator.name for evaluator in record.evaluators if evaluator.excluded}
    rows: list[tuple[object, ...]] = [
        ("why", "item", "rater", "criterion", "stored", "systems", "text", "position", *context.header)
    ]
    for sheet in record.judgments:
        if not sheet.answers:
            rows.append((f"skipped: {sheet.skipped}", None, sheet.evaluator, "", "", "", "", None, *context.of(sheet)))
        left_out = "" if sheet.counted else "excluded" if sheet.evaluator in excluded else "replaced while excluded"
        for position, (pk, answers) in enumerate(zip(sheet.order, sheet.answers, strict=False), 1):
            item = items[pk]
            if why := "control" if item.is_control else left_out:
                rest = ("|".join(item.originals), item.text, position, *context.of(sheet))
                rows += [(why, pk, sheet.evaluator, name, _stored(answers, criteria[name]), *rest) for name in answers]
    return rows
