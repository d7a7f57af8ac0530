from datetime import datetime

from django.http import Http404
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI
from annotator.accounts.models import Membership, Role
from annotator.discourse.comments import (
    CommentRow,
    NewComment,
    add_comment,
    comment_row,
    comment_rows,
)
from annotator.discourse.editing import Edit, find_graph, save_edit
from annotator.discourse.history import graph_at
from annotator.discourse.models import Revision, StoredGraph
from annotator.discourse.permissions import why_read_only
from annotator.sdrt.graph import Graph
from annotator.site.api import PAGING, Page, body, paginate
from annotator.world.scene import Scene, build_scene


class GraphState(Struct):
    revision: int
    graph: Graph
    read_only: str | None  # why the person cannot change it


class RevisionRow(Struct):
    number: int
    summary: str
    author: str | None
    seconds: float
    created: datetime


class RevisionPage(Page[RevisionRow]):
    pass


class PastGraph(Struct):
    graph: Graph
    before: Graph  # as the revision found it


class CommentPage(Page[CommentRow]):
    pass


def graph_state(member: Membership, stored: StoredGraph) -> GraphState:
    return GraphState(stored.revision, stored.graph, why_read_only(member, stored))


def _revision_row(revision: Revision) -> RevisionRow:
    author = str(revision.author) if revision.author else None
    return RevisionRow(
        revision.number, revision.summary, author, revision.seconds, revision.created
    )


class _GraphAPI(ProjectAPI):
    role = Role.ANNOTATOR


class CurrentGraph(_GraphAPI):
    @extend_schema(summary="A graph as it stands", responses=GraphState)
    def get(self, request: Request, pk: int) -> Response:
        return Response(graph_state(self.member, find_graph(self.member, pk)))


class GraphScene(_GraphAPI):
    @extend_schema(summary="The scene of a graph's game", responses=Scene)
    def get(self, request: Request, pk: int) -> Response:
        game = find_graph(self.member, pk).game
        return Response(build_scene(game.version.events, game.target_world, game.backdrop))


class Revisions(_GraphAPI):
    @extend_schema(
        summary="A graph's revisions, newest first", parameters=PAGING, responses=RevisionPage
    )
    def get(self, request: Request, pk: int) -> Response:
        revisions = find_graph(self.member, pk).revisions.select_related("author").defer("data")
        return paginate(request, revisions.order_by("-number"), _revision_row)

    @extend_schema(summary="Edit a graph", request=Edit, responses=RevisionRow)
    def post(self, request: Request, pk: int) -> Response:
        revision = save_edit(member=self.member, pk=pk, edit=body(request, Edit))
        return Response(_revision_row(revision))


class PastRevision(_GraphAPI):
    @extend_schema(
        summary="A graph after one revision; 0 is its start",
        operation_id="past_graph",
        responses=PastGraph,
    )
    def get(self, request: Request, pk: int, number: int) -> Response:
        stored = find_graph(self.member, pk)
        if number > stored.revision:
            raise Http404
        return Response(PastGraph(graph_at(stored, number), graph_at(stored, number - 1)))


class Comments(_GraphAPI):
    @extend_schema(summary="The comments on a graph", parameters=PAGING, responses=CommentPage)
    def get(self, request: Request, pk: int) -> Response:
        return paginate(request, comment_rows(find_graph(self.member, pk)))

    @extend_schema(summary="Comment on a unit or a link", request=NewComment, responses=CommentRow)
    def post(self, request: Request, pk: int) -> Response:
        stored = find_graph(self.member, pk)
        comment = add_comment(member=self.member, stored=stored, comment=body(request, NewComment))
        return Response(comment_row(comment))
