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


class JobPage(Page[JobStatus]):
    pass


def job_status(job: Job) -> JobStatus:
    project, state, stage, done, total = job.project, job.state, job.stage, job.done, job.total
    if state == Job.State.SPLIT:
        parts = list(job.children.values_list("state", flat=True))
        state, stage, done, total = Job.State.RUNNING, "Parts done", parts.count(Job.State.DONE), len(parts)
    return JobStatus(
        job.pk,
        job.title,
        state,
        stage,
        done,
        total,
        job.message,
        job.created,
        no_worker=job.is_active and not Worker.objects.alive().exists(),
        url=url("api-job", project, job.pk),
        cancel_url=url("api-job-cancel", project, job.pk) if job.is_active else None,
        retry_url=None if job.is_active or job.state == Job.State.DONE else url("api-job-retry", project, job.pk),
        result_url=url(job.route[0], project, *job.route[1:]) if job.route else None,
    )


class Jobs(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(summary="List jobs, newest first", operation_id="jobs_list", parameters=PAGING, responses=JobPage)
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
        queueing.cancel(get_object_or_404(self.project.jobs, pk=pk))
        return Response(job_status(self.project.jobs.get(pk=pk)))


class RetryJob(ProjectAPI):
    @extend_schema(summary="Run a failed or cancelled job again", request=None, responses=JobStatus)
    def post(self, request: Request, pk: int) -> Response:
        queueing.retry(get_object_or_404(self.project.jobs, pk=pk))
        return Response(job_status(self.project.jobs.get(pk=pk)))
