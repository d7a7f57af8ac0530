"""Which of a project's games a model may learn from. The demo and the test split are always left out."""

from annotator.accounts.models import Project
from annotator.corpus.models import Game
from annotator.discourse.models import StoredGraph
from annotator.errors import UserError
from annotator.jobs.catalogue import Kind
from annotator.sdrt.graph import Graph
from parser_worker.interfaces import TrainingGame


def _imported_graphs(project: Project) -> dict[int, Graph]:
    """The latest imported graph of each game.

    Files named DEV… or TEST… are left out too, which is all that marks the MSDC's held-out dialogues when the
    MDC's splits have not been imported.
    """
    graphs = (
        StoredGraph.objects.filter(game__in=project.games.real(), source=StoredGraph.Source.IMPORT, link_count__gt=0)
        .exclude(game__target__split="test")
        .exclude(label__iregex=r"(^|[^a-z])(dev|test)([^a-z]|$)")
        .order_by("pk")
    )
    return {stored.game_id: stored.graph for stored in graphs}


def _training_game(game: Game, graph: Graph | None) -> TrainingGame:
    target_name = game.target.name if game.target else ""
    return TrainingGame(game.dialogue_id, game.version.events, graph, target_name, game.target_world)


def training_games(project: Project, kind: Kind) -> list[TrainingGame]:
    graphs = _imported_graphs(project)
    if kind == "generator":
        games, advice = project.games.of_split("train").with_target(), "Import the MDC's logs, targets and splits."
    else:
        games, advice = project.games.filter(pk__in=graphs), "Import graphs from outside the test split."
    games = games.select_related("current", "target").order_by("dialogue_id", "pk")
    if not games:
        raise UserError(f"There is nothing to train on. {advice}")
    return [_training_game(game, graphs.get(game.pk)) for game in games]
