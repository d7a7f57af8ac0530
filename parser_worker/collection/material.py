"""A project's games and graphs, as models learn from them and are scored on them.

Nothing learns from the demo or the test split.
"""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from annotator.accounts.models import Project
from annotator.corpus.models import Game
from annotator.discourse.gold import IMPORTED, find_sets, gold_graphs, reserved_games
from annotator.discourse.models import StoredGraph
from annotator.errors import UserError
from annotator.sdrt.graph import Graph
from evaluation.stats.parser_report import GoldDialogue
from parser_worker.interfaces import TrainingGame
from parser_worker.ml.training.holding_out import Kin, find_kin

_NOTHING = "There is nothing to train on."


def learnable_graphs(project: Project, sets: Collection[str]) -> list[StoredGraph]:
    """`sets` holds keys of `gold_sets`."""
    reserved = reserved_games(project)
    graphs = gold_graphs(find_sets(project, sets))
    return [stored for stored in graphs if stored.game_id not in reserved]


def require_graphs(project: Project, sets: Collection[str]) -> list[StoredGraph]:
    if graphs := learnable_graphs(project, sets):
        return graphs
    if gold_graphs(find_sets(project, sets)):
        cause = "These graphs are all of the test split, which nothing learns from."
        raise UserError(f"{_NOTHING} {cause}")
    cure = "Import or approve graphs outside the test split."
    raise UserError(f"{_NOTHING} {cure} A file named dev or test counts only if chosen.")


def _graph(stored: StoredGraph, types: Collection[str] | None) -> Graph:
    graph = stored.graph
    if types is None:
        return graph
    return replace(graph, links=tuple(link for link in graph.links if link.type in types))


def kin_of(graphs: Sequence[StoredGraph]) -> dict[str, Kin]:
    targets = {each.game.dialogue_id: each.game.target.name for each in graphs if each.game.target}
    return find_kin({each.game.dialogue_id: each.graph for each in graphs}, targets)


def gold_dialogues(
    graphs: Sequence[StoredGraph], types: Collection[str] | None = None
) -> list[GoldDialogue]:
    kin = kin_of(graphs)
    names = (each.game.dialogue_id for each in graphs)
    return [
        GoldDialogue(each.game_id, name, kin[name].cluster, _graph(each, types))
        for each, name in zip(graphs, names, strict=True)
    ]


def _training_game(game: Game, graph: Graph | None) -> TrainingGame:
    target_name = game.target.name if game.target else ""
    events = game.version.events
    return TrainingGame(game.dialogue_id, events, graph, target_name, game.target_world)


def annotated_game(stored: StoredGraph, types: Collection[str]) -> TrainingGame:
    """Without the links whose type has left the project's set, so that no model learns to suggest
    it."""
    return _training_game(stored.game, _graph(stored, types))


def train_split(project: Project) -> list[TrainingGame]:
    """What a generator learns from."""
    graphs = {stored.game_id: stored.graph for stored in learnable_graphs(project, [IMPORTED])}
    games = project.games.of_split("train").with_target().select_related("current", "target")
    if not games:
        raise UserError(f"{_NOTHING} Import the MDC's logs, targets and splits.")
    ordered = games.order_by("dialogue_id", "pk")
    return [_training_game(game, graphs.get(game.pk)) for game in ordered]
