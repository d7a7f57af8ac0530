"""Getting a plan without reading a large pilot or corpus in the web process."""

from typing import Any

import msgspec
from django.db.models import Count, Max

from annotator.accounts.models import Project
from annotator.jobs.results import Kind, Wanted
from annotator.progress import Progress
from evaluation.reports.planning.plans import Plan, Wish, make_plan
from evaluation.reports.reporting import is_small
from evaluation.reports.stamps import answers_stamp, study_in
from evaluation.studies.models import Study
from evaluation.studies.sizing import MOST_TO_REVIEW

_FEW_GAMES = 1000


def _compute(project: Project, progress: Progress, study: int, **wish: Any) -> Plan:
    progress("Simulating studies")
    pilot = study_in(project, wish["pilot"]) if wish["pilot"] else None
    return make_plan(study_in(project, study), Wish(**wish), pilot)


def _stamp(project: Project, study: int, pilot: int | None, **_: object) -> object:
    studies = [answers_stamp(study_in(project, pk)) for pk in (study, pilot) if pk]
    return studies, project.games.aggregate(Count("pk"), Max("current"))


def _is_small(project: Project, study: int, pilot: int | None, **wish: object) -> bool:
    if pilot and not is_small(project, pilot):
        return False
    if wish["difference"] and project.games.count() > _FEW_GAMES:
        return False
    return not study_in(project, study).scenarios.all()[MOST_TO_REVIEW:].exists()


PLAN = Kind("study-plan", Plan, _compute, _stamp, _is_small)


def plan_of(study: Study, wish: Wish) -> Wanted[Plan]:
    title = f"Plan the size of {study}"
    arguments = msgspec.structs.asdict(wish)
    return PLAN.of(study.project, title, ("study-plan", study.pk), study=study.pk, **arguments)
