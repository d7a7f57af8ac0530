from datetime import datetime

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI, url
from annotator.accounts.models import Role
from annotator.jobs import queueing
from annotator.jobs.models import Job, Worker
from annotator.site.api import PAGING, Page, paginate


class JobStatus(Struct):
    id: int
    title: str
    state: str
    stage: str
    done: int
    total: int | None
    message: str
    created: datetime
    no_worker: bool  # the job is waiting, and no worker is running
    url: str
    cancel_url: str | None
    retry_url: str | None
    result_url: str | None
    cancelling: bool  # the job has been asked to stop, and has yet to
    obstacle: str  # why it cannot be tried again


class JobPage(Page[JobStatus]):
    pass


def job_status(job: Job) -> JobStatus:
    queueing.settle_cancellation(job)
    project = job.project
    too_late = job.cancelling and job.state == Job.State.DONE
    stopped = job.state in Job.STOPPED
    obstacle = queueing.obstacle_to(job) if stopped else ""
    status = JobStatus(
        job.pk,
        job.title,
        job.state,
        job.stage,
        job.done,
        job.total,
        f"It was too late to cancel. {job.message}" if too_late else job.message,
        job.created,
        no_worker=job.is_active and not Worker.objects.alive().exists(),
        url=url("api-job", project, job.pk),
        cancel_url=url("api-job-cancel", project, job.pk) if job.is_active else None,
        retry_url=url("api-job-retry", project, job.pk) if stopped and not obstacle else None,
        result_url=url(job.route[0], project, *job.route[1:]) if job.route else None,
        cancelling=job.cancelling and job.is_active,
        obstacle=obstacle,
    )
    if job.state == Job.State.SPLIT:
        parts = list(job.children.values_list("state", flat=True))
        status.state = Job.State.RUNNING
        status.stage = "Parts done"
        status.done = parts.count(Job.State.DONE)
        status.total = len(parts)
    return status


class Jobs(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(
        summary="List jobs, newest first",
        operation_id="jobs_list",
        parameters=PAGING,
        responses=JobPage,
    )
    def get(self, request: Request) -> Response:
        return paginate(request, self.project.jobs.filter(parent=None).order_by("-pk"), job_status)


class OneJob(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(summary="A job's progress", responses=JobStatus)
    def get(self, request: Request, pk: int) -> Response:
        return Response(job_status(get_object_or_404(self.project.jobs, pk=pk)))


class CancelJob(ProjectAPI):
    @extend_schema(summary="Cancel a job", request=None, responses=JobStatus)
    def post(self, request: Request, pk: int) -> Response:
        """Waits a few seconds for a running job to stop.

        If `cancelling` is still true, poll its `url`.
        """
        job = get_object_or_404(self.project.jobs, pk=pk)
        queueing.cancel(job)
        queueing.wait_for_end(job)
        return Response(job_status(job))


class RetryJob(ProjectAPI):
    @extend_schema(summary="Run a failed or cancelled job again", request=None, responses=JobStatus)
    def post(self, request: Request, pk: int) -> Response:
        queueing.retry(get_object_or_404(self.project.jobs, pk=pk))
        return Response(job_status(self.project.jobs.get(pk=pk)))
