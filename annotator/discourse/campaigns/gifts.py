"""Giving annotators their graphs."""

from collections.abc import Sequence
from typing import NamedTuple

from annotator.accounts.projects import lock_project
from annotator.assignments.models import Assignment
from annotator.corpus.models import Game
from annotator.discourse.models import Campaign, StoredGraph
from annotator.sdrt.graph import Graph


class Gift(NamedTuple):
    """An assignment and its graph, made outside any transaction and not yet saved."""

    assignment: Assignment
    graph: StoredGraph
    version: int | None  # of the game, to which the graph is anchored


def make_gift(assignment: Assignment, game: Game, graph: Graph, based_on: int | None) -> Gift:
    """Read `game` no later than the graph, or a new version in between would go unnoticed."""
    stored = StoredGraph(source=StoredGraph.Source.PERSON, game_id=game.pk, based_on_id=based_on)
    stored.owner_id = assignment.user_id
    stored.graph = graph
    return Gift(assignment, stored, game.current_id)


def still_anchored(campaign: Campaign, gifts: Sequence[Gift]) -> list[Gift]:
    """Those whose game has no new version. It takes the lock that keeps an import from adding one.

    Once saved, a graph is re-anchored with all the others of its game.
    """
    lock_project(campaign.project)
    games = Game.objects.filter(pk__in={each.graph.game_id for each in gifts})
    versions = dict(games.values_list("pk", "current"))
    return [each for each in gifts if versions.get(each.graph.game_id) == each.version]


def give(gifts: Sequence[Gift]) -> None:
    Assignment.objects.bulk_create(each.assignment for each in gifts)
    for each in gifts:
        each.graph.assignment = each.assignment
    StoredGraph.objects.bulk_create(each.graph for each in gifts)
