"""Reading the corpus: its counts, and the search."""

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Sum
from msgspec import Struct

from annotator.accounts.models import Project
from annotator.corpus.models import Game
from annotator.discourse.models import StoredGraph
from annotator.searching import search_terms, searchable

_COUNTS = ("architect_messages", "builder_messages", "places", "picks")


class CorpusStats(Struct):
    """What has been imported. The demo, and graphs by models and people, are not counted."""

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
    graphs = StoredGraph.objects.filter(game__in=games, source=StoredGraph.Source.IMPORT)
    return CorpusStats(
        targets=project.targets.filter(demo=None, blocks__isnull=False).count(),
        **games.aggregate(games=Count("pk"), **{name: Sum(f"current__{name}", default=0) for name in _COUNTS}),
        **graphs.aggregate(graphs=Count("pk"), units=Sum("unit_count", default=0), links=Sum("link_count", default=0)),
    )


def search_games(
    project: Project,
    *,
    q: str = "",
    split: str = "",
    target: str = "",
    shortest: int | None = None,
    longest: int | None = None,
    graph: bool | None = None,
    order: str = "",
) -> QuerySet[Game]:
    """Games whose name or chat holds each word and quoted phrase of `q`. A game's length is its number of messages."""
    games = project.games.of_split(split) if split else project.games.all()
    for term in search_terms(q):
        named = Q(name__icontains=term) | Q(dialogue_id__icontains=term)
        games = games.filter(named | Q(current__chat__contains=searchable(term)))
    has_graph = Exists(StoredGraph.objects.filter(game=OuterRef("pk")))
    wanted = {
        "target__name__iexact": target or None,
        "current__messages__gte": shortest,
        "current__messages__lte": longest,
        "has_graph": graph,
    }
    first = {"longest": ["-current__messages"], "shortest": ["current__messages"]}.get(order, [])
    found: QuerySet[Game] = (
        games.annotate(has_graph=has_graph)
        .filter(**{lookup: value for lookup, value in wanted.items() if value is not None})
        .select_related("current", "target")
        .defer("current__data", "current__chat")
        .order_by(*first, F("demo").asc(nulls_first=True), "name")
    )
    return found
