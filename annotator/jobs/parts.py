"""Sharing a large job among workers, as child jobs."""

from django.db import transaction
from django.utils import timezone

from annotator.jobs.catalogue import TASKS
from annotator.jobs.models import Job
from annotator.jobs.queueing import enqueue, wake


def hand_out(job: Job) -> bool:
    """Queue the parts of a job that has just been claimed. False if it is to run whole, or its parts are done."""
    split = TASKS[job.task].split
    if split is None or job.parent_id or job.children.exists():
        return False
    parts = split(job.project, **job.arguments)
    if len(parts) < 2:
        return False
    with transaction.atomic():
        if Job.objects.filter(pk=job.pk, run=job.run, state=Job.State.RUNNING).update(
            state=Job.State.SPLIT, worker=None
        ):
            for number, part in enumerate(parts, 1):
                title = f"Part {number} of {len(parts)}: {job.title}"
                enqueue(job.task, job.arguments | part, project=job.project, title=title, by=job.created_by, parent=job)
    return True


def gather() -> None:
    """A job whose parts have all ended goes back to the queue, or fails with the first part that did."""
    waiting = Job.objects.filter(state=Job.State.SPLIT)
    for job in waiting.exclude(children__state__in=Job.ACTIVE):
        row = waiting.filter(pk=job.pk)
        if failed := job.children.exclude(state=Job.State.DONE).order_by("pk").first():
            message = failed.message or "One of its parts was cancelled."
            row.update(state=Job.State.FAILED, message=message, finished=timezone.now())
        elif row.update(state=Job.State.QUEUED, woken=timezone.now()):
            wake(job.queue)
