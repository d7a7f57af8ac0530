"""Sharing a large job among workers, as child jobs."""

from django.db import transaction

from annotator.jobs.catalogue import TASKS, StoppedError
from annotator.jobs.models import Job
from annotator.jobs.queueing import enqueue


def hand_out(job: Job) -> bool:
    """Queue the parts of a job that has just been claimed. False if it is to run whole, or its parts are done."""
    split = TASKS[job.task].split
    if split is None or job.parent_id or job.children.exists():
        return False
    parts = split(job.project, **job.arguments)
    if len(parts) < 2:
        return False
    with transaction.atomic():
        row = Job.objects.filter(pk=job.pk, run=job.run, state=Job.State.RUNNING, cancelling=False)
        if not row.update(state=Job.State.SPLIT, worker=None):
            raise StoppedError
        for number, part in enumerate(parts, 1):
            title = f"Part {number} of {len(parts)}: {job.title}"
            enqueue(job.task, job.arguments | part, project=job.project, title=title, by=job.created_by, parent=job)
    return True
