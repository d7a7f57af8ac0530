"""What a file of answers or scores would add to a study, and adding it."""

from collections import Counter
from heapq import nsmallest
from operator import itemgetter
from statistics import fmean
from typing import Any

from django.db import transaction
from msgspec import Struct

from annotator.assignments.slots import lock_pool
from annotator.errors import ConflictError, InputError
from annotator.notes import notes_so_far
from annotator.progress import Progress, silent
from annotator.rubrics.rubric import Rubric
from annotator.site.batches import write_in_batches
from annotator.wording import counted
from evaluation.judges.answer_files import SCORE, Items, Said, read_answer_file, score_in
from evaluation.judges.cases import require_opened
from evaluation.judges.changes import add_judge, checked_name, judge_named, taken
from evaluation.judges.fitting import Fitter
from evaluation.judges.models import Judge, Verdict
from evaluation.studies.models import Study
from evaluation.studies.previews import LISTED
from evaluation.studies.uploads import SMALL, Upload

Value = Any  # an item's answers, or its score
Unfit = list[Any]  # an item, a criterion and the cause
Finding = tuple[int, str]  # a row's number, and what is wrong with it


class Problems(Struct):
    count: int = 0
    first: list[str] = []

    @classmethod
    def by_row(cls, found: list[Finding]) -> "Problems":
        """They are found item by item, and listed in the order of the file."""
        first = nsmallest(LISTED, found, key=itemgetter(0))
        return cls(len(found), [problem for _, problem in first])


class AnswersPreview(Struct):
    """What a file of a judge's answers, or of a metric's scores, does to a study."""

    file: str
    judge: str
    is_metric: bool
    extends: bool  # whether the study has this judge. What it said of other items stays.
    rows: int
    items: int  # that the study has
    answered: int  # of those, by this file
    by_criterion: dict[str, int]
    conflicting: Problems  # nothing is stored while there are any
    unmatched: Problems  # rows that are left out
    unfit: Problems  # answers that are counted, and left out
    averaged: Problems  # items whose systems have different scores
    notes: list[str]


class _Reading:
    def __init__(self, study: Study, upload: Upload) -> None:
        require_opened(study)
        design = study.design
        name = checked_name(upload.system)
        self._items = Items(study)
        self._file = file = read_answer_file(upload, design.rubric, self._items)
        self._fitter = Fitter(design.rubric, len(design.systems), must_answer=False)
        self.source = Judge.Source.METRIC if file.is_metric else Judge.Source.UPLOAD
        self.found: dict[int, dict[int, tuple[Value, list[Unfit]]]] = {}  # by scenario and item
        self._conflicting: list[Finding] = []
        self._unfit: list[Finding] = []
        self._averaged: list[Finding] = []
        for scenario, items in self._items.of_scenario.items():
            if given := [item for item in items if item in file.cells]:
                scored = {item: self._score(item) for item in given if file.is_metric}
                self.found[scenario] = scored or self._answers(items)
        values = [value for each in self.found.values() for value, _ in each.values()]
        self.preview = AnswersPreview(
            file=upload.name,
            judge=name,
            is_metric=file.is_metric,
            extends=bool(self.extended(study, name)),
            rows=file.rows,
            items=len(self._items.words),
            answered=sum(map(_is_answer, values)),
            by_criterion={} if file.is_metric else _by_criterion(design.rubric, values),
            conflicting=Problems.by_row(self._conflicting),
            unmatched=Problems(len(file.unmatched), file.unmatched[:LISTED]),
            unfit=Problems.by_row(self._unfit),
            averaged=Problems.by_row(self._averaged),
            notes=notes_so_far(),
        )

    def extended(self, study: Study, name: str) -> Judge | None:
        judge = judge_named(study, name)
        if judge and (judge.source != self.source or "evaluator" in judge.provenance):
            raise taken(judge)
        return judge

    def _one(self, item: int, criterion: str, said: list[Said]) -> Any:
        if other := next((each for each in said if each.value != said[0].value), None):
            places = f"{said[0].place} and {other.place}"
            problem = f"{places} differ on {criterion} for item {item}."
            self._conflicting.append((said[0].row, problem))
        return said[0].value

    def _misfit(self, item: int, criterion: str, cause: str) -> Unfit:
        said = self._file.cells[item][criterion][0]
        self._unfit.append((said.row, f"{said.place}: {cause}."))
        return [item, criterion, cause]

    def _score(self, item: int) -> tuple[Value, list[Unfit]]:
        """Systems share an item if their outputs are shown alike, but a metric may part them."""
        said = self._file.cells[item][SCORE]
        systems = dict.fromkeys(each.system for each in said)
        of_system = ([each for each in said if each.system == name] for name in systems)
        cells = [self._one(item, SCORE, own) for own in of_system]
        scores = [score for cell in cells if (score := score_in(cell)) is not None]
        if len(scores) < len(cells):
            cell = next(cell for cell in cells if score_in(cell) is None)
            return None, [self._misfit(item, SCORE, f"{cell[:60]!r} is not a plain number")]
        if len(set(scores)) == 1:
            return scores[0], []
        places = " and ".join(each.place for each in said)
        self._averaged.append((said[0].row, f"{places}: item {item}."))
        return fmean(scores), []

    def _answers(self, items: list[int]) -> dict[int, tuple[Value, list[Unfit]]]:
        cells = self._file.cells
        given = [
            {name: self._one(item, name, said) for name, said in cells.get(item, {}).items()}
            for item in items
        ]
        fitted = self._fitter.fit(given, [self._items.words[item] for item in items])
        found: dict[int, tuple[Value, list[Unfit]]] = {
            item: (answers, [])
            for item, answers in zip(items, fitted.answers, strict=True)
            if item in cells
        }
        for place, criterion, cause in fitted.misfits:
            found[items[place]][1].append(self._misfit(items[place], criterion, cause))
        return found


