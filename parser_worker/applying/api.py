"""The route that suggests again."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI
from annotator.accounts.models import Role
from annotator.discourse.editing import find_graph
from parser_worker.applying.suggestions import SuggestionUpdate, suggest_again


class GraphSuggestions(ProjectAPI):
    role = Role.ANNOTATOR

    @extend_schema(
        summary="How a graph's suggestions change, given what is decided",
        responses=SuggestionUpdate,
    )
    def get(self, request: Request, pk: int) -> Response:
        return Response(suggest_again(self.member, find_graph(self.member, pk)))
