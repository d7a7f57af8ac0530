"""Routes for scoring one's own parser: upload its predictions, then compare it with others."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI, url
from annotator.site.api import body
from annotator.site.schema import FILES, multipart
from evaluation.reports.discourse.keyed import ParserReport, keyed_comparison
from parser_worker.comparing.comparisons import ComparisonPlan
from parser_worker.comparing.predictions import PredictionsReport, upload_predictions
from parser_worker.models import Comparison
from parser_worker.tasks import queue_comparison

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_UPLOAD = multipart("name", "files", name=_TEXT, files=FILES, trained_on=_TEXTS)


class ComparisonState(Struct):
    id: int
    url: str
    job_url: str | None
    report: ParserReport | None  # null until the job has run


def _state(made: Comparison) -> ComparisonState:
    job_url = url("api-job", made.project, made.job_id) if made.job_id else None
    report = keyed_comparison(results) if (results := made.report) else None
    return ComparisonState(made.pk, url("api-comparison", made.project, made.pk), job_url, report)


class Predictions(ProjectAPI):
    parser_classes = [MultiPartParser]

    @extend_schema(
        summary="Upload another parser's predictions",
        request=_UPLOAD,
        responses={201: PredictionsReport},
    )
    def post(self, request: Request) -> Response:
        name = request.POST.get("name", "")
        sets = request.POST.getlist("trained_on")
        files = request.FILES.getlist("files")
        report = upload_predictions(member=self.member, name=name, files=files, trained_on=sets)
        return Response(report, status=201)


class Comparisons(ProjectAPI):
    @extend_schema(
        summary="Compare parsers on gold graphs",
        request=ComparisonPlan,
        responses={202: ComparisonState},
    )
    def post(self, request: Request) -> Response:
        made = queue_comparison(member=self.member, plan=body(request, ComparisonPlan))
        return Response(_state(made), status=202)


class OneComparison(ProjectAPI):
    @extend_schema(summary="A comparison of parsers", responses=ComparisonState)
    def get(self, request: Request, pk: int) -> Response:
        return Response(_state(get_object_or_404(Comparison, project=self.project, pk=pk)))
