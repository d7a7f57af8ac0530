from typing import Any

from django.core.exceptions import ObjectDoesNotExist

from annotator.accounts.models import Project, User
from annotator.jobs.catalogue import ObsoleteError, task
from annotator.jobs.models import Queue
from annotator.jobs.queueing import enqueue
from annotator.predictors import MODELS
from annotator.progress import Progress
from annotator.wording import counted
from evaluation.studies.drafts import missing_outputs
from evaluation.studies.generating import fill_study, generating_system
from evaluation.studies.models import Study

PART = 250  # scenarios in one part of a large job

_STUDY_GONE = "The study has been deleted."
_KEPT = "The utterances that it had saved are kept."


def _parts(project: Project, study: int, system: str) -> list[dict[str, Any]]:
    found = Study.objects.filter(project=project, pk=study).first()
    if not found or len(missing_outputs(found).get(system, ())) <= PART:
        return []
    starts = range(0, found.scenarios.count(), PART)
    return [{"start": start, "end": start + PART} for start in starts]


def _no_system(project: Project, study: int, system: str, **_: int) -> str:
    try:
        generating_system(Study.objects.get(project=project, pk=study), system)
    except Study.DoesNotExist:
        return _STUDY_GONE
    except ObsoleteError as error:
        return str(error)
    return ""


def _fill(project: Project, progress: Progress, study: int, system: str, **part: int) -> str:
    try:
        found = Study.objects.get(project=project, pk=study)
        fill_study(study=found, name=system, progress=progress, **part)
    except ObjectDoesNotExist:  # it can also go while it is being filled
        if Study.objects.filter(pk=study).exists():
            raise
        raise ObsoleteError(_STUDY_GONE) from None
    count = found.candidates.filter(system=system).count()
    return f"{system} has {counted(count, 'utterance')}."


run_generate = task("generate", split=_parts, obstacle=_no_system, keeps=_KEPT)(_fill)
# This one is not split, so that one worker keeps the endpoint's pace.
run_metered = task("chat", Queue.SLOW, obstacle=_no_system, keeps=_KEPT)(_fill)


def queue_generators(study: Study, by: User | None) -> None:
    """One job for each generator that has scenarios left."""
    missing = missing_outputs(study)
    for system in study.design.systems:
        model = MODELS.entries.get(system.generator or "")
        if model and missing[system.name]:
            fill = run_metered if model.metered else run_generate
            arguments = {"study": study.pk, "system": system.name}
            title = f"Fill “{study}” with {system.name}"
            route = ("study", study.pk)
            enqueue(fill, arguments, project=study.project, title=title, by=by, route=route)
