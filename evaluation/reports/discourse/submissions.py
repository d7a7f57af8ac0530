"""What a campaign's annotators first submitted: the answers from before any review."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count, F, Min, Sum

from annotator.corpus.models import Game
from annotator.discourse.models import Campaign, Handover, Revision, StoredGraph
from evaluation.stats.graph_agreement import Annotation, Comparison, compare_all


@dataclass(frozen=True, eq=False)
class Submission:
    annotation: Annotation
    graph: int
    game: Game
    blank: bool
    trained_on: bool
    start: Annotation | None  # the parser's or imported graph, whether or not this person saw it
    edits: int
    seconds: float

    @cached_property
    def against_start(self) -> Comparison | None:
        return Comparison(self.start, self.annotation) if self.start else None


class Submissions:
    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        submitted = Handover.objects.filter(item__pool=campaign, kind=Handover.Kind.SUBMITTED)
        first = Handover.objects.filter(pk__in=submitted.values("graph").annotate(first=Min("pk")).values("first"))
        revisions = Revision.objects.filter(
            graph__handovers__in=first, number__lte=F("graph__handovers__revision"), author__isnull=False
        )
        work = {row["graph"]: row for row in revisions.values("graph").annotate(n=Count("pk"), time=Sum("seconds"))}
        entries = campaign.entries.filter(pk__in=submitted.values("item"))
        items = {entry.pk: entry for entry in entries.select_related("game__target", "start_graph")}
        starts = {pk: self._start(pk, entry.start_graph) for pk, entry in items.items()}
        self.all: list[Submission] = []
        for handover in first.select_related("author").annotate(start=F("graph__based_on")).order_by("pk"):
            if not (entry := items.get(handover.item_id)):
                continue  # submitted while this report was being read
            game, done = entry.game, work.get(handover.graph_id)
            cluster = f"target {game.target}" if game.target else f"game {game}"
            submission = Submission(
                Annotation(entry.pk, str(handover.author), handover.snapshot, cluster),
                handover.graph_id,
                game,
                blank=handover.start is None,
                trained_on=bool(entry.start_graph and entry.start_graph.trained_on),
                start=starts[entry.pk],
                edits=done["n"] if done else 0,
                seconds=done["time"] if done else 0.0,
            )
            self.all.append(submission)
        self.of = {each.annotation: each for each in self.all}
        self._comparisons = compare_all(self.of)

    @staticmethod
    def _start(dialogue: int, stored: StoredGraph | None) -> Annotation | None:
        return Annotation(dialogue, "", stored.graph) if stored else None

    def condition(self, comparison: Comparison) -> str:
        blanks = self.of[comparison.first].blank + self.of[comparison.second].blank
        return ("prefilled", "mixed", "blank")[blanks]

    def comparisons(self, *, start: str = "", trained_on: bool | None = None) -> list[Comparison]:
        return [
            each
            for each in self._comparisons
            if start in ("", self.condition(each)) and trained_on in (None, self.of[each.first].trained_on)
        ]
