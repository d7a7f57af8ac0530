from django.db import transaction

from annotator.accounts.models import Membership, Project
from annotator.assignments.slots import lock_pool
from annotator.errors import UserError
from annotator.jobs.catalogue import task
from annotator.jobs.models import Job
from annotator.jobs.queueing import enqueue
from annotator.progress import Progress
from evaluation.reports.reporting import store_report
from evaluation.studies.models import Study


@task("report")
def run_report(project: Project, progress: Progress, study: int) -> str:
    found = Study.objects.filter(project=project, pk=study).first()
    if found is None:
        raise UserError("The study has been removed.")
    store_report(study=found, progress=progress)
    return "The report is ready."


def last_job(study: Study) -> Job | None:
    jobs = study.project.jobs.filter(task=run_report.name, arguments__study=study.pk)
    return jobs.order_by("pk").last()


@transaction.atomic
def queue_report(*, study: Study, member: Membership) -> Job:
    """However many ask at once, there is one job."""
    lock_pool(study)
    if (job := last_job(study)) and job.is_active:
        return job
    return enqueue(
        run_report,
        {"study": study.pk},
        project=study.project,
        title=f"Compute the report of {study}",
        by=member.user,
        route=["study-report", study.pk],
    )
