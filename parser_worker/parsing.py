"""Parsing a project's games."""

from collections.abc import Sequence

from django.db import transaction

from annotator.accounts.models import Project
from annotator.accounts.projects import lock_project
from annotator.discourse.graphs import add_model_graph, starting_units
from annotator.discourse.models import StoredGraph
from annotator.jobs.catalogue import find_model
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
    seen = set((trained.card if trained else find_model(model, "parser").card).get("games", ()))
    label, graphs = str(trained or model), []
    for done, game in enumerate(project.games.filter(pk__in=games).order_by("pk")):
        progress("Parsing", done, len(games))
        units = starting_units(game)
        graph, others = Graph(units, tuple(parser.parse(units))), parser.alternatives(units)
        with transaction.atomic():
            lock_project(project)
            game.refresh_from_db()  # an import may have brought a new version meanwhile
            graph = anchor(graph, game.version.events)
            graphs.append(add_model_graph(game, graph, label, alternatives=others, trained_on=game.dialogue_id in seen))
    return graphs
