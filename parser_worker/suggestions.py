"""Suggesting again once an annotator has decided some links. It runs in the web process, since someone is waiting."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import pairwise

from django.urls import path
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI
from annotator.accounts.models import Membership, Role
from annotator.discourse.editing import find_graph, live_origin
from annotator.discourse.history import rejected_pairs
from annotator.discourse.models import RelationSet, StoredGraph
from annotator.discourse.permissions import why_read_only
from annotator.sdrt.cycles import find_cycle
from annotator.sdrt.graph import Graph, Link, Unit
from annotator.sdrt.patches import Patch, diff
from parser_worker.parsers.bilstm import NAME, BilstmParser, Reading
from parser_worker.parsers.relation_filter import keep_types
from parser_worker.versions import Version, find_version

NOTABLE = 0.05  # a smaller change of confidence is not worth a revision


class SuggestionUpdate(Struct):
    revision: int  # that the patch builds on
    patch: Patch = Patch()  # of suggested links alone; save it as an edit with `by_parser`
    alternatives: list[Link] = []
    off: str | None = None  # why this graph's suggestions stay as they are


class _Loadable:
    """A cache key for weights. The time tells apart two rows that had one id, as after restoring a backup."""

    def __init__(self, version: Version) -> None:
        self.version = version
        self._key = str(version), version.trained and version.trained.created

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Loadable) and self._key == other._key


@lru_cache(maxsize=2)
def _parser(weights: _Loadable) -> BilstmParser:
    parser: BilstmParser = weights.version.load()
    return parser


@lru_cache(maxsize=32)
def _reading(weights: _Loadable, units: tuple[Unit, ...]) -> Reading:
    return _parser(weights).read(units)


def _without_cycles(graph: Graph, kept: list[Link], suggested: list[Link]) -> list[Link]:
    """The parser knows nothing of groups, through which a cycle can also run."""
    while graph.groups and (steps := set(pairwise(find_cycle([*kept, *suggested], graph.groups)))):
        weakest = min((link for link in suggested if link.key[:2] in steps), key=lambda link: link.confidence or 0)
        suggested = [link for link in suggested if link != weakest]
    return suggested


def _steady(old: Iterable[Link], new: Iterable[Link]) -> list[Link]:
    held = {link.key: link for link in old}
    return [
        same
        if (same := held.get(link.key)) and abs((same.confidence or 0) - (link.confidence or 0)) < NOTABLE
        else link
        for link in new
    ]


def _update(stored: StoredGraph, weights: _Loadable, types: Collection[str]) -> SuggestionUpdate:
    graph = stored.graph
    units = {unit.id for unit in graph.units}
    old = [link for link in graph.links if link.origin == "suggested" and {link.source, link.target} <= units]
    kept = list(set(graph.links).difference(old))
    links, alternatives = _parser(weights).suggest(_reading(weights, graph.units), kept, rejected_pairs(stored))
    new = _steady(old, _without_cycles(graph, kept, keep_types(links, alternatives, types)))
    patch = diff(Graph(links=tuple(old)), Graph(links=tuple(new)))
    return SuggestionUpdate(stored.revision, patch, [link for link in alternatives if link.type in types])


def suggest_again(member: Membership, stored: StoredGraph) -> SuggestionUpdate:
    """By the weights that made the graph's first suggestions, whichever are in use now. Nothing is saved."""
    if reason := why_read_only(member, stored):
        return SuggestionUpdate(stored.revision, off=reason)
    if not (origin := live_origin(stored)):
        return SuggestionUpdate(stored.revision, off="This graph did not start from a parser's suggestions.")
    version = find_version(member.project, origin.label)
    if not version or version.model.name != NAME:
        return SuggestionUpdate(stored.revision, off=f"{origin.label} cannot suggest again.")
    return _update(stored, _Loadable(version), {relation.name for relation in RelationSet.of(member.project)})


class GraphSuggestions(ProjectAPI):
    role = Role.ANNOTATOR

    @extend_schema(summary="How a graph's suggestions change, given what is decided", responses=SuggestionUpdate)
    def get(self, request: Request, pk: int) -> Response:
        return Response(suggest_again(self.member, find_graph(self.member, pk)))


api = [path("graphs/<int:pk>/suggestions/", GraphSuggestions.as_view(), name="api-graph-suggestions")]
