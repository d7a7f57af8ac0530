"""Reading from the database what a campaign's annotators are scored against."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import UTC
from typing import Any

from django.db.models import Count, F, Max, Min, Q, QuerySet
from msgspec.structs import replace

from annotator.discourse.campaigns.starts import takes_imported_labels
from annotator.discourse.models import Campaign, Gold, Handover, StoredGraph
from annotator.discourse.reading import chunks
from annotator.discourse.standing import standing
from annotator.discourse.training.blinding import approved_graphs
from annotator.discourse.training.overview import trained_on_games
from annotator.discourse.training.sources import approved_sources, scored_by
from annotator.errors import UserError
from annotator.sdrt.graph import Graph
from evaluation.reports.discourse.decoding import read_graph
from evaluation.stats.campaign_record import OF_TARGET
from evaluation.stats.gold_record import (
    Attempt,
    GoldCase,
    GoldRecord,
    Reference,
    Submitted,
    Tie,
)

_TABLES: dict[str, Any] = {"gold": Gold, "graph": StoredGraph, "handover": Handover}


class StoredGold(GoldRecord, frozen=True):
    """A key is a table and an id. A graph that may change has its revision too."""

    def graphs(self) -> Iterator[Graph]:
        for some in chunks([key.split()[:2] for key in self.keys]):
            texts: dict[tuple[str, str], str] = {}
            for table in {table for table, _ in some}:
                rows = _TABLES[table].objects.filter(pk__in=[pk for at, pk in some if at == table])
                texts |= {(table, str(pk)): data for pk, data in rows.values_list("pk", "data")}
            for table, pk in some:
                if (table, pk) not in texts:
                    raise UserError("Some graphs were removed while they were being read.")
                yield read_graph(texts[table, pk])


def _submissions(campaign: Campaign) -> QuerySet[Handover]:
    return Handover.objects.filter(item__pool=campaign, kind=Handover.Kind.SUBMITTED)


def _imported(campaign: Campaign) -> QuerySet[StoredGraph]:
    graphs = StoredGraph.objects.filter(game__in=campaign.entries.values("game"))
    return standing(graphs.filter(source=StoredGraph.Source.IMPORT))


def _keys(graphs: QuerySet[StoredGraph]) -> dict[int, str]:
    """By game."""
    rows = graphs.values_list("game", "pk", "revision")
    return {game: f"graph {pk} {revision}" for game, pk, revision in rows}


def gold_people(campaign: Campaign) -> set[int]:
    """Who has submitted a training or check dialogue."""
    return set(_submissions(campaign).filter(item__offered=False).values_list("author", flat=True))


def gold_stamp(campaign: Campaign) -> object:
    """Of what is read beyond the campaign's own handovers."""
    of_games = Handover.objects.filter(item__game__in=campaign.entries.values("game"))
    handovers = of_games.aggregate(Count("pk"), Max("pk"))
    return handovers, sorted(_keys(_imported(campaign)).values())


def _starts_from_import(campaign: Campaign) -> bool:
    """Also by way of the campaigns that it follows."""
    if campaign.start == Campaign.Start.IMPORT and campaign.scheme.links:
        return True
    if takes_imported_labels(campaign.scheme, campaign.start, campaign.tagger):
        return True
    return campaign.follows is not None and _starts_from_import(campaign.follows)


def _answers(graph: Graph) -> set[object]:
    return {*(link.key for link in graph.links), *(label.key for label in graph.labels)}


