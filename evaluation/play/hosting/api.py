"""Making and running rooms from a script."""

from typing import Annotated, Literal

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from msgspec import Meta, Struct
from msgspec.structs import asdict
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI, public_url, url
from annotator.accounts.models import Role
from annotator.assignments.models import Pool
from annotator.assignments.pools import set_state
from annotator.corpus.choices import find_corpus
from annotator.errors import UserError
from annotator.site.api import PAGING, Page, body, paginate
from evaluation.play.hosting import running
from evaluation.play.hosting.board import RoomGame, RoomRow, game_row, games_in, room_rows
from evaluation.play.hosting.forms import picture_fault
from evaluation.play.hosting.roster import RoomPerson, roster
from evaluation.play.hosting.running import find_room
from evaluation.play.models import Room
from evaluation.protocol.crowd import Crowd
from evaluation.protocol.rooms import RoomDesign
from evaluation.studies.doors import crowd_link


class NewRoom(Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(pattern=r"\S", max_length=200)]
    corpus: str  # whose targets are played
    design: RoomDesign = RoomDesign()
    seed: Annotated[int, Meta(ge=0, le=2**31 - 1)] = 1


class RoomChange(Struct, forbid_unknown_fields=True):
    state: Literal["open", "paused", "closed"] | None = None
    crowd: Crowd | None = None  # new completion codes


class RoomDetail(RoomRow, kw_only=True):
    seed: int
    design: RoomDesign
    link: str | None  # for players. Only a manager is given a crowd link.
    collection: str | None  # the corpus that takes its games


class RoomExclusion(Struct, forbid_unknown_fields=True):
    reason: str | None  # null lets them back in


class RoomPage(Page[RoomRow]):
    pass


class RoomGamePage(Page[RoomGame]):
    pass


class RoomPersonPage(Page[RoomPerson]):
    pass


class RoomAPI(ProjectAPI):
    role = Role.REVIEWER
    write_role = Role.MANAGER

    def _link(self, room: Room) -> str | None:
        request = self.request._request
        if room.crowd_secret:
            return crowd_link(request, room.crowd_secret) if self.member.manages else None
        page = public_url(request, url("room-work", self.project, room.pk))
        return None if room.design.cast == "systems" else page

    def detail_of(self, pk: int, status: int = 200) -> Response:
        room = find_room(self.project, pk)
        detail = RoomDetail(
            **asdict(room_rows([room])[0]),
            seed=room.seed,
            design=room.design,
            link=self._link(room),
            collection=room.collection.name if room.collection else None,
        )
        return Response(detail, status=status)


class Rooms(RoomAPI):
    @extend_schema(
        summary="List rooms", operation_id="rooms_list", parameters=PAGING, responses=RoomPage
    )
    def get(self, request: Request) -> Response:
        found = Room.objects.filter(project=self.project).select_related("project", "source")
        return paginate(request, room_rows(list(found.order_by("pk"))))

    @extend_schema(summary="Open a room", request=NewRoom, responses={201: RoomDetail})
    def post(self, request: Request) -> Response:
        new = body(request, NewRoom)
        design = new.design
        if fault := picture_fault(design.consent) or picture_fault(design.instructions):
            raise UserError(fault)
        source = find_corpus(self.project, new.corpus)
        room = running.open_room(
            member=self.member, name=new.name.strip(), source=source, design=design, seed=new.seed
        )
        return self.detail_of(room.pk, 201)


class OneRoom(RoomAPI):
    @extend_schema(summary="A room's design and progress", responses=RoomDetail)
    def get(self, request: Request, pk: int) -> Response:
        return self.detail_of(pk)

    @extend_schema(
        summary="Pause, resume or close a room, or change its completion codes",
        description="Closing it stops the games that are under way.",
        request=RoomChange,
        responses=RoomDetail,
    )
    def patch(self, request: Request, pk: int) -> Response:
        room = find_room(self.project, pk)
        change = body(request, RoomChange)
        if change.crowd:
            running.set_codes(room=room, crowd=change.crowd)
        if change.state:
            set_state(pool=room, state=Pool.State(change.state), by=self.member.user)
        return self.detail_of(pk)

    @extend_schema(summary="Delete a room in which nothing was played", responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        running.delete_room(room=find_room(self.project, pk))
        return Response(status=204)


class Games(RoomAPI):
    @extend_schema(summary="List a room's games", parameters=PAGING, responses=RoomGamePage)
    def get(self, request: Request, pk: int) -> Response:
        return paginate(request, games_in(find_room(self.project, pk)), game_row)


class Stop(RoomAPI):
    role = Role.MANAGER

    @extend_schema(summary="Stop a game that is under way", request=None, responses=RoomGame)
    def post(self, request: Request, pk: int, number: int) -> Response:
        room = find_room(self.project, pk)
        running.stop_game(match=get_object_or_404(room.matches, number=number))
        return Response(game_row(games_in(room).get(number=number)))


class People(RoomAPI):
    @extend_schema(
        summary="List a room's players, with their time",
        parameters=PAGING,
        responses=RoomPersonPage,
    )
    def get(self, request: Request, pk: int) -> Response:
        return paginate(request, roster(find_room(self.project, pk)))


class Exclusion(RoomAPI):
    role = Role.MANAGER

    @extend_schema(
        summary="Exclude a player, or let them back in", request=RoomExclusion, responses=RoomPerson
    )
    def post(self, request: Request, pk: int, number: int) -> Response:
        room = find_room(self.project, pk)
        visitor = get_object_or_404(room.visitors, number=number)
        if (reason := body(request, RoomExclusion).reason) is None:
            running.reinstate(visitor=visitor)
        else:
            running.exclude(visitor=visitor, reason=reason)
        return Response(next(each for each in roster(room) if each.number == number))
