from typing import Literal

from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.site.api import body
from evaluation.studies.api import StudyAPI, StudyDetail
from evaluation.studies.chats import changes
from evaluation.studies.orders import DropSkipped


class Resolution(Struct, forbid_unknown_fields=True):
    system: str
    action: Literal["ask_again", "leave_out"]


class Skipped(StudyAPI):
    @extend_schema(
        summary="Ask again for the scenarios that a chat system skipped, or leave them out",
        request=Resolution,
        responses=StudyDetail,
    )
    def post(self, request: Request, pk: int) -> Response:
        study = self.study(pk)
        given = body(request, Resolution)
        if given.action == "ask_again":
            changes.ask_again(study=study, name=given.system, by=self.member.user)
        else:
            self.carry_out(study, DropSkipped(given.system))
        return self.detail_of(pk)
