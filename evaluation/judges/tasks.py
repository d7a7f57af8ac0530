"""The judges' jobs, and how each is queued."""

from functools import partial
from typing import Any
from uuid import uuid4

import msgspec
from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from annotator.accounts.models import Project, User
from annotator.assignments.slots import lock_pool
from annotator.errors import UserError
from annotator.jobs.apart import apart
from annotator.jobs.catalogue import ObsoleteError, task
from annotator.jobs.chores import chore
from annotator.jobs.models import Job, Queue
from annotator.jobs.queueing import enqueue
from annotator.progress import Progress, silent
from annotator.wording import counted
from evaluation.judges import downloads, waiting  # noqa: F401  # their kinds of result
from evaluation.judges.asking import REMOVED, ask_judge, try_judge, unasked
from evaluation.judges.cases import require_opened
from evaluation.judges.changes import (
    checked_name,
    forget_unanswered,
    require_endpoint,
    sweep_removed,
)
from evaluation.judges.models import Judge
from evaluation.judges.prompts import JudgeChat
from evaluation.judges.standing import judge_row
from evaluation.judges.uploading import AnswersPreview, store_answers
from evaluation.studies.changes import GONE
from evaluation.studies.models import Study
from evaluation.studies.selectors import study_for_job

chore(sweep_removed)


def _paying(project: Project, judge: int) -> QuerySet[Job]:
    jobs = project.jobs.filter(task=run_judge.name, arguments__judge=judge)
    return jobs.filter(state__in=Job.ACTIVE, cancelling=False)


def _no_judge_or_twin(project: Project, study: int, judge: int) -> str:
    """Two jobs would pay for the same replies. One that is tried again is already active."""
    if _paying(project, judge).count() > 1:
        return "Another job is already asking this judge."
    return "" if Judge.objects.filter(pk=judge).exists() else REMOVED


# It is not split, so that one worker keeps the endpoint's pace.
@task("judge", Queue.SLOW, obstacle=_no_judge_or_twin, keeps="The answers so far are kept.")
def run_judge(project: Project, progress: Progress, study: int, judge: int) -> str:
    try:
        ask_judge(judge=Judge(pk=judge), progress=progress)
    except IntegrityError:  # the demo can be removed meanwhile
        if Study.objects.filter(pk=study).exists():
            raise
        raise ObsoleteError(GONE) from None
    return str(judge_row(study_for_job(project, study), judge) or REMOVED)


def queue_judge(judge: Judge, by: User | None, *, again: bool = False) -> None:
    """For the scenarios that it lacks. `again` adds those of which it has answered nothing."""
    if not judge.chat:
        raise UserError(f"{judge} is not a chat model. Upload its other answers under its name.")
    if again:
        forget_unanswered(judge)
    study = judge.study
    with transaction.atomic():
        lock_pool(study)
        if unasked(judge).exists() and not _paying(study.project, judge.pk).exists():
            given = {"study": study.pk, "judge": judge.pk}
            title = f"Have {judge} judge “{study}”"
            route = ("study-judges", study.pk)
            enqueue(run_judge, given, project=study.project, title=title, by=by, route=route)


# On the quick queue, since someone is waiting and the slow one may be busy for hours.
@task("try_judge")
def run_trial(
    project: Project, progress: Progress, study: int, name: str, chat: Any, number: int, key: str
) -> str:
    settings = msgspec.convert(chat, JudgeChat)
    answer = try_judge(
        study=study_for_job(project, study),
        name=name,
        chat=settings,
        number=number,
        key=key,
        progress=progress,
    )
    said = f"It replied: {answer.text}" if answer.text else f"There is no reply: {answer.reason}."
    return f"{said}\nTokens: {answer.usage}."


def queue_trial(study: Study, name: str, chat: JudgeChat, number: int, by: User | None) -> Job:
    require_opened(study)
    require_endpoint(chat)
    if number > (size := study.scenarios.count()):
        raise UserError(f"There is no scenario {number:,} to try. The study has {size:,}.")
    name = checked_name(name)
    given = {"study": study.pk, "name": name, "chat": msgspec.to_builtins(chat), "number": number}
    title = f"Try the judge {name} on scenario {number:,} of “{study}”"
    arguments = given | {"key": f"trial-{uuid4().hex}"}
    return enqueue(run_trial, arguments, project=study.project, title=title, by=by)


def _store(project: Project, study: int, key: str, progress: Progress) -> AnswersPreview:
    upload = waiting.waiting_upload(study, key)
    stored = store_answers(study_for_job(project, study), upload, progress)
    waiting.discard(study, key)
    return stored


def _outcome(stored: AnswersPreview) -> str:
    what = "scores" if stored.is_metric else "answers"
    unfit = f", and counted {stored.unfit.count:,} that did not fit" if stored.unfit.count else ""
    return f"Saved the {what} of {stored.judge} for {counted(stored.answered, 'item')}{unfit}."


@task("judge_answers")
def run_store(project: Project, progress: Progress, study: int, key: str) -> str:
    return _outcome(apart(partial(_store, project, study, key), progress))


def use_waiting(study: Study, key: str, by: User | None) -> str:
    """Says what came of it, unless it is so large that a job does it."""
    project = study.project
    if waiting.is_small(project, study.pk, key):
        return _outcome(_store(project, study.pk, key, silent))
    given = {"study": study.pk, "key": key}
    if not project.jobs.filter(task=run_store.name, arguments=given, state__in=Job.ACTIVE).exists():
        title = f"Add a judge's answers to “{study}”"
        route = ("study-judges", study.pk)
        enqueue(run_store, given, project=project, title=title, by=by, route=route)
    return ""


def jobs_of(study: Study) -> list[Job]:
    """Those under way, and each judge's latest if it stopped short."""
    names = (run_judge.name, run_store.name)
    jobs = study.project.jobs.filter(task__in=names, arguments__study=study.pk).order_by("-pk")
    judges = set(Judge.objects.filter(study=study).values_list("pk", flat=True))
    latest: dict[int | None, Job] = {}
    for job in jobs[:100]:
        latest.setdefault(job.arguments.get("judge"), job)
    shown = (job for judge, job in latest.items() if judge is None or judge in judges)
    return [job for job in shown if job.state != Job.State.DONE and not job.dismissed]
