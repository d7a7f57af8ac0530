from datetime import datetime

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI, url
from annotator.jobs.api import JobStatus, job_status
from annotator.site.api import PAGING, Page, body, paginate
from evaluation.releases.models import Release, ReleaseFacts
from evaluation.releases.plans import ReleasePlan
from evaluation.releases.tasks import queue_release
from evaluation.releases.views import find_release, send_release


class ReleaseRow(Struct):
    """`size` and `sha256` are those of its zip."""

    id: int
    name: str
    created: datetime
    size: int
    sha256: str
    facts: ReleaseFacts
    download_url: str


class ReleasePage(Page[ReleaseRow]):
    pass


class Releases(ProjectAPI):
    def _row(self, each: Release) -> ReleaseRow:
        address = url("api-release-file", self.project, each.pk)
        return ReleaseRow(
            each.pk, each.name, each.created, each.size, each.sha256, each.facts, address
        )

    @extend_schema(summary="The releases, newest first", parameters=PAGING, responses=ReleasePage)
    def get(self, request: Request) -> Response:
        rows = self.project.releases.defer("datasheet", "changes").order_by("-pk")
        return paginate(request, rows, self._row)

    @extend_schema(
        summary="Freeze the approved graphs of some campaigns as a release",
        request=ReleasePlan,
        responses={202: JobStatus},
    )
    def post(self, request: Request) -> Response:
        job = queue_release(member=self.member, plan=body(request, ReleasePlan))
        return Response(job_status(job), status=202)


class ReleaseFile(ProjectAPI):
    @extend_schema(
        summary="Download a release", responses={(200, "application/zip"): OpenApiTypes.BINARY}
    )
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        return send_release(find_release(self.project, pk))
