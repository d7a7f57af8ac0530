from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI
from annotator.accounts.models import Role
from evaluation.reports.metrics.scoring import UtteranceMetrics, score_file, score_study
from evaluation.reports.metrics.views import sent_file
from evaluation.reports.reporting import find_study

_FILE = {"type": "object", "properties": {"file": {"type": "string", "format": "binary"}}}


class StudyMetrics(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(summary="Automatic metrics of a study's systems", responses=UtteranceMetrics)
    def get(self, request: Request, pk: int) -> Response:
        return Response(score_study(find_study(self.project, pk)))


class FileMetrics(ProjectAPI):
    role = Role.REVIEWER
    parser_classes = [MultiPartParser]

    @extend_schema(
        summary="Automatic metrics of a file of outputs, which is not kept",
        request={"multipart/form-data": _FILE},
        responses=UtteranceMetrics,
    )
    def post(self, request: Request) -> Response:
        return Response(score_file(self.project, sent_file(request)))
