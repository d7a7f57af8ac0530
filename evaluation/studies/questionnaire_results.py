"""What a study's evaluators said in its questionnaires, by their pseudonyms."""

from collections.abc import Iterator, Sequence
from statistics import mean

from annotator.rubrics.rubric import Answers, Criterion, chosen
from evaluation.protocol.crowd import OCCASIONS, Occasion, Questionnaires
from evaluation.stats.tables import Cell, Column, Row, Table
from evaluation.studies.roster import Entry

_DEFINITION = (
    "Each percentage is of those who answered that question. “Counted” are the evaluators who "
    "judged something and are not excluded."
)


def _given(entry: Entry, occasion: Occasion) -> Answers:
    return getattr(entry.person, occasion) or {}


def _share(label: str, answers: list[list[str]]) -> Cell:
    count = sum(label in each for each in answers)
    return Cell(100 * count / len(answers) if answers else None, len(answers), count)


def _mean(question: Criterion, answers: list[list[str]]) -> Cell:
    inside = {each.label for each in question.options if not each.outside_order}
    points = [int(label) for (label,) in answers if label in inside]
    return Cell(mean(points) if points else None, len(points))


def _rows(question: Criterion, groups: list[list[Answers]]) -> Iterator[Row]:
    answers = [
        [chosen(each[question.name]) for each in group if question.name in each] for group in groups
    ]
    for label in question.labels:
        yield Row([question.label, label], [_share(label, each) for each in answers])
    if question.kind == "scale":
        cells = (_mean(question, each) for each in answers)
        yield Row([question.label, "Mean"], list(cells), unit="mean")


def summaries(asked: Questionnaires, entries: Sequence[Entry]) -> Iterator[Table]:
    counted = [each for each in entries if each.judged and not each.person.excluded]
    columns = [Column("Everyone", "percent"), Column("Counted", "percent")]
    for occasion in OCCASIONS:
        groups = [[_given(each, occasion) for each in group] for group in (entries, counted)]
        closed = (each for each in asked.of(occasion) if each.kind != "text")
        if rows := [row for question in closed for row in _rows(question, groups)]:
            key = f"questionnaire-{occasion}"
            title = f"Answers {occasion} the judging"
            yield Table(
                key, "evaluators", title, _DEFINITION, ["Question", "Answer"], columns, rows
            )


def _questions(asked: Questionnaires) -> list[tuple[Occasion, Criterion]]:
    return [(occasion, each) for occasion in OCCASIONS for each in asked.of(occasion)]


def written_answers(
    asked: Questionnaires, entries: Sequence[Entry]
) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Each question of free text, with who wrote what."""
    for occasion, question in _questions(asked):
        if question.kind == "text":
            texts = ((each, _given(each, occasion).get(question.name)) for each in entries)
            yield question.label, [(str(each.person), str(text)) for each, text in texts if text]


def answer_rows(asked: Questionnaires, entries: Sequence[Entry]) -> list[list[object]]:
    """A header, and a row for each evaluator. Several choices are joined by `|`."""
    questions = _questions(asked)
    rows: list[list[object]] = [
        ["evaluator", "status", *(f"{occasion}_{each.name}" for occasion, each in questions)]
    ]
    for entry in entries:
        values = (_given(entry, occasion).get(each.name) for occasion, each in questions)
        cells = ("|".join(value) if isinstance(value, list) else value for value in values)
        rows.append([str(entry.person), entry.status, *cells])
    return rows
