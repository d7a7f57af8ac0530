"""Queueing, cancelling and retrying jobs."""

import logging
from collections.abc import Sequence
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotator.accounts.models import Project, User
from annotator.errors import ConflictError
from annotator.jobs.catalogue import TASKS
from annotator.jobs.models import Job
from annotator.site.celery import app

logger = logging.getLogger(__name__)

WAKE_TASK = "blocktalk.wake"


def wake(queue: str) -> None:
    """Tell a worker to look at a queue. If the broker is down, workers find the job in the table later."""
    try:
        app.send_task(WAKE_TASK, args=[queue], queue=queue)
    except Exception as error:  # each transport has its own errors, and none may fail the request
        logger.warning("The broker did not take a message: %s", type(error).__name__)


def enqueue(
    task: str,
    arguments: dict[str, Any],
    *,
    project: Project,
    title: str,
    by: User | None,
    route: Sequence[str | int] = (),
    parent: Job | None = None,
) -> Job:
    """`route` is the name of the page that shows the result, then its arguments after the project."""
    job = project.jobs.create(
        task=task,
        arguments=arguments,
        queue=TASKS[task].queue,
        title=title[:300],
        route=list(route),
        created_by=by,
        parent=parent,
    )
    transaction.on_commit(partial(wake, job.queue))
    return job


def cancel(job: Job) -> None:
    """A running task stops at its next report of progress."""
    active = Job.objects.filter(Q(pk=job.pk) | Q(parent=job), state__in=Job.ACTIVE)
    if not active.update(state=Job.State.CANCELLED, finished=timezone.now()):
        raise ConflictError("This job has already ended.")


@transaction.atomic
def retry(job: Job) -> None:
    """The parts that were done stay done."""
    ended = Job.objects.filter(state__in=[Job.State.FAILED, Job.State.CANCELLED])
    fresh = {"stage": "", "done": 0, "total": None, "message": "", "finished": None, "crashes": 0}
    parts = ended.filter(parent=job).update(state=Job.State.QUEUED, woken=timezone.now(), **fresh)
    state = Job.State.SPLIT if parts else Job.State.QUEUED
    if not ended.filter(pk=job.pk).update(state=state, woken=timezone.now(), **fresh):
        raise ConflictError("Only a failed or cancelled job can be tried again.")
    for _ in range(parts or 1):
        transaction.on_commit(partial(wake, job.queue))
