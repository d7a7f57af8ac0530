"""The jobs that fill a draft with its models' outputs."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
from typing import Any
from uuid import uuid4

import msgspec
from django.core.exceptions import ObjectDoesNotExist
from django.db import IntegrityError
from django.db.models import QuerySet

from annotator.accounts.models import Project, User
from annotator.errors import ConflictError, UserError
from annotator.jobs.catalogue import ObsoleteError, task
from annotator.jobs.models import Job, Queue
from annotator.jobs.queueing import enqueue
from annotator.predictors import MODELS
from annotator.progress import Progress
from evaluation.protocol.chat import Chat
from evaluation.protocol.design import System
from evaluation.studies.changes import GONE
from evaluation.studies.chats.asking import FINISHING, ask_for_study, outcome_of, try_scenario
from evaluation.studies.chats.exchanges import skipped_keys
from evaluation.studies.generating import count_in_words, fill_study, generating_system, output_word
from evaluation.studies.models import Study
from evaluation.studies.tallies import Tallies

PART = 250  # scenarios in one part of a large job
MOST_PARTS = 40  # since they are queued in one transaction

_KEPT = "The utterances that it had saved are kept."


def _parts(project: Project, study: int, system: str) -> list[dict[str, Any]]:
    found = Study.objects.filter(project=project, pk=study).first()
    tallies = Tallies(found) if found else None
    if not tallies or tallies.missing().get(system, 0) <= PART:
        return []
    size = max(PART, ceil(tallies.size / MOST_PARTS))
    return [{"start": start, "end": start + size} for start in range(0, tallies.size, size)]


def _no_system(project: Project, study: int, system: str, **_: int) -> str:
    try:
        generating_system(Study.objects.get(project=project, pk=study), system)
    except Study.DoesNotExist:
        return GONE
    except ObsoleteError as error:
        return str(error)
    return ""


def _chat_jobs(project: Project, study: int, system: str) -> QuerySet[Job]:
    arguments = {"study": study, "system": system}
    return project.jobs.filter(task=run_metered.name, arguments=arguments).order_by("pk")


def _count_paying(project: Project, study: int, system: str) -> int:
    """Two such jobs, on two workers, would pay for the same replies."""
    active = _chat_jobs(project, study, system).filter(state__in=Job.ACTIVE, cancelling=False)
    return active.exclude(state=Job.State.RUNNING, stage=FINISHING).count()


def _no_system_or_twin(project: Project, study: int, system: str) -> str:
    """A job that is being tried again is already active, and counts as one."""
    if _count_paying(project, study, system) > 1:
        return f"Another job is already asking {system} for what it lacks."
    return _no_system(project, study, system)


@contextmanager
def _working_on(project: Project, study: int) -> Iterator[Study]:
    try:
        yield Study.objects.get(project=project, pk=study)
    except (ObjectDoesNotExist, IntegrityError, ConflictError):  # it can go meanwhile
        if Study.objects.filter(pk=study).exists():
            raise
        raise ObsoleteError(GONE) from None


@task("generate", split=_parts, obstacle=_no_system, keeps=_KEPT)
def run_generate(project: Project, progress: Progress, study: int, system: str, **part: int) -> str:
    with _working_on(project, study) as found:
        fill_study(study=found, name=system, progress=progress, **part)
    if not part:
        Tallies(found).count_all()
    return count_in_words(found, system)


# This one is not split, so that one worker keeps the endpoint's pace.
@task("chat", Queue.SLOW, obstacle=_no_system_or_twin, keeps=_KEPT)
def run_metered(project: Project, progress: Progress, study: int, system: str) -> str:
    with _working_on(project, study) as found:
        ask_for_study(study=found, name=system, progress=progress)
    return outcome_of(found, system)


# On the quick queue, since someone is waiting and the slow one may be busy for hours.
@task("try_chat")
def run_trial(
    project: Project, progress: Progress, study: int, system: str, chat: Any, number: int, key: str
) -> str:
    settings = msgspec.convert(chat, Chat)
    with _working_on(project, study) as found:
        answer = try_scenario(
            study=found, name=system, chat=settings, number=number, key=key, progress=progress
        )
    said = f"There is no {output_word(found.design.role)}: {answer.reason}"
    if answer.text:
        said = f"It said “{answer.text}”"
    return f"{said}. Tokens: {answer.usage}."


def queue_trial(study: Study, system: System, number: int, by: User | None) -> str:
    """Returns the key under which its answer will be kept."""
    assert system.chat
    MODELS.find("chat", "generator")
    system.chat.require_role(study.design.role)
    if number > (size := Tallies(study).size):
        raise UserError(f"There is no scenario {number:,} to try. The study has {size:,}.")
    key = f"trial-{uuid4().hex}"
    chat = msgspec.to_builtins(system.chat)
    given = {"study": study.pk, "system": system.name, "chat": chat, "number": number, "key": key}
    title = f"Try {system.name} on scenario {number:,} of “{study}”"
    enqueue(run_trial, given, project=study.project, title=title, by=by)
    return key


def _may_pay(study: Study, system: str, is_asked_for: bool) -> bool:
    """Whoever cancelled a job does not expect another edit to spend money on it."""
    if _count_paying(study.project, study.pk, system):
        return False
    latest = _chat_jobs(study.project, study.pk, system).last()
    return is_asked_for or not (latest and latest.cancelling)


def queue_generators(study: Study, by: User | None, asked_for: str = "") -> None:
    """One job for each generator that has scenarios left.

    A chat system whose job was cancelled gets one only if `asked_for` names it.
    """
    missing = Tallies(study).missing()
    for system in study.design.systems:
        model = MODELS.entries.get(system.generator or "")
        if model and missing.get(system.name, 0) > len(skipped_keys(study, system)):
            fill = run_metered if model.metered else run_generate
            arguments = {"study": study.pk, "system": system.name}
            if model.metered and not _may_pay(study, system.name, system.name == asked_for):
                continue
            title = f"Fill “{study}” with {system.name}"
            route = ("study", study.pk)
            enqueue(fill, arguments, project=study.project, title=title, by=by, route=route)
