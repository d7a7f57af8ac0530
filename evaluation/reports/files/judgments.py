"""Raw judgments, one answer a row."""

from collections.abc import Mapping

import numpy as np

from annotator.rubrics.rubric import Answers, Criterion, chosen
from annotator.rubrics.spans import spans_in
from annotator.spelling import whole
from evaluation.protocol.record import JudgmentRecord, Record
from evaluation.reports.files.columns import Columns
from evaluation.reports.files.sheets import Rows
from evaluation.stats.coded import Coded, Question

_SHEET = ("seconds", "revision", "time", "unblinded", "comment")


def answer_labels(question: Question) -> list[str]:
    """Each answer as it enters the statistics; empty if it is missing."""
    bits = 1 << np.arange(len(question.labels))
    codes = (question.picks @ bits).tolist()
    spelt = {}
    for code in set(codes):
        spelt[code] = "|".join(label for n, label in enumerate(question.labels) if code >> n & 1)
    return [spelt[code] for code in codes]


def _cell(criterion: Criterion, labels: str) -> str | float:
    """A point on a scale, or a rank, is a number, unless it was recoded to a word."""
    if criterion.kind == "ranking" and labels.endswith(".5"):  # texts that tie share their mean
        return float(labels)
    number = whole(labels) if criterion.kind in ("scale", "ranking") else None
    return number if number is not None and str(number) == labels else labels


def _stored(answers: Answers, criterion: Criterion) -> str | float:
    return _cell(criterion, "|".join(chosen(answers[criterion.name])))


class _Context:
    """The last columns of each row, which describe the sheet."""

    def __init__(self, record: Record, names: Mapping[str, str] | None) -> None:
        design = record.study.design
        self.columns = Columns(record)
        self.items = {item.id: item for item in record.items}
        self.names = names
        self.demo = record.demo
        self.header = [*self.columns.of_scenario, *_SHEET, "demo"]
        if names is not None:
            self.header.append("name")
        self.header.append("corpus")
        self.has_waves = bool(design.waves)
        self.is_partial = bool(design.shown or design.waves)
        self.header += ["wave"] * self.has_waves + ["on_screen"] * self.is_partial
        self.candidate = (*self.columns.of_item, "position")

    def of(self, sheet: JudgmentRecord) -> list[object]:
        scenario = self.columns.scenarios[sheet.scenario]
        cells = self.columns.scenario(scenario)
        cells += [sheet.seconds, sheet.revision, sheet.time.isoformat()]
        cells += [sheet.unblinded, sheet.comment, self.demo]
        if self.names is not None:
            cells.append(self.names[sheet.evaluator])
        cells.append(scenario.corpus)
        if self.has_waves:
            cells.append(scenario.wave)
        if self.is_partial:
            cells.append("|".join(name for pk in sheet.order for name in self.items[pk].originals))
        return cells


def judgment_rows(coded: Coded, names: Mapping[str, str] | None = None) -> Rows:
    """Exactly the answers that enter the statistics, so `agreement` gives the report's figures.

    `value` is after recoding, and `stored` is as given. Free text and spans have no `value`.
    """
    context = _Context(coded.inputs.record, names)
    sheets = [context.of(sheet) for sheet in coded.sheets]
    values = {}
    for question in coded.questions:
        criterion = question.criterion
        values[criterion.name] = [_cell(criterion, labels) for labels in answer_labels(question)]
    criteria = {criterion.name: criterion for criterion in coded.study.design.rubric.criteria}
    header = ("item", "rater", "criterion", "value", "stored", *context.candidate, *context.header)
    rows: list[tuple[object, ...]] = [header]
    items = [context.columns.item(item) for item in coded.items]
    places = zip(coded.item.tolist(), coded.sheet.tolist(), coded.position.tolist(), strict=True)
    for row, (number, sheet, position) in enumerate(places):
        item = coded.items[number]
        rater = coded.sheets[sheet].evaluator
        stored = coded.stored[row]
        rest = (*items[number], position + 1, *sheets[sheet])
        for name, criterion in criteria.items():
            if name in stored:
                value = values[name][row] if name in values else ""
                rows.append((item.id, rater, name, value, _stored(stored, criterion), *rest))
    return rows


def span_rows(coded: Coded, names: Mapping[str, str] | None = None) -> Rows:
    """The spans among those answers, one a row. `start` and `end` count code points of `text`."""
    context = _Context(coded.inputs.record, names)
    criteria = [each.name for each in coded.study.design.rubric.criteria if each.kind == "spans"]
    header = ("item", "rater", "criterion", "label", "start", "end", "words")
    rows: list[tuple[object, ...]] = [(*header, *context.candidate, *context.header)]
    for row, stored in enumerate(coded.stored):
        item = coded.items[coded.item[row]]
        sheet = coded.sheets[coded.sheet[row]]
        for name in criteria:
            for start, end, label in spans_in(stored.get(name)):
                span = (label, start, end, context.columns.words(item)[start:end])
                rest = (*context.columns.item(item), int(coded.position[row]) + 1)
                rows.append((item.id, sheet.evaluator, name, *span, *rest, *context.of(sheet)))
    return rows


def set_aside_rows(record: Record, names: Mapping[str, str] | None = None) -> Rows:
    """All the rest: controls, skips, and what an exclusion took out. It has no column `value`."""
    context = _Context(record, names)
    criteria = {criterion.name: criterion for criterion in record.study.design.rubric.criteria}
    excluded = {evaluator.name for evaluator in record.evaluators if evaluator.excluded}
    header = ("why", "item", "rater", "criterion", "stored", *context.candidate, *context.header)
    rows: list[tuple[object, ...]] = [header]
    for sheet in record.judgments:
        rater = sheet.evaluator
        if not sheet.answers:
            why = f"skipped: {sheet.skipped}"
            blank = ["" for _ in context.columns.of_item]
            rows.append((why, None, rater, "", "", *blank, None, *context.of(sheet)))
        left_out = "excluded" if rater in excluded else "replaced while excluded"
        for position, (pk, answers) in enumerate(zip(sheet.order, sheet.answers, strict=False), 1):
            item = context.items[pk]
            if sheet.counted and not item.is_control:
                continue
            why = "control" if item.is_control else left_out
            rest = (*context.columns.item(item), position, *context.of(sheet))
            for name in answers:
                rows.append((why, pk, rater, name, _stored(answers, criteria[name]), *rest))
    return rows
