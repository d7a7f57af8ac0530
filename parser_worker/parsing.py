"""Parsing a project's games."""

from collections.abc import Sequence

from django.db import transaction

from annotator.accounts.models import Project
from annotator.accounts.projects import lock_project
from annotator.discourse.graphs import add_model_graph, starting_units
from annotator.discourse.models import StoredGraph
from annotator.progress import Progress, silent
from annotator.sdrt.anchoring import anchor
from annotator.sdrt.graph import Graph
from parser_worker.models import TrainedWeights
from parser_worker.registry import load_parser


def parse_games(
    *, project: Project, games: Sequence[int], model: str, progress: Progress = silent
) -> list[StoredGraph]:
    """Give each game a graph by this parser. A second run finds the same graphs and adds nothing."""
    trained = TrainedWeights.objects.filter(project=project, model=model, in_use=True).first()
    parser = load_parser(model, trained.read() if trained else None)
    graphs = []
    for done, game in enumerate(project.games.filter(pk__in=games).order_by("pk")):
        progress("Parsing", done, len(games))
        units = starting_units(game)
        graph = Graph(units, tuple(parser.parse(units)))
        with transaction.atomic():
            lock_project(project)
            game.refresh_from_db()  # an import may have brought a new version meanwhile
            graphs.append(add_model_graph(game, anchor(graph, game.version.events), str(trained or model)))
    return graphs
