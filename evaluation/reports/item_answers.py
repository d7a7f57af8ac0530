"""What each person, and each model judge, said of one item."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from annotator.rubrics.rubric import Answers, chosen
from annotator.rubrics.spans import spans_in
from evaluation.reports.files.judgments import answer_labels
from evaluation.reports.files.model_judgments import SOURCES
from evaluation.reports.shown_outputs import marked, output_of
from evaluation.stats.coded import Coded


@dataclass(frozen=True)
class Given:
    criterion: str
    value: str
    stored: str = ""  # if it counts as something else
    marks: list[tuple[str, bool, str]] = field(default_factory=list)


def _given(coded: Coded, item: int, answers: Answers, labels: Mapping[str, str]) -> Iterator[Given]:
    design = coded.study.design
    for criterion in design.rubric.criteria:
        value = answers.get(criterion.name)
        if value is None:
            continue
        if criterion.kind == "spans":
            words = output_of(design.role, coded.items[item].text).words
            marks = marked(words, spans_in(value)) if value else []
            yield Given(criterion.label, "Nothing marked", marks=marks)
            continue
        stored = ", ".join(chosen(value))
        label = labels.get(criterion.name, "").replace("|", ", ") or stored
        yield Given(criterion.label, label, stored if label != stored else "")


def peoples_answers(coded: Coded, item: int) -> list[dict[str, Any]]:
    counted = {question.criterion.name: answer_labels(question) for question in coded.questions}
    found = []
    for row in (coded.item == item).nonzero()[0].tolist():
        labels = {name: each[row] for name, each in counted.items()}
        given = list(_given(coded, item, coded.stored[row], labels))
        sheet = coded.sheets[coded.sheet[row]]
        found.append({"sheet": sheet, "position": coded.position[row] + 1, "given": given})
    return found


def models_answers(coded: Coded, item: int) -> list[dict[str, Any]]:
    pk = coded.items[item].id
    found = []
    for judge in coded.inputs.judges:
        given = list(_given(coded, item, judge.answers.get(pk, {}), {}))
        if pk in judge.scores:
            given.append(Given("Score", f"{judge.scores[pk]:g}"))
        if given:
            found.append({"name": judge.name, "kind": SOURCES[judge.source], "given": given})
    return found
