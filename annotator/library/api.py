from typing import Annotated

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from msgspec import Meta, Struct
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI, url
from annotator.accounts.models import Role
from annotator.corpus.models import Game
from annotator.formats.corpora import Casting
from annotator.jobs.api import JobStatus, job_status
from annotator.library.corpora import LONGEST_NAME
from annotator.library.forms import PartForm, SearchForm
from annotator.library.selectors import CorpusStats, browse_games, corpus_stats
from annotator.library.tasks import queue_upload
from annotator.site.api import PAGING, Page, paginate
from annotator.site.forms import cleaned, from_fields
from annotator.site.schema import FILES, form_parameters, multipart
from annotator.world.scene import Scene, build_scene


class GameRow(Struct):
    id: int
    name: str
    dialogue_id: str
    corpus: str
    target: str | None
    split: str | None
    labels: dict[str, str]
    demo: bool
    messages: int
    moves: int
    scene_url: str


class GamePage(Page[GameRow]):
    pass


class Games(ProjectAPI):
    role = Role.REVIEWER

    def _row(self, game: Game) -> GameRow:
        target = game.target
        return GameRow(
            id=game.pk,
            name=game.name,
            dialogue_id=game.dialogue_id,
            corpus=game.corpus.name,
            target=target.name if target else None,
            split=game.split or None,
            labels=game.labels,
            demo=game.demo_id is not None,
            messages=game.version.messages,
            moves=game.version.moves,
            scene_url=url("api-scene", self.project, game.pk),
        )

    @extend_schema(
        summary="Search the games",
        parameters=[*PAGING, *form_parameters(SearchForm)],
        responses=GamePage,
    )
    def get(self, request: Request) -> Response:
        search = cleaned(SearchForm(self.project, request.query_params))
        return paginate(request, browse_games(self.project, **search), self._row)


class GameScene(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(summary="A game's events, with the target aligned at each step", responses=Scene)
    def get(self, request: Request, pk: int) -> Response:
        games = self.project.games.select_related("current", "target", "corpus")
        game = get_object_or_404(games, pk=pk)
        return Response(build_scene(game.version.events, game.target_world, game.backdrop))


class Stats(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(
        summary="Count what has been imported",
        parameters=form_parameters(PartForm),
        responses=CorpusStats,
    )
    def get(self, request: Request) -> Response:
        part = cleaned(PartForm(self.project, request.query_params))
        return Response(corpus_stats(self.project, **part))


_STRICT = {"type": "boolean", "description": "Import nothing if any document has a fault."}
_CORPUS = {"type": "string", "description": "The corpus's name, which is otherwise its file's."}


def _speakers(role: str) -> dict[str, object]:
    about = f"A speaker who is the {role}. Repeat the field for several."
    return {"type": "array", "items": {"type": "string"}, "description": about}


class _ImportOptions(Struct):
    strict: bool = False
    corpus: Annotated[str, Meta(max_length=LONGEST_NAME)] = ""


class Imports(ProjectAPI):
    parser_classes = [MultiPartParser]

    @extend_schema(
        summary="Upload corpus files",
        request=multipart(
            "files",
            files=FILES,
            strict=_STRICT,
            corpus=_CORPUS,
            architect=_speakers("Architect"),
            builder=_speakers("Builder"),
        ),
        responses={202: JobStatus},
    )
    def post(self, request: Request) -> Response:
        fields = request.POST
        options = from_fields(fields, _ImportOptions)
        casting = Casting.of(options.corpus, fields.getlist("architect"), fields.getlist("builder"))
        files = request.FILES.getlist("files")
        job = queue_upload(member=self.member, files=files, strict=options.strict, casting=casting)
        return Response(job_status(job), status=202)
