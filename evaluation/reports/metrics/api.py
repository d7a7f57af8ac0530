from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI
from annotator.accounts.models import Role
from annotator.site.schema import FILE, multipart
from evaluation.reports.metrics.scoring import UtteranceMetrics
from evaluation.reports.metrics.stored import metrics_of, metrics_of_file
from evaluation.reports.metrics.views import sent_file
from evaluation.studies.selectors import find_study


class StudyMetrics(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(summary="Automatic metrics of a study's systems", responses=UtteranceMetrics)
    def get(self, request: Request, pk: int) -> Response:
        return Response(metrics_of(find_study(self.project, pk)).value())


class FileMetrics(ProjectAPI):
    role = Role.REVIEWER
    parser_classes = [MultiPartParser]

    @extend_schema(
        summary="Automatic metrics of a file of outputs, which is not kept",
        request=multipart("file", file=FILE, corpus={"type": "string"}),
        responses=UtteranceMetrics,
    )
    def post(self, request: Request) -> Response:
        upload = sent_file(request)
        return Response(metrics_of_file(self.project, upload, request.POST.get("corpus", "")))
