"""Raw judgments, one answer a row."""

from collections.abc import Mapping

import numpy as np

from annotator.rubrics.rubric import Answers, Criterion, chosen
from annotator.spelling import whole
from evaluation.protocol.record import JudgmentRecord, Record
from evaluation.reports.files.sheets import Rows
from evaluation.stats.coded import Coded, Question

_SCENARIO = ("game", "utterance", "target", "stage", "before")
_SHEET = ("seconds", "revision", "time", "unblinded", "comment")
_CANDIDATE = ("systems", "text", "position")


def answer_labels(question: Question) -> list[str]:
    """Each answer as it enters the statistics; empty if it is missing."""
    bits = 1 << np.arange(len(question.labels))
    codes = (question.picks @ bits).tolist()
    spelt = {}
    for code in set(codes):
        spelt[code] = "|".join(label for n, label in enumerate(question.labels) if code >> n & 1)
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
        self.names = names
        self.demo = record.demo
        self.header = [*_SCENARIO, *_SHEET, "demo"]
        if names is not None:
            self.header.append("name")
        self.header.append("corpus")

    def of(self, sheet: JudgmentRecord) -> list[object]:
        scenario = self.scenarios[sheet.scenario]
        cells: list[object] = [getattr(scenario, name) for name in _SCENARIO]
        cells += [sheet.seconds, sheet.revision, sheet.time.isoformat()]
        cells += [sheet.unblinded, sheet.comment, self.demo]
        if self.names is not None:
            cells.append(self.names[sheet.evaluator])
        return [*cells, scenario.corpus]


def judgment_rows(coded: Coded, names: Mapping[str, str] | None = None) -> Rows:
    """Exactly the answers that enter the statistics, so `agreement` gives the report's figures.

    `value` is after recoding, and `stored` is as given. Free text is no label, and has no `value`.
    """
    context = _Context(coded.inputs.record, names)
    sheets = [context.of(sheet) for sheet in coded.sheets]
    values = {}
    for question in coded.questions:
        criterion = question.criterion
        values[criterion.name] = [_cell(criterion, labels) for labels in answer_labels(question)]
    criteria = {criterion.name: criterion for criterion in coded.study.design.rubric.criteria}
    header = ("item", "rater", "criterion", "value", "stored", *_CANDIDATE, *context.header)
    rows: list[tuple[object, ...]] = [header]
    places = zip(coded.item.tolist(), coded.sheet.tolist(), coded.position.tolist(), strict=True)
    for row, (number, sheet, position) in enumerate(places):
        item = coded.items[number]
        rater = coded.sheets[sheet].evaluator
        stored = coded.stored[row]
        rest = ("|".join(item.originals), item.text, position + 1, *sheets[sheet])
        for name, criterion in criteria.items():
            if name in stored:
                value = values[name][row] if name in values else ""
                rows.append((item.id, rater, name, value, _stored(stored, criterion), *rest))
    return rows


def set_aside_rows(record: Record, names: Mapping[str, str] | None = None) -> Rows:
    """All the rest: controls, skips, and what an exclusion took out. It has no column `value`."""
    context = _Context(record, names)
    items = {item.id: item for item in record.items}
    criteria = {criterion.name: criterion for criterion in record.study.design.rubric.criteria}
    excluded = {evaluator.name for evaluator in record.evaluators if evaluator.excluded}
    header = ("why", "item", "rater", "criterion", "stored", *_CANDIDATE, *context.header)
    rows: list[tuple[object, ...]] = [header]
    for sheet in record.judgments:
        rater = sheet.evaluator
        if not sheet.answers:
            why = f"skipped: {sheet.skipped}"
            rows.append((why, None, rater, "", "", "", "", None, *context.of(sheet)))
        left_out = "excluded" if rater in excluded else "replaced while excluded"
        for position, (pk, answers) in enumerate(zip(sheet.order, sheet.answers, strict=False), 1):
            item = items[pk]
            if sheet.counted and not item.is_control:
                continue
            why = "control" if item.is_control else left_out
            rest = ("|".join(item.originals), item.text, position, *context.of(sheet))
            for name in answers:
                rows.append((why, pk, rater, name, _stored(answers, criteria[name]), *rest))
    return rows
