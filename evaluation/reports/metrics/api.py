from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI
from annotator.accounts.models import Role
from annotator.errors import InputError
from annotator.site.schema import FILE, multipart
from evaluation.protocol.output_files import OtherRoleError
from evaluation.reports.metrics.figures import UtteranceMetrics
from evaluation.reports.metrics.stored import metrics_of, metrics_of_file
from evaluation.reports.metrics.views import OUTPUTS, sent_file, sent_role
from evaluation.studies.selectors import find_study

_ROLE = {"type": "string", "enum": list(OUTPUTS), "default": "architect"}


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
        request=multipart("file", file=FILE, corpus={"type": "string"}, role=_ROLE),
        responses=UtteranceMetrics,
    )
    def post(self, request: Request) -> Response:
        upload = sent_file(request)
        corpus = request.POST.get("corpus", "")
        try:
            return Response(metrics_of_file(self.project, upload, corpus, sent_role(request.POST)))
        except OtherRoleError as error:
            cure = f"Send it with the form field `role` set to `{error.role}`."
            raise InputError(upload.name, f"it holds {OUTPUTS[error.role]}. {cure}") from None
