"""A room's report for scripts."""

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI
from annotator.accounts.models import Role
from annotator.site.api import PAGING, Page, paginate
from evaluation.play.hosting.running import find_room
from evaluation.reports.files.room_files import ROOM_FILES
from evaluation.reports.games.listing import selection_in
from evaluation.reports.games.reporting import file_of, report_of
from evaluation.reports.reporting import download_name
from evaluation.stats.games.record import GameRecord
from evaluation.stats.games.report import RoomReport
from evaluation.stats.games.selection import Games, Selection

_SELECTION = [OpenApiParameter(name, str) for name in Selection.__struct_fields__]


class GameRecordPage(Page[GameRecord]):
    pass


class RoomStatistics(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(summary="Every figure of a room's report", responses=RoomReport)
    def get(self, request: Request, pk: int) -> Response:
        return Response(report_of(find_room(self.project, pk)).value().report)


class ReportedGames(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(
        summary="The games behind a figure of a room's report",
        description="Pass the `items` of the figure's table, row and column. "
        "With none, these are the games that count.",
        parameters=[*PAGING, *_SELECTION],
        responses=GameRecordPage,
    )
    def get(self, request: Request, pk: int) -> Response:
        room = find_room(self.project, pk)
        wanted = selection_in(request.query_params)
        record = report_of(room).value().record
        return paginate(request, Games(record, wanted.players).select(wanted))


class RoomExport(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(
        summary="Download a room's results",
        description=f"`file` is one of {', '.join(ROOM_FILES)}, or a table's key with `.csv` or "
        "`.svg`. Only a room with questions has the files of answers.",
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, pk: int, file: str) -> HttpResponseBase:
        room = find_room(self.project, pk)
        return file_of(room, file).download(*download_name(room, file))
