"""A worker's side of the job table: claiming, running, and recovering what a dead worker held."""

import logging
import time

from django.conf import settings
from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotator.errors import UserError
from annotator.jobs.catalogue import TASKS, ObsoleteError, StoppedError
from annotator.jobs.models import Job, Worker
from annotator.jobs.parts import hand_out
from annotator.jobs.queueing import end_unattended, gather, kept_by, wake
from annotator.notes import taking_notes
from annotator.site.guards import DATABASE_FAULTS
from annotator.text import mend

logger = logging.getLogger(__name__)

MAX_CRASHES = 3
REPORT_SECONDS = 0.3
REWAKE = settings.SILENCE / 3
_HOPELESS = f"This job was cut off {MAX_CRASHES} times. Its worker died, or lost the database."


class _Reporter:
    def __init__(self, row: QuerySet[Job]) -> None:
        self._row = row
        self._stage = ""
        self._last = 0.0

    def __call__(self, stage: str, done: int = 0, total: int | None = None) -> None:
        if stage != self._stage or time.monotonic() - self._last >= REPORT_SECONDS:
            wanted = self._row.filter(state=Job.State.RUNNING, cancelling=False)
            if not wanted.update(stage=stage[:200], done=done, total=total):
                raise StoppedError
            self._stage = stage
            self._last = time.monotonic()


def claim_next(worker: Worker, queue: str) -> Job | None:
    """The oldest queued job. If workers race for it, the conditional update lets one win."""
    while job := Job.objects.filter(state=Job.State.QUEUED, queue=queue).order_by("pk").first():
        unclaimed = Job.objects.filter(pk=job.pk, state=Job.State.QUEUED, run=job.run)
        job.run += 1
        if unclaimed.update(state=Job.State.RUNNING, worker=worker, run=job.run):
            return job
    return None


def run(job: Job) -> None:
    row = Job.objects.filter(pk=job.pk, run=job.run)
    notes: list[str] = []
    try:
        if hand_out(job):
            return
        with taking_notes(notes.append):
            message = TASKS[job.task].run(job.project, _Reporter(row), **job.arguments)
        state = Job.State.DONE
    except StoppedError:
        row = row.filter(state=Job.State.RUNNING)
        state = Job.State.CANCELLED
        message = kept_by(job)
    except ObsoleteError as error:
        state = Job.State.CANCELLED
        message = str(error)
    except UserError as error:
        logger.warning("Job %s failed: %s", job.pk, error, extra={"job": job.pk})
        state = Job.State.FAILED
        message = str(error)
    except DATABASE_FAULTS:
        raise  # not the job's fault: the worker lets go of it, and it is run again
    except Exception as error:
        logger.exception("Job %s failed.", job.pk, extra={"job": job.pk})
        state = Job.State.FAILED
        fault = f"{type(error).__name__}: {error}"
        message = f"An unexpected fault stopped this job ({fault}). The worker's log has more."
    # This also overrules what was recorded while this worker was taken for dead.
    done = Coalesce("total", "done") if state == Job.State.DONE else F("done")
    message = mend("\n".join([message, *notes]))
    row.update(state=state, message=message, finished=timezone.now(), worker=None, done=done)
    if job.parent_id:
        gather()


def release(worker: Worker) -> None:
    """Hand back the jobs of a worker that is leaving."""
    held = worker.jobs.filter(state=Job.State.RUNNING)
    end_unattended(held.filter(cancelling=True))
    held.update(state=Job.State.QUEUED, run=F("run") + 1)
    Worker.objects.filter(pk=worker.pk).delete()


def recover(*, orphans_too: bool = True) -> None:
    """Requeue the jobs of dead workers, and repeat wake-ups that the broker may have lost."""
    now = timezone.now()
    orphans = Job.objects.orphaned()
    if orphans_too and orphans.exists():
        end_unattended(orphans.filter(cancelling=True))
        hopeless = orphans.filter(crashes__gte=MAX_CRASHES - 1)
        hopeless.update(state=Job.State.FAILED, message=_HOPELESS, finished=now)
        orphans.update(
            state=Job.State.QUEUED,
            run=F("run") + 1,
            crashes=F("crashes") + 1,
            woken=now - 2 * REWAKE,
        )
    gather()
    waiting = Job.objects.filter(state=Job.State.QUEUED, woken__lt=now - REWAKE)
    for queue in set(waiting.values_list("queue", flat=True)):
        waiting.filter(queue=queue).update(woken=now)
        wake(queue)
