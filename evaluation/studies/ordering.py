"""Carrying out an order: at once if it is small, and otherwise in another process."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from uuid import uuid4

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from msgspec import msgpack

from annotator.accounts.models import Membership, Project, User
from annotator.assignments.models import Pool
from annotator.errors import ConflictError
from annotator.jobs.apart import apart
from annotator.jobs.catalogue import ObsoleteError, StoppedError, task
from annotator.jobs.models import Job, Queue
from annotator.jobs.queueing import enqueue
from annotator.progress import Progress, silent
from annotator.site.guards import DATABASE_FAULTS
from evaluation.studies.changes import GONE, OPENED, Change, as_draft
from evaluation.studies.generator_jobs import queue_generators
from evaluation.studies.growth.orders import Extend, Merge
from evaluation.studies.models import DELETED, Study
from evaluation.studies.orders import ForJob, Order
from evaluation.studies.sweeping import needs_sweeping, sweep
from evaluation.studies.tallies import Tallies
from evaluation.studies.uploads import SMALL

Queued = ForJob | Extend | Merge

DONE = "It is done."
_UNCHANGED = "Nothing was changed."


def is_large(study: Study, order: Order) -> bool:
    return max(order.rows(study.project), study.rows_up_to(SMALL + 1)) > SMALL


def _follow_up(study: Study, by: User | None, progress: Progress) -> None:
    progress("Tidying up")
    if study.state == Pool.State.DRAFT:
        Tallies(study).count_all()
        queue_generators(study, by)
    sweep(study)


def _perform(change: Change, order: Order | str, by: User | None, progress: Progress) -> Any:
    """A job's order comes as the name of its file, so that only this process holds it."""
    if isinstance(order, str):
        with default_storage.open(order) as file:
            order = msgpack.decode(file.read(), type=Queued)
    assert isinstance(order, Order)
    change.progress = progress
    progress("Starting")
    sweep(change.study, change.token)
    outcome = order.run(change)
    change.end()
    _follow_up(change.study, by, progress)
    return outcome


def carry_out(
    study: Study,
    order: Order | str,
    by: User | None,
    call: Callable[[Callable[[Progress], Any]], Any] = lambda work: work(silent),
) -> Any:
    """It returns when that is done, and needs no worker. `call` says in which process to work."""
    change = Change.begin(study, order if isinstance(order, str) else "")
    try:
        return call(partial(_perform, change, order, by))
    except DATABASE_FAULTS:
        raise  # the next change, or a worker's chores, will sweep
    except Exception:
        change.end()
        tidy(study, by)
        raise


def _find(project: Project, study: int) -> Study | None:
    return Study._base_manager.filter(project=project, pk=study).first()


def _obstacle(project: Project, study: int, order: str) -> str:
    found = _find(project, study)
    if found is None or found.published == DELETED:
        return GONE
    if found.published == order:
        return ""
    if found.state != Pool.State.DRAFT:
        return OPENED
    return "" if default_storage.exists(order) else "This is too old to try again. Start afresh."


# Someone is looking at a page that waits for it, so it does not queue behind the generators.
@task("change_study", Queue.RESULTS, obstacle=_obstacle, keeps=_UNCHANGED)
def run_order(project: Project, progress: Progress, study: int, order: str) -> str:
    if obstacle := _obstacle(project, study, order):
        raise ObsoleteError(obstacle)
    job = project.jobs.filter(task=run_order.name, arguments__order=order).first()
    by = job.created_by if job else None
    found = Study._base_manager.get(pk=study)
    outcome = None
    followed_up = False
    if found.published != order:
        try:
            outcome = carry_out(found, order, by, partial(apart, progress=progress))
            followed_up = True
        except StoppedError:
            found.refresh_from_db()
            if found.published != order:
                raise
    if not followed_up:  # it was cut off, or asked to stop, after it had been published
        apart(partial(_follow_up, found, by))
    default_storage.delete(order)
    return str(outcome or DONE)


def jobs_for(study: Study) -> QuerySet[Job]:
    return study.project.jobs.filter(task=run_order.name, arguments__study=study.pk).order_by("pk")


def job_under_way(study: Study) -> Job | None:
    return jobs_for(study).filter(state__in=Job.ACTIVE).first()


def require_idle(study: Study) -> None:
    if job := job_under_way(study):
        raise ConflictError(
            f"The job “{job.title}” is changing this draft. Wait for it to end, or cancel it."
        )


def queue_order(
    member: Membership, study: Study, order: Queued, title: str, route: Sequence[str | int]
) -> Job:
    """However many ask at once, a draft has one such job."""
    name = default_storage.save(f"uploads/{uuid4().hex}", ContentFile(msgpack.encode(order)))
    arguments = {"study": study.pk, "order": name}
    with as_draft(study):
        require_idle(study)
        project = study.project
        return enqueue(
            run_order, arguments, project=project, title=title, by=member.user, route=route
        )


def _sweep(study: Study, progress: Progress) -> None:
    sweep(study)


@task("sweep_study")
def run_sweep(project: Project, progress: Progress, study: int) -> str:
    if found := _find(project, study):
        progress("Deleting")
        apart(partial(_sweep, found))
    return DONE


def tidy(study: Study, by: User | None) -> None:
    """Delete what an edit or a stopped change has left, by a job if there is much."""
    if not needs_sweeping(study):
        return
    if study.rows_up_to(SMALL + 1) <= SMALL:
        sweep(study)
    else:
        title = f"Clear away the unused rows of “{study}”"
        enqueue(run_sweep, {"study": study.pk}, project=study.project, title=title, by=by)
