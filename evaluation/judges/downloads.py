"""The template of items that a judge fills in, and the record of what a chat judge was asked."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from annotator.accounts.models import Project
from annotator.formats.tables import write_csv
from annotator.jobs.results import Kind, Wanted
from annotator.progress import Progress
from evaluation.judges.answer_files import column_of, score_column
from evaluation.judges.cases import cases, require_opened, served
from evaluation.judges.models import Judge
from evaluation.judges.prompts import Telling
from evaluation.protocol.turn_fields import output_fields, turn_fields
from evaluation.studies.models import Study
from evaluation.studies.selectors import study_for_job

_FEW = 100  # scenarios, whose scenes a request can describe unnoticed
_CHUNK = 200


def _rows(study: Study, progress: Progress, *, scenes: bool) -> Iterator[dict[str, Any]]:
    design = study.design
    setting = study.setting
    blanks = dict.fromkeys([*map(column_of, design.rubric.criteria), score_column(design.rubric)])
    total = study.scenarios.count()
    for done, case in enumerate(cases(study, served(study))):
        progress("Listing the items", done, total)
        telling = Telling(case, design, setting) if scenes else None
        scene = telling and telling.scene()
        scenario = case.scenario
        place = {"scenario": done + 1, "game": scenario.item.game.name}
        turn = turn_fields(design.role, scenario.utterance)
        for item, text in zip(case.items, case.texts, strict=True):
            shown: dict[str, Any] = output_fields(design.role, text)
            if telling and design.role == "builder":  # whose `moves` are not on the scene's axes
                shown["in_words"] = telling.candidate(text)
            yield {"item": item, **place, **turn, **shown, **blanks, "scene": scene}


def _write(project: Project, progress: Progress, study: int, extension: str) -> Iterable[bytes]:
    found = study_for_job(project, study)
    rows = _rows(found, progress, scenes=extension == "jsonl")
    if extension == "jsonl":
        return (msgspec.json.encode(row) + b"\n" for row in rows)
    rubric = found.design.rubric
    shown = ["utterance", "text"]
    if found.design.role == "builder":
        shown = ["run", "message", "moves", "text"]
    blanks = [*map(column_of, rubric.criteria), score_column(rubric)]
    header = ["item", "scenario", "game", *shown, *blanks]
    return [write_csv(header, ([row.get(name) for name in header] for row in rows))]


def _stamp(project: Project, study: int, **_: str) -> object:
    found = study_for_job(project, study)
    return found.design_data, found.contents_stamp(), project.games.stamp()


def _is_small(project: Project, study: int, **_: str) -> bool:
    return not served(study_for_job(project, study))[_FEW:].exists()


TEMPLATE = Kind("judge-template", bytes, _write, _stamp, _is_small)


def template_of(study: Study, extension: str) -> Wanted[bytes]:
    require_opened(study)
    title = f"Write the items of “{study}” for a judge"
    route = ("study-judges", study.pk)
    return TEMPLATE.of(study.project, title, route, study=study.pk, extension=extension)


def replies_of(judge: Judge) -> Iterator[bytes]:
    """JSON Lines, one for each request that a chat judge answered or skipped."""
    role = judge.study.design.role
    keys = list(judge.verdicts.order_by("scenario__item__position").values_list("pk", flat=True))
    names = ("items", "values", "unfit", "reason", "asked", "prompt", "reply")
    for start in range(0, len(keys), _CHUNK):
        rows = judge.verdicts.filter(pk__in=keys[start : start + _CHUNK])
        rows = rows.order_by("scenario__item__position")
        for game, code, *rest in rows.values_list(
            "scenario__item__game__name", "scenario__utterance", *names
        ):
            line = {"game": game, **turn_fields(role, code), **dict(zip(names, rest, strict=True))}
            line["answers"] = line.pop("values")
            yield msgspec.json.encode(line) + b"\n"
