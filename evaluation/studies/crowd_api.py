"""The routes of a qualification, and of the files about a study's evaluators."""

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI
from annotator.site.api import body
from annotator.site.forms import cleaned
from evaluation.studies.judging_api import JudgingAPI
from evaluation.studies.roster import STATUSES
from evaluation.studies.roster_files import FILES, RatesForm, roster_download
from evaluation.studies.screening import Attempt, Marked, answer_qualification
from evaluation.studies.selectors import find_study

_RATES = [
    OpenApiParameter("reward", float, description="For each who is approved."),
    OpenApiParameter("per_scenario", float, description="A bonus for each scenario judged."),
    OpenApiParameter("hourly", float, description="A bonus is raised until the pay reaches this."),
    OpenApiParameter("approve", str, many=True, enum=list(STATUSES), description="Whom."),
    OpenApiParameter("bonus", str, many=True, enum=list(STATUSES), description="To whom."),
]


class Qualification(JudgingAPI):
    @extend_schema(
        summary="Answer a scenario of the qualification, and get its expected answers",
        description="Only the first answers to a scenario count.",
        request=Attempt,
        responses=Marked,
    )
    def post(self, request: Request, pk: int) -> Response:
        participant = self.participant(pk)
        return Response(
            answer_qualification(participant=participant, attempt=body(request, Attempt))
        )


class EvaluatorFile(ProjectAPI):
    @extend_schema(
        summary="Download a study's evaluators, their pay, or their questionnaires",
        description=f"`file` is one of {', '.join(FILES)}.",
        parameters=_RATES,
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, pk: int, file: str) -> HttpResponse:
        study = find_study(self.project, pk)
        form = RatesForm(request.query_params)
        cleaned(form)
        return roster_download(study, file, form.rates())
