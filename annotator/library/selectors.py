"""Reading the games together with their graphs."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, QuerySet, Sum
from msgspec import Struct

from annotator.accounts.models import Project
from annotator.corpus.models import Corpus, Game, Target
from annotator.corpus.selectors import search_games
from annotator.discourse.labels_only import LABELS_ONLY
from annotator.discourse.models import StoredGraph
from annotator.discourse.standing import dealt, standing
from annotator.world.roles import Roles

_COUNTS = ("architect_messages", "builder_messages", "places", "picks")


class CorpusStats(Struct):
    """What has been imported, with one graph a game.

    Graphs by models and people are not counted, nor is the demo unless it is asked for.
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


def _stats(counts: Counter[str]) -> CorpusStats:
    return CorpusStats(*(counts[name] for name in CorpusStats.__struct_fields__))


def _count(games: QuerySet[Game], targets: QuerySet[Target]) -> defaultdict[int, Counter[str]]:
    """By corpus."""
    graphs = standing(StoredGraph.objects.filter(game__in=games, source=StoredGraph.Source.IMPORT))
    graphs = graphs.exclude(LABELS_ONLY)
    sums = {name: Sum(f"current__{name}", default=0) for name in _COUNTS}
    sizes = {"units": Sum("unit_count"), "links": Sum("link_count")}
    rows: Iterable[Any] = chain(
        games.values(of=F("corpus")).annotate(games=Count("pk"), **sums),
        targets.filter(blocks__isnull=False).values(of=F("corpus")).annotate(targets=Count("pk")),
        graphs.order_by().values(of=F("game__corpus")).annotate(graphs=Count("pk"), **sizes),
    )
    found: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for row in rows:
        found[row.pop("of")].update(row)
    return found


def stats_by_corpus(project: Project) -> defaultdict[int, CorpusStats]:
    """By each one's id. The demo's is among them."""
    found = _count(project.games.all(), project.targets.all())
    stats = {corpus: _stats(counts) for corpus, counts in found.items()}
    return defaultdict(lambda: _stats(Counter()), stats)


def corpus_stats(project: Project, corpus: Corpus | None = None, split: str = "") -> CorpusStats:
    """Of all real games, or of one corpus. A split's targets are those of its games."""
    wanted = {"corpus": corpus} if corpus else {"demo": None}
    side: QuerySet[Game] = project.games.of_split(split) if split else project.games.all()
    games = side.filter(**wanted)
    targets = project.targets.filter(**wanted)
    if split:
        targets = targets.filter(pk__in=games.values_list("target", flat=True))
    return _stats(sum(_count(games, targets).values(), Counter[str]()))


def shared_roles(corpora: Iterable[Corpus]) -> Roles | None:
    """None if they call their roles differently."""
    roles = {corpus.roles for corpus in corpora}
    return roles.pop() if len(roles) == 1 else None


def browse_games(project: Project, *, graph: bool | None = None, **search: Any) -> QuerySet[Game]:
    """`search_games`, where each game also knows whether it has a graph."""
    has_graph = Exists(dealt(StoredGraph.objects.filter(game=OuterRef("pk"))))
    games = search_games(project, **search).annotate(has_graph=has_graph)
    found: QuerySet[Game] = games if graph is None else games.filter(has_graph=graph)
    return found
