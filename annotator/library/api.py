from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI, url
from annotator.accounts.models import Role
from annotator.corpus.models import Game
from annotator.jobs.api import JobStatus, job_status
from annotator.library.forms import SearchForm
from annotator.library.selectors import CorpusStats, browse_games, corpus_stats
from annotator.library.tasks import queue_upload
from annotator.site.api import PAGING, Page, paginate
from annotator.site.forms import cleaned
from annotator.site.schema import FILES, form_parameters, multipart
from annotator.world.scene import Scene, build_scene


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
        parameters=[*PAGING, *form_parameters(SearchForm)],
        responses=GamePage,
    )
    def get(self, request: Request) -> Response:
        return paginate(request, browse_games(self.project, **cleaned(SearchForm(request.query_params))), self._row)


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

    @extend_schema(summary="Upload corpus files", request=multipart("files", files=FILES), responses={202: JobStatus})
    def post(self, request: Request) -> Response:
        return Response(job_status(queue_upload(member=self.member, files=request.FILES.getlist("files"))), status=202)
