"""Segmenting and parsing a project's games."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from django.db import transaction
from msgspec.structs import replace

from annotator.accounts.models import Project
from annotator.accounts.projects import lock_project
from annotator.corpus.models import Game
from annotator.discourse.casts import casts_of
from annotator.discourse.familiarity import saw, segmenter_in_use
from annotator.discourse.graphs import add_model_graph, starting_units
from annotator.discourse.labels_only import LABELS_ONLY
from annotator.discourse.models import RelationSet, StoredGraph, UploadedParser
from annotator.discourse.parser_choices import find_parser
from annotator.errors import UserError
from annotator.predictors import MODELS, Parser, Segmenter
from annotator.progress import Progress, silent
from annotator.sdrt.anchoring import anchor
from annotator.sdrt.casting import in_roles
from annotator.sdrt.filtering import keep_types, without_cycles
from annotator.sdrt.graph import Graph, Link, Unit
from annotator.sdrt.segmentation import with_builder


def relation_types(project: Project) -> set[str]:
    return {relation.name for relation in RelationSet.of(project)}


class Units:
    """A game's imported units, or else the segmenter's. It is loaded only if some game needs it."""

    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def _segmenter(self) -> Segmenter:
        segmenter: Segmenter = segmenter_in_use(self._project.pk).load()
        return segmenter

    def of(self, game: Game) -> tuple[Unit, ...]:
        if game.graphs.filter(source=StoredGraph.Source.IMPORT).exclude(LABELS_ONLY).exists():
            return starting_units(game)
        return with_builder(self._segmenter.segment(game.version.events), game.corpus.builder)


def _each(project: Project, games: Sequence[int], stage: str, progress: Progress) -> Iterator[Game]:
    chosen = project.games.filter(pk__in=games).prefetch_related("corpus")
    for done, game in enumerate(chosen.order_by("pk")):
        progress(stage, done, len(games))
        yield game


class _Parse(NamedTuple):
    graph: Graph
    anchored_to: int | None  # a version of the game
    alternatives: Sequence[Link]
    trained_on: bool


def _own_parser(project: Project, name: str) -> tuple[str, Callable[[Game], _Parse]]:
    version = MODELS.in_use(project.pk, name)
    segmented = Units(project)
    types = relation_types(project)
    parser: Parser = version.load()

    def parse(game: Game) -> _Parse:
        units = segmented.of(game)
        read = in_roles(units, casts_of([game.pk]).get(game.pk, {}))
        others = [link for link in parser.alternatives(read) if link.type in types]
        graph = Graph(units, tuple(keep_types(parser.parse(read), others, types)))
        return _Parse(graph, game.current_id, others, saw(version, game))

    return str(version), parse


def _uploaded_parse(parser: UploadedParser, types: set[str], game: Game) -> _Parse:
    if not (row := parser.predictions.filter(game=game).first()):
        raise UserError(f"{parser} has no prediction for {game}.")
    graph = row.graph
    allowed = (link for link in graph.links if link.type in types)
    suggested = (replace(link, origin="suggested", model=parser.name) for link in allowed)
    links = tuple(without_cycles(suggested, graph.groups))
    return _Parse(replace(graph, links=links), None, (), row.trained_on)


def parse_games(
    *, project: Project, games: Sequence[int], model: str, progress: Progress = silent
) -> list[StoredGraph]:
    """Give each game a graph by this parser, with the project's types alone.

    A second run adds nothing.
    """
    parse: Callable[[Game], _Parse]
    if uploaded := find_parser(project, model).uploaded:
        label = model
        parse = partial(_uploaded_parse, uploaded, relation_types(project))
    else:
        label, parse = _own_parser(project, model)
    graphs = []
    for game in _each(project, games, "Parsing", progress):
        graph, anchored_to, others, seen = parse(game)
        if anchored_to is None:  # before the transaction, since it takes a while
            graph = anchor(graph, game.version.events)
            anchored_to = game.current_id
        with transaction.atomic():
            lock_project(project)
            game.refresh_from_db()  # an import may have brought a new version meanwhile
            graph = graph if anchored_to == game.current_id else anchor(graph, game.version.events)
            graphs.append(add_model_graph(game, graph, label, alternatives=others, trained_on=seen))
    return graphs
