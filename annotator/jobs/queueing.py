"""Queueing, cancelling and retrying jobs."""

import logging
from collections.abc import Sequence
from functools import partial
from time import monotonic, sleep
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.accounts.models import Project, User
from annotator.errors import ConflictError
from annotator.jobs.catalogue import TASKS, Task
from annotator.jobs.models import Job
from annotator.site.celery import app

logger = logging.getLogger(__name__)

WAKE_TASK = "blocktalk.wake"
STOPPING_SECONDS = 5  # that a request to cancel waits for the job to end

_CUT_OFF = "Its worker had stopped without a word, so it may already have saved its result."
_FRESH = {
    "stage": "",
    "done": 0,
    "total": None,
    "message": "",
    "finished": None,
    "crashes": 0,
    "cancelling": False,
    "dismissed": False,
}


def wake(queue: str) -> None:
    """Tell a worker to look at a queue.

    If the broker is down, workers find the job in the table later.
    """
    try:
        app.send_task(WAKE_TASK, args=[queue], queue=queue)
    except Exception as error:  # each transport has its own errors, and none may fail the request
        logger.warning("The broker did not take a message: %s", type(error).__name__)


def enqueue(
    task: Task,
    arguments: dict[str, Any],
    *,
    project: Project,
    title: str,
    by: User | None,
    route: Sequence[str | int] = (),
    parent: Job | None = None,
) -> Job:
    """`route` names the page that shows the result, then its arguments after the project."""
    job = project.jobs.create(
        task=task.name,
        arguments=arguments,
        queue=task.queue,
        title=title[:300],
        route=list(route),
        created_by=by,
        parent=parent,
    )
    transaction.on_commit(partial(wake, job.queue))
    return job


def kept_by(job: Job) -> str:
    return TASKS[job.task].keeps if job.task in TASKS else ""


def end_unattended(jobs: QuerySet[Job]) -> None:
    """Cancel jobs that no worker has in hand.

    One that has a stage was cut off, and nobody saw where.
    """
    for job in jobs.all():
        message = (kept_by(job) or _CUT_OFF) if job.stage else ""
        row = jobs.filter(pk=job.pk)
        row.update(state=Job.State.CANCELLED, message=message, finished=timezone.now())


def gather() -> None:
    """A job whose parts have all ended goes back to the queue, or ends as the first that was not
    done."""
    waiting = Job.objects.filter(state=Job.State.SPLIT)
    for job in waiting.exclude(children__state__in=Job.ACTIVE):
        row = waiting.filter(pk=job.pk)
        parts = job.children.order_by("pk")
        undone = parts.exclude(state=Job.State.DONE)
        if part := undone.filter(state=Job.State.FAILED).first() or undone.first():
            message = part.message or kept_by(job)
            row.update(state=part.state, message=message, finished=timezone.now())
        elif row.update(state=Job.State.QUEUED, woken=timezone.now()):
            wake(job.queue)


@transaction.atomic
def _ask_to_stop(job: Job) -> None:
    job = Job.objects.select_for_update(no_key=True).get(pk=job.pk)
    only_sums_up = job.children.exists() and not job.children.exclude(state=Job.State.DONE).exists()
    if job.state == Job.State.DONE or only_sums_up:
        raise ConflictError("It is too late to cancel this job: its work is done.")
    active = Job.objects.filter(Q(pk=job.pk) | Q(parent=job), state__in=Job.ACTIVE)
    if not active.update(cancelling=True):
        raise ConflictError("This job has already ended.")
    end_unattended(active.filter(state=Job.State.QUEUED))
    end_unattended(active.orphaned())


def cancel(job: Job) -> None:
    """A running task is only asked to stop.

    It does at its next report of progress, unless it is done first.
    """
    _ask_to_stop(job)
    gather()


def settle_cancellation(job: Job) -> None:
    """End a job whose worker died after it was asked to stop. No other worker may be running."""
    if not (job.cancelling and job.is_active):
        return
    end_unattended(Job.objects.filter(Q(pk=job.pk) | Q(parent=job), cancelling=True).orphaned())
    gather()
    job.refresh_from_db()


def wait_for_end(job: Job) -> None:
    """Most tasks stop within a moment, so whoever cancelled one can be told how it ended."""
    deadline = monotonic() + STOPPING_SECONDS
    job.refresh_from_db()
    while job.is_active and monotonic() < deadline:
        sleep(0.1)
        job.refresh_from_db()


def obstacle_to(job: Job) -> str:
    """Why it is of no use to try this job again, if it is not."""
    find = TASKS[job.task].obstacle if job.task in TASKS else None
    return find(job.project, **job.arguments) if find else ""


@transaction.atomic
def retry(job: Job) -> None:
    """The parts that were done stay done."""
    ended = Job.objects.filter(state__in=Job.STOPPED)
    parts = ended.filter(parent=job).update(state=Job.State.QUEUED, woken=timezone.now(), **_FRESH)
    state = Job.State.SPLIT if parts else Job.State.QUEUED
    if not ended.filter(pk=job.pk).update(state=state, woken=timezone.now(), **_FRESH):
        raise ConflictError("Only a failed or cancelled job can be tried again.")
    # Asked with the row locked, so that its files cannot be cleared meanwhile.
    if obstacle := obstacle_to(job):
        raise ConflictError(obstacle)
    for _ in range(parts or 1):
        transaction.on_commit(partial(wake, job.queue))


def dismiss(job: Job) -> None:
    """Take a failure off every manager's home page. The Jobs page keeps it."""
    Job.objects.filter(pk=job.pk, state=Job.State.FAILED).update(dismissed=True)
