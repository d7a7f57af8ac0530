"""A player's way to the next game, for their page and for scripts."""

from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI
from annotator.accounts.models import Role
from annotator.rubrics.rubric import Answers
from annotator.site.api import body
from evaluation.play.live.api import seat_of
from evaluation.play.lobby.questions import answer, checked
from evaluation.play.lobby.stages import Standing, standing_of
from evaluation.play.lobby.visitors import visit
from evaluation.play.lobby.waiting import Action, act

_ACTIONS = (
    "`agree` or `decline` answers the welcome, and `warmed` ends the warm-up. `start` asks for a "
    "game. While the stage is `waiting`, send `wait` every second or two. `away` says that you "
    "are not there until your next `wait`, and `stop` leaves the waiting room."
)


class VisitAction(Struct, forbid_unknown_fields=True):
    action: Action


class GameAnswers(Struct, forbid_unknown_fields=True):
    answers: Answers | None  # by the questions' names. Null skips them.


class Visit(ProjectAPI):
    role = Role.EVALUATOR

    @extend_schema(summary="Where you stand in a room", responses=Standing)
    def get(self, request: Request, pk: int) -> Response:
        return Response(standing_of(visit(self.member, pk)))

    @extend_schema(
        summary="Agree, warm up, or wait for a game",
        description=_ACTIONS,
        request=VisitAction,
        responses=Standing,
    )
    def post(self, request: Request, pk: int) -> Response:
        visitor = visit(self.member, pk)
        return Response(act(visitor=visitor, action=body(request, VisitAction).action))


class AnswersAfter(ProjectAPI):
    role = Role.EVALUATOR

    @extend_schema(
        summary="Answer the questions about a game that you played",
        description="Only the first answers count.",
        request=GameAnswers,
        responses=Standing,
    )
    def post(self, request: Request, pk: int) -> Response:
        seat = seat_of(self.member, pk)
        room = seat.match.room
        given = body(request, GameAnswers).answers
        answer(seat=seat, answers={} if given is None else checked(room.design.questions, given))
        return Response(standing_of(visit(self.member, room.pk)))
