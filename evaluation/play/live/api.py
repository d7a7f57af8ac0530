"""All that a player can ask of a match."""

from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from msgspec import Meta, Struct
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI, url
from annotator.accounts.models import Membership, Role
from annotator.errors import UserError
from annotator.site.api import body
from annotator.site.prepared import Blank, Prepared
from annotator.world.arena import Arena
from annotator.world.blocks import Block, Cell
from annotator.world.game import Event, Pick, Place, Pose
from annotator.world.perspective import normalise_yaw
from annotator.world.roles import Roles
from annotator.world.turns import Player
from evaluation.play.live.feeds import Feed
from evaluation.play.live.playing import take_step
from evaluation.play.live.presence import give_up, note_presence
from evaluation.play.live.signals import announce
from evaluation.play.live.streams import stream
from evaluation.play.live.updates import Update, Watcher
from evaluation.play.models import Seat
from evaluation.play.reach import reaches
from evaluation.protocol.game_rules import MAX_MESSAGE, said_by

_Coordinate = Annotated[float, Meta(ge=-1e7, le=1e7)]


class GivenPose(Struct, forbid_unknown_fields=True):
    x: _Coordinate
    y: _Coordinate
    z: _Coordinate
    yaw: _Coordinate
    pitch: Annotated[float, Meta(ge=-90, le=90)]


def _pose(given: GivenPose | None) -> Pose | None:
    if given is None:
        return None
    values = (given.x, given.y, given.z, normalise_yaw(given.yaw), given.pitch)
    return Pose(*(round(value, 2) for value in values))


class NewStep(Struct, forbid_unknown_fields=True):
    """A message has `text`, and a move has `colour` and `cell`."""

    key: Annotated[str, Meta(min_length=1, max_length=64)]
    kind: Literal["message", "place", "pick"]
    text: Annotated[str, Meta(max_length=MAX_MESSAGE)] = ""
    colour: Annotated[str, Meta(max_length=100)] = ""
    cell: Cell | None = None
    pose: GivenPose | None = None  # the Builder's

    def event(self, role: Player, roles: Roles) -> Event:
        if self.kind == "message":
            if not (text := " ".join(self.text.split())):
                raise UserError("A message needs some text.")
            return said_by(role, text, roles)
        if self.cell is None:
            raise UserError("A move needs its cell.")
        return (Place if self.kind == "place" else Pick)(self.colour, self.cell)


class StepTaken(Struct):
    number: int


class Here(Struct, forbid_unknown_fields=True):
    pose: GivenPose | None = None  # the Builder's
    passing: bool = False  # a pose on the way to another, which is shown but not stored


class MatchUrls(Struct):
    stream: str
    steps: str
    presence: str
    give_up: str
    match: str
    room: str  # the page to go to afterwards


class MatchView(Struct):
    role: Player
    roles: Roles
    arena: Arena
    language: str
    start: list[Block]
    with_system: bool
    update: Update  # from the first step
    urls: MatchUrls


@Prepared
def _seat(match: Blank, project: Blank, user: Blank) -> QuerySet[Seat]:
    seats = Seat.objects.filter(match=match, match__room__project=project, visitor__user=user)
    return seats.select_related("match__room__source", "match__goal__target")


def seat_of(member: Membership, match: int) -> Seat:
    seat = _seat.first(match, member.project_id, member.user_id)
    if seat is None or not reaches(member.user, seat.match.room):
        raise Http404
    seat.match.room.project = member.project
    seat.match.goal.room = seat.match.room
    return seat


def match_view(seat: Seat) -> MatchView:
    match = seat.match
    room = match.room
    routes = ("stream", "steps", "presence", "give-up")
    addresses = {each: url(f"api-match-{each}", room.project, match.pk) for each in routes}
    return MatchView(
        role=seat.part,
        roles=room.source.roles,
        arena=room.arena,
        language=room.source.language,
        start=match.goal.start,
        with_system=room.design.cast != "people",
        update=Watcher(seat).update(Feed.of(match)),
        urls=MatchUrls(
            stream=addresses["stream"],
            steps=addresses["steps"],
            presence=addresses["presence"],
            give_up=addresses["give-up"],
            match=url("api-match", room.project, match.pk),
            room=url("room-work", room.project, room.pk),
        ),
    )


class _PlayerAPI(ProjectAPI):
    role = Role.EVALUATOR


class OneMatch(_PlayerAPI):
    @extend_schema(summary="A game that you play, as you may see it", responses=MatchView)
    def get(self, request: Request, pk: int) -> Response:
        return Response(match_view(seat_of(self.member, pk)))


class Stream(_PlayerAPI):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """A refusal is JSON, though a browser asks for events alone."""
        return super().perform_content_negotiation(request, force=True)

    @extend_schema(
        summary="Follow a game that you play, as server-sent events that each hold an Update",
        parameters=[OpenApiParameter("first", int, description="The first step that you lack.")],
        responses={(200, "text/event-stream"): OpenApiTypes.STR},
    )
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        seat = seat_of(self.member, pk)
        first = request.headers.get("Last-Event-ID") or request.query_params.get("first", "0")
        if not (first.isascii() and first.isdigit() and len(first) < 10):
            raise UserError("“first” must be the number of a step, from 0.")
        return stream(seat, int(first))


class Steps(_PlayerAPI):
    @extend_schema(summary="Send a message or move a block", request=NewStep, responses=StepTaken)
    def post(self, request: Request, pk: int) -> Response:
        seat = seat_of(self.member, pk)
        step = body(request, NewStep)
        event = step.event(seat.part, seat.match.room.source.roles)
        number = take_step(seat=seat, event=event, key=step.key, pose=_pose(step.pose))
        return Response(StepTaken(number))


class Presence(_PlayerAPI):
    @extend_schema(
        summary="Say that you are still there, and where you look",
        request=Here,
        responses={204: None},
    )
    def post(self, request: Request, pk: int) -> Response:
        seat = seat_of(self.member, pk)
        here = body(request, Here)
        pose = _pose(here.pose) if seat.role == "builder" else None
        if pose:
            announce(pk, pose)
        if not here.passing:
            note_presence(seat=seat, pose=pose)
        return Response(status=204)


class GiveUp(_PlayerAPI):
    @extend_schema(summary="Give up a game", request=None, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        give_up(seat=seat_of(self.member, pk))
        return Response(status=204)
