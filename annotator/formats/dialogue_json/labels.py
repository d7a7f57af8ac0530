"""A unit's `labels` and `spans`, in both directions."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from annotator.errors import InputError
from annotator.formats.dialogue_json.shapes import Edu, Marked
from annotator.formats.writing import own_confidence
from annotator.notes import note
from annotator.sdrt.graph import Label, Unit
from annotator.spelling import composed, fold


def _is_answer(value: object) -> bool:
    answers = value if isinstance(value, list) else [value]
    return all(each is None or type(each) in (str, int) for each in answers)


def _is_span(value: object) -> bool:
    return isinstance(value, dict) and "criterion" in map(fold, value)


def foreign_fields(edu: dict[str, Any]) -> list[str]:
    """Other corpora use these names for other things, such as a unit's place in its text."""
    labels, spans = edu.get("labels"), edu.get("spans")
    has_labels = isinstance(labels, dict) and all(map(_is_answer, labels.values()))
    has_spans = isinstance(spans, list) and (not spans or any(map(_is_span, spans)))
    ours = {"labels": has_labels, "label_confidence": has_labels, "spans": has_spans}
    return [key for key, is_ours in ours.items() if key in edu and not is_ours]


def _criterion(written: str, file: str) -> str:
    """As a rubric can name it."""
    name = re.sub(r"\W+", "_", composed(written).strip())[:60] or "label"
    if name != written:
        note(f"{file}: the criterion “{written[:60]}” was read as “{name}”.", "criteria")
    return name


def _answers(edu: Edu, unit: Unit, file: str) -> Iterator[Label]:
    for written, given in edu.labels.items():
        values = given if isinstance(given, list) else [given]
        scored = edu.label_confidence.get(written)
        scores = scored if isinstance(scored, list) else [scored] * len(values)
        if len(scores) != len(values):
            cause = f"“{written[:60]}” has {len(values)} labels, but {len(scores)} confidences."
            raise InputError(file, cause, f"unit {unit.position:.0f}")
        for value, score in zip(values, scores, strict=True):
            if value and value.strip():
                yield Label(unit.id, _criterion(written, file), value, "imported", confidence=score)


def _marked(span: Marked, unit: Unit, file: str) -> Label:
    place = f"unit {unit.position:.0f}"
    if unit.is_action:
        raise InputError(file, "it has a span, but it is moves, which have no words.", place)
    if not 0 <= span.start < span.end <= len(unit.text):
        where = f"from {span.start} to {span.end}"
        cause = f"a span runs {where}, which is no part of its {len(unit.text):,} characters."
        raise InputError(file, cause, place)
    return Label(
        unit.id,
        _criterion(span.criterion, file),
        span.label,
        "imported",
        (span.start, span.end),
        tuple(sorted(set(span.blocks))),
        confidence=span.confidence,
    )


def read_labels(edus: Iterable[Edu], units: Iterable[Unit], file: str) -> tuple[Label, ...]:
    """One that is given twice counts once."""
    labels: list[Label] = []
    for edu, unit in zip(edus, units, strict=True):
        labels += _answers(edu, unit, file)
        labels += (_marked(span, unit, file) for span in edu.spans)
    return tuple({label.key: label for label in labels}.values())


def write_labels(edu: Edu, labels: Iterable[Label], multiple: Collection[str]) -> Edu:
    """`labels` are this unit's. The answer to a criterion in `multiple` is always a list."""
    answers = defaultdict(list)
    for label in sorted(labels, key=lambda each: (each.words or (), each.criterion, each.value)):
        if label.words:
            blocks, score = list(label.blocks), own_confidence(label)
            edu.spans.append(Marked(*label.words, label.criterion, label.value, blocks, score))
        else:
            answers[label.criterion].append(label)
    for name, given in answers.items():
        is_list = name in multiple or len(given) > 1
        edu.labels[name] = [each.value for each in given] if is_list else given[0].value
        scores = list(map(own_confidence, given))
        if any(score is not None for score in scores):
            edu.label_confidence[name] = scores if is_list else scores[0]
    return edu
