"""Reading a table of a judge's answers or a metric's scores."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from annotator.errors import InputError
from annotator.formats.tables import Row, read_table
from annotator.formats.tables.nested import nested_in
from annotator.rubrics.rubric import Criterion, Rubric
from annotator.spelling import caseless, fold, tidy
from annotator.world.turns import BuilderTurn, turn_in_words
from evaluation.judges.cases import judged_items
from evaluation.judges.fitting import criterion_names
from evaluation.studies.marking import words_of
from evaluation.studies.models import Candidate, Study
from evaluation.studies.uploads import Upload

SCORE = "score"  # as a criterion's name, among a metric's misfits

_KEY = "item or game"
_TURNS = ("utterance", "run", "message")
_COLUMNS = {
    _KEY: ("item", "item id", "game", "game id", "dialogue"),
    "item": ("item id",),
    "game": ("game id", "dialogue"),
    "system": ("system name",),
    **dict.fromkeys((*_TURNS, "criterion", "value"), ()),
}
# With the template's other columns.
_RESERVED = {
    *(fold(name) for column, others in _COLUMNS.items() for name in (column, *others)),
    *("scenario", "scene", "text", "moves", "inwords", "metricscore"),
}
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")


def column_of(criterion: Criterion) -> str:
    return f"answer_{criterion.name}" if fold(criterion.name) in _RESERVED else criterion.name


def score_column(rubric: Rubric) -> str:
    return "metric_score" if SCORE in criterion_names(rubric) else SCORE


def score_in(cell: str) -> float | None:
    """A decimal comma is read, unless it could as well part thousands."""
    text = tidy(cell).replace("−", "-")
    try:
        score = float(text.replace(",", "."))
    except ValueError:
        return None
    return score if math.isfinite(score) and not _THOUSANDS.fullmatch(text) else None


class Items:
    """Those that a judge can answer, and the two ways in which a row can name one."""

    def __init__(self, study: Study) -> None:
        self._role = study.design.role
        self.words: dict[int, str] = {}
        self.of_scenario: defaultdict[int, list[int]] = defaultdict(list)
        shown = judged_items(study.scenarios.all())
        for pk, scenario, text in shown.order_by("pk").values_list("pk", "scenario", "text"):
            self.words[pk] = words_of(text, self._role)
            self.of_scenario[scenario].append(pk)
        self._of_output: defaultdict[tuple[str, int, str], list[int]] = defaultdict(list)
        outputs = Candidate.objects.filter(study=study, shown__isnull=False)
        for game, code, system, pk in outputs.values_list(
            "game__name", "utterance", "system", "shown"
        ):
            if pk in self.words:
                self._of_output[caseless(game), code, caseless(system)].append(pk)

    def _code(self, row: Row) -> int:
        kinds = _TURNS[:1] if self._role == "architect" else _TURNS[1:]
        given = [kind for kind in kinds if row.cells.get(kind, "").strip()]
        if len(given) != 1 or not all(
            row.cells.get(each, "").strip() for each in ("game", "system")
        ):
            raise row.error(
                f"it needs `item`, or else `game`, `{'` or `'.join(kinds)}` and `system`."
            )
        number = row.whole_number(given[0])
        if self._role == "architect":
            return number
        return BuilderTurn("run" if given == ["run"] else "message", number).code

    def named_by(self, row: Row) -> list[int]:
        """An output that was judged again beside a new system is two items. Raises InputError."""
        if row.cells.get("item", "").strip():
            if (item := row.whole_number("item")) not in self.words:
                raise row.error(f"the study has no item {item} to judge.")
            return [item]
        code = self._code(row)
        game = row.cells["game"].strip()
        system = row.cells["system"].strip()
        if found := self._of_output.get((caseless(game), code, caseless(system))):
            return found
        turn = turn_in_words(self._role, code)
        raise row.error(f"the study shows no output of “{system[:60]}” for {game[:60]}, {turn}.")


@dataclass
class Said:
    """One cell's answer."""

    row: int  # counts the file's rows
    place: str
    system: str  # if the row named its item by way of one
    value: Any


@dataclass
class AnswerFile:
    rows: int
    is_metric: bool = False
    cells: dict[int, dict[str, list[Said]]] = field(default_factory=dict)  # by item and criterion
    unmatched: list[str] = field(default_factory=list)


def _columns(rubric: Rubric, name: str) -> dict[str, tuple[str, ...]]:
    """A metric's column may also bear the metric's name."""
    names = criterion_names(rubric)
    columns = dict(_COLUMNS)
    for criterion in rubric.criteria:
        label = fold(criterion.label)
        is_free = label not in _RESERVED and names.get(label) == criterion.name
        columns[column_of(criterion)] = (criterion.label,) if is_free else ()
    is_free = fold(name) not in {*_RESERVED, *names}
    return columns | {score_column(rubric): (name,) if is_free else ()}


def _cells(row: Row, rubric: Rubric, names: dict[str, str]) -> Iterator[tuple[Criterion, str]]:
    """A column for each criterion, or a row for each, as the export of judgments has."""
    named = names.get(fold(row.cells.get("criterion", "")))
    for criterion in rubric.criteria:
        column = "value" if criterion.name == named else column_of(criterion)
        if cell := row.cells.get(column, "").strip():
            yield criterion, cell


def _answers(row: Row, rubric: Rubric, names: dict[str, str]) -> dict[str, Any]:
    answers: dict[str, Any] = {}
    for criterion, cell in _cells(row, rubric, names):
        is_list = criterion.kind in ("multiple", "spans") and cell not in criterion.labels
        nested = nested_in(cell) if is_list else None
        answers[criterion.name] = cell if nested is None else nested
    return answers


def read_answer_file(upload: Upload, rubric: Rubric, items: Items) -> AnswerFile:
    """The upload's `system` is the judge's name."""
    lists = [column_of(each) for each in rubric.criteria if each.kind in ("multiple", "spans")]
    columns = _columns(rubric, upload.system)
    rows = read_table(upload.data, upload.name, columns, [_KEY], nested=[*lists, "value"])
    names = criterion_names(rubric)
    answers = [_answers(row, rubric, names) for row in rows]
    scores = [row.cells.get(score_column(rubric), "").strip() for row in rows]
    if any(answers) and any(scores):
        raise InputError(upload.name, "it has both answers and scores. Give each its own file.")
    if not (any(answers) or any(scores)):
        wanted = ", ".join(map(column_of, rubric.criteria))
        cure = f"Fill in any of the columns {wanted}, or for a metric {score_column(rubric)}."
        raise InputError(upload.name, f"it has no answers. {cure}")
    file = AnswerFile(len(rows), is_metric=any(scores))
    for number, (row, given, score) in enumerate(zip(rows, answers, scores, strict=True)):
        try:
            named = items.named_by(row)
            if (asked := row.cells.get("criterion", "").strip()) and fold(asked) not in names:
                raise row.error(f"the rubric has no criterion “{asked[:60]}”.")
        except InputError as error:
            file.unmatched.append(f"{error.place}: {error.cause}")
            continue
        system = "" if row.cells.get("item", "").strip() else caseless(row.cells["system"])
        for item in named:
            for criterion, value in ({SCORE: score} if score else given).items():
                said = Said(number, row.place, system, value)
                file.cells.setdefault(item, {}).setdefault(criterion, []).append(said)
    return file