class _References:
    """The gold graphs of a campaign's dialogues, and how each is tied to an annotator."""

    def __init__(self, campaign: Campaign) -> None:
        scheme = campaign.scheme
        self._scored = scored_by(scheme)
        # An imported graph may mark the words of speakers whom the campaign does not ask about.
        spans = {each.name for each in scheme.criteria if each.kind == "spans" and scheme.speaker}
        criteria = tuple(name for name in self._scored.criteria if name not in spans)
        self._partly = replace(self._scored, criteria=criteria, partial=True)
        self._trained = trained_on_games(campaign)
        self._from_import = _starts_from_import(campaign)
        self._golds = {gold.game_id: gold for gold in campaign.golds.prefetch_related("makers")}
        self._imported = _keys(_imported(campaign))
        self._approved = _keys(approved_graphs(campaign))
        games = campaign.entries.values("game")
        # A second pass may have been made from this campaign, or this one from its predecessor.
        others = Campaign.objects.filter(project=campaign.project, follows=None)
        others = others.exclude(pk__in=[campaign.pk, campaign.follows_id or campaign.pk])
        sources = {each.game: each for each in approved_sources(others, scheme) if each.breadth}
        self._asked_elsewhere = {game: each.scored for game, each in sources.items()}
        ids = [each.graph for each in sources.values()]
        self._elsewhere = _keys(StoredGraph.objects.filter(pk__in=ids, game__in=games))
        outside = Handover.objects.filter(item__game__in=games).exclude(item__pool=campaign)
        firsts = outside.values_list("item__game", "author").annotate(Min("pk"))
        self._met = {(game, author): pk for game, author, pk in firsts}

    def _of_gold(self, gold: Gold, rows: list[Any]) -> Reference:
        scored = gold.scored
        makers = {user.pk for user in gold.makers.all()}
        start, wanted = scored.part(gold.start), gold.graph
        is_start = _answers(start) == _answers(wanted)
        ties = [self._tie(each, knew=each.author in makers, is_start=is_start) for each in rows]
        return Reference("training" if gold.round else "check", f"gold {gold.pk}", scored, ties)

    def _tie(self, row: Any, *, knew: bool, is_start: bool) -> Tie:
        if row.start and is_start:
            return "start"
        if knew:
            return "known"
        return "trained" if row.start and row.game in self._trained else ""

    def of(self, game: int, rows: list[Any]) -> Iterator[Reference]:
        if gold := self._golds.get(game):
            yield self._of_gold(gold, rows)
            return
        met = [self._met.get((game, row.author)) for row in rows]
        if key := self._imported.get(game):
            ties = [
                self._tie(row, knew=bool(first and first < row.pk), is_start=self._from_import)
                for row, first in zip(rows, met, strict=True)
            ]
            yield Reference("imported", key, self._partly, ties)
        if key := self._elsewhere.get(game):
            ties = [
                self._tie(row, knew=bool(first), is_start=False)
                for row, first in zip(rows, met, strict=True)
            ]
            scored = replace(self._asked_elsewhere[game], partial=True)
            yield Reference("elsewhere", key, scored, ties)
        if key := self._approved.get(game):
            yield Reference("approved", key, self._scored, ["own"] * len(rows))


def _rows(campaign: Campaign, work: Collection[int], people: Collection[int]) -> list[Any]:
    """Without what was submitted since the caller read the rest of the record."""
    marked = _submissions(campaign).annotate(
        game=F("item__game"),
        name=F("item__game__name"),
        dialogue=F("item__game__dialogue_id"),
        target=F("item__game__target__name"),
        purpose=F("item__entry__purpose"),
        is_work=Q(item__offered=True),
        start=F("graph__based_on"),
    )
    columns = ("pk", "graph", "author", "created", "guidelines", *marked.query.annotations)
    rows: Any = marked.order_by("pk").values_list(*columns, named=True)
    return [row for row in rows if (row.graph in work if row.is_work else row.author in people)]


def load_gold(
    campaign: Campaign, work: Collection[int], pseudonyms: Mapping[int, str]
) -> StoredGold | None:
    """`work` has the ids of the record's submitted graphs. None if there is nothing to score."""
    rows = _rows(campaign, work, pseudonyms)
    first: dict[int, Any] = {}
    for row in rows:
        first.setdefault(row.graph, row)
    by_game = defaultdict(list)
    for row in first.values():
        by_game[row.game].append(row)
    order = {graph: place for place, graph in enumerate(first)}
    references = _References(campaign) if rows else None
    cases = []
    for game, own in by_game.items():
        if references and (found := list(references.of(game, own))):
            attempts = [
                Attempt(
                    id=row.graph,
                    annotator=pseudonyms[row.author],
                    order=order[row.graph],
                    day=f"{row.created.astimezone(UTC):%Y-%m-%d}",
                    graph=None if row.is_work else f"handover {row.pk}",
                )
                for row in own
            ]
            cluster = f"game {own[0].name}" if own[0].target is None else OF_TARGET + own[0].target
            cases.append(GoldCase(cluster, attempts, found))
    submitted = [
        Submitted(
            annotator=pseudonyms[row.author],
            dialogue=row.dialogue,
            purpose=row.purpose,
            time=f"{row.created.astimezone(UTC):%Y-%m-%d %H:%M}",
            guidelines=row.guidelines,
        )
        for row in (rows if any(row.guidelines for row in rows) else [])
    ]
    return StoredGold(cases, submitted) if cases or submitted else None
