"""The routes of a qualification, and of the files about a study's evaluators."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.site.api import body
from evaluation.studies.judging_api import JudgingAPI
from evaluation.studies.screening import Attempt, Marked, answer_qualification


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
