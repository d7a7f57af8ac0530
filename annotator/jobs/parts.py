"""Sharing a large job among workers, as child jobs."""

from django.db import transaction

from annotator.jobs.catalogue import TASKS, StoppedError
from annotator.jobs.models import Job
from annotator.jobs.queueing import enqueue


def hand_out(job: Job) -> bool:
    """Queue the parts of a job just claimed. False if it is to run whole, or its parts are done."""
    task = TASKS[job.task]
    if task.split is None or job.parent_id or job.children.exists():
        return False
    parts = task.split(job.project, **job.arguments)
    if len(parts) < 2:
        return False
    with transaction.atomic():
        row = Job.objects.filter(pk=job.pk, run=job.run, state=Job.State.RUNNING, cancelling=False)
        if not row.update(state=Job.State.SPLIT, worker=None):
            raise StoppedError
        for number, part in enumerate(parts, 1):
            title = f"Part {number} of {len(parts)}: {job.title}"
            arguments = job.arguments | part
            by = job.created_by
            enqueue(task, arguments, project=job.project, title=title, by=by, parent=job)
    return True