def _by_criterion(rubric: Rubric, values: list[Value]) -> dict[str, int]:
    counts = Counter(name for answers in values for name in answers)
    return {each.name: counts[each.name] for each in rubric.criteria}


def _is_answer(value: Value) -> bool:
    return value not in (None, {})


def is_large(study: Study, rows: int) -> bool:
    return rows > SMALL or study.rows_up_to(SMALL + 1) > SMALL


def preview_answers(study: Study, upload: Upload, progress: Progress = silent) -> AnswersPreview:
    """The upload's `system` is the judge's name."""
    progress(f"Reading {upload.name}")
    return _Reading(study, upload).preview


def _refuse_useless(preview: AnswersPreview) -> None:
    if conflicts := preview.conflicting.count:
        cause = f"it has {counted(conflicts, 'conflict')}. First, {preview.conflicting.first[0]}"
        raise InputError(preview.file, cause)
    if not preview.answered and not preview.unfit.count:
        cause = " ".join(
            ["none of its answers is for an item of the study.", *preview.unmatched.first[:1]]
        )
        raise InputError(preview.file, cause)


def _merged(judge: Judge, scenario: int, old: Verdict | None, new: dict[int, Any]) -> Verdict:
    values = dict(zip(old.items, old.values, strict=True)) if old else {}
    values |= {item: value for item, (value, _) in new.items()}
    unfit = [each for each in (old.unfit if old else []) if each[0] not in new]
    unfit += [each for _, own in new.values() for each in own]
    verdict = Verdict(judge=judge, scenario_id=scenario, unfit=unfit, misfits=len(unfit))
    verdict.items = list(values)
    verdict.values = list(values.values())
    verdict.answered = sum(map(_is_answer, verdict.values))
    return verdict


def store_answers(study: Study, upload: Upload, progress: Progress = silent) -> AnswersPreview:
    """Its answers replace what the judge said of the same items, so it is safe to run twice."""
    progress(f"Reading {upload.name}")
    reading = _Reading(study, upload)
    preview = reading.preview
    _refuse_useless(preview)
    with transaction.atomic():
        lock_pool(study)
        name = preview.judge
        judge = reading.extended(study, name) or add_judge(study, name, reading.source)
        files = list(dict.fromkeys([*judge.provenance.get("files", []), upload.name]))
        judge.provenance = {"file": upload.name, "files": files[-20:]}
        judge.save(update_fields=["provenance"])

    def write(batch: list[int]) -> None:
        if not judge.touch():
            raise ConflictError(f"{judge} was removed while its answers were being saved.")
        rows = judge.verdicts.filter(scenario__in=batch)
        old = {each.scenario_id: each for each in rows}
        rows.delete()
        Verdict.objects.bulk_create(
            _merged(judge, pk, old.get(pk), reading.found[pk]) for pk in batch
        )

    write_in_batches(reading.found, write)
    return preview
