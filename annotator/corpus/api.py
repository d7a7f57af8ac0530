from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from msgspec import Struct
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI, url
from annotator.accounts.models import Role
from annotator.corpus.forms import SearchForm
from annotator.corpus.models import Game
from annotator.corpus.selectors import CorpusStats, corpus_stats, search_games
from annotator.corpus.uploads import queue_upload
from annotator.errors import UserError
from annotator.jobs.api import JobStatus, job_status
from annotator.site.api import PAGE, Page, paginate
from annotator.world.scene import Scene, build_scene

_FILES = {"type": "object", "properties": {"files": {"type": "array", "items": {"type": "string", "format": "binary"}}}}


class GameRow(Struct):
    id: int
    name: str
    dialogue_id: str
    target: str | None
    split: str | None
    demo: bool
    messages: int
    moves: int
    scene_url: str


class GamePage(Page[GameRow]):
    pass


class Games(ProjectAPI):
    role = Role.REVIEWER

    def _row(self, game: Game) -> GameRow:
        name, split = (game.target.name, game.target.split or None) if game.target else (None, None)
        version, scene_url = game.version, url("api-scene", self.project, game.pk)
        demo = game.demo_id is not None
        return GameRow(
            game.pk, game.name, game.dialogue_id, name, split, demo, version.messages, version.moves, scene_url
        )

    @extend_schema(
        summary="Search the games",
        parameters=[PAGE, *map(OpenApiParameter, SearchForm.base_fields)],
        responses=GamePage,
    )
    def get(self, request: Request) -> Response:
        form = SearchForm(request.query_params)
        if not form.is_valid():
            raise UserError(" ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
        return paginate(request, search_games(self.project, **form.cleaned_data), self._row)


class GameScene(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(summary="A game's events, with the target aligned at each step", responses=Scene)
    def get(self, request: Request, pk: int) -> Response:
        game = get_object_or_404(self.project.games.select_related("current", "target"), pk=pk)
        return Response(build_scene(game.version.events, game.target_world))


class Stats(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(summary="Count what has been imported", responses=CorpusStats)
    def get(self, request: Request) -> Response:
        return Response(corpus_stats(self.project))


class Imports(ProjectAPI):
    parser_classes = [MultiPartParser]

    @extend_schema(summary="Upload corpus files", request={"multipart/form-data": _FILES}, responses={202: JobStatus})
    def post(self, request: Request) -> Response:
        return Response(job_status(queue_upload(member=self.member, files=request.FILES.getlist("files"))), status=202)
