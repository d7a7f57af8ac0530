"""Reading the games together with their graphs."""

from typing import Any

from django.db.models import Count, Exists, OuterRef, QuerySet, Sum
from msgspec import Struct

from annotator.accounts.models import Project
from annotator.corpus.models import Game
from annotator.corpus.selectors import search_games
from annotator.discourse.models import StoredGraph
from annotator.discourse.standing import dealt, standing

_COUNTS = ("architect_messages", "builder_messages", "places", "picks")


class CorpusStats(Struct):
    """What has been imported, with one graph a game.

    The demo, and graphs by models and people, are not counted.
    """

    games: int
    targets: int
    architect_messages: int
    builder_messages: int
    places: int
    picks: int
    graphs: int
    units: int
    links: int


def corpus_stats(project: Project) -> CorpusStats:
    games = project.games.real()
    graphs = standing(StoredGraph.objects.filter(game__in=games, source=StoredGraph.Source.IMPORT))
    targets = project.targets.filter(demo=None, blocks__isnull=False).count()
    sums = {name: Sum(f"current__{name}", default=0) for name in _COUNTS}
    of_games = games.aggregate(games=Count("pk"), **sums)
    of_graphs = graphs.aggregate(
        graphs=Count("pk"), units=Sum("unit_count", default=0), links=Sum("link_count", default=0)
    )
    return CorpusStats(targets=targets, **of_games, **of_graphs)


def browse_games(project: Project, *, graph: bool | None = None, **search: Any) -> QuerySet[Game]:
    """`search_games`, where each game also knows whether it has a graph."""
    has_graph = Exists(dealt(StoredGraph.objects.filter(game=OuterRef("pk"))))
    games = search_games(project, **search).annotate(has_graph=has_graph)
    found: QuerySet[Game] = games if graph is None else games.filter(has_graph=graph)
    return found
