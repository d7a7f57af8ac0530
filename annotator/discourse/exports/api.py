from django.http import HttpResponseBase, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from annotator.accounts.access import ProjectAPI
from annotator.accounts.models import Role
from annotator.discourse.editing import find_graph
from annotator.discourse.exports.downloads import LEFT_OUT_HEADER, chosen_excerpt, send, set_name
from annotator.discourse.exports.forms import SOURCES, SPLIT_CHOICES, ExcerptForm, SetForm
from annotator.discourse.exports.sets import file_of, send_set
from annotator.formats.registry import DEFAULT_WRITER, WRITERS

_FILE = {(200, "*/*"): OpenApiTypes.BINARY}
_SHARED = [
    OpenApiParameter(
        "to", enum=list(WRITERS), default=DEFAULT_WRITER, description="Several files come as a zip."
    ),
    OpenApiParameter(
        LEFT_OUT_HEADER,
        location="header",
        response=True,
        description="What the format left out, as a JSON list.",
    ),
]


class ExportGraph(ProjectAPI):
    role = Role.ANNOTATOR

    @extend_schema(
        summary="Download a graph, or an excerpt of it",
        parameters=[*_SHARED, OpenApiParameter("first", int), OpenApiParameter("last", int)],
        responses=_FILE,
    )
    def get(self, request: Request, pk: int) -> StreamingHttpResponse:
        stored = find_graph(self.member, pk)
        form = ExcerptForm(request.query_params)
        selection = chosen_excerpt(stored, form)
        return send(selection, form.cleaned_data["to"] or DEFAULT_WRITER, stored.game.dialogue_id)


class ExportGraphs(ProjectAPI):
    role = Role.ANNOTATOR

    @extend_schema(
        summary="Download a set of graphs",
        operation_id="export_graphs",
        parameters=[
            *_SHARED,
            OpenApiParameter("source", enum=list(SOURCES)),
            OpenApiParameter("label", description="The file that was imported, or the parser."),
            OpenApiParameter("corpus", description="A corpus's name."),
            OpenApiParameter("split", enum=list(SPLIT_CHOICES)),
            OpenApiParameter(
                "campaign", int, description="With no source, the campaign's finished graphs."
            ),
        ],
        responses=_FILE,
    )
    def get(self, request: Request) -> HttpResponseBase:
        form = SetForm(request.query_params, self.member)
        wanted = file_of(self.project, form.choice(), form.cleaned_data["to"] or DEFAULT_WRITER)
        return send_set(wanted.open(), set_name(self.member, form))
