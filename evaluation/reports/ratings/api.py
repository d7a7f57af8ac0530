from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI
from annotator.accounts.models import Role
from annotator.site.forms import from_fields
from annotator.site.schema import FILE, multipart
from evaluation.reports.ratings.measuring import measure_upload
from evaluation.reports.ratings.views import sent_table
from evaluation.stats.rater_table import TableAgreement
from evaluation.stats.ratings.choices import ABOUT, GIVEN_ONCE, Choices

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_FIELDS = {
    name: {**(_TEXT if name in GIVEN_ONCE else _TEXTS), "description": f"{about.capitalize()}."}
    for name, about in ABOUT.items()
}


class Agreement(ProjectAPI):
    role = Role.REVIEWER
    parser_classes = [MultiPartParser]

    @extend_schema(
        summary="Agreement in a table of ratings, which is not kept",
        request=multipart("file", file=FILE, **_FIELDS),
        responses=TableAgreement,
    )
    def post(self, request: Request) -> Response:
        fields = request.POST
        repeated = (name for name in ABOUT if name not in GIVEN_ONCE)
        lists = {name: list(filter(None, fields.getlist(name))) for name in repeated}
        choices = from_fields(fields, Choices, **lists)
        return Response(measure_upload(self.project, sent_table(request), choices))
