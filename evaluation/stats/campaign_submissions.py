"""A campaign's record, counted for the statistics in one pass over its graphs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

from annotator.progress import Progress, silent
from annotator.sdrt.graph import Graph
from evaluation.stats.campaign_record import (
    CampaignRecord,
    DialogueFacts,
    Scope,
    SubmissionFacts,
    open_part,
)
from evaluation.stats.gold_scores import Marker
from evaluation.stats.graph_agreement import Comparison, Matcher, compare
from evaluation.stats.graph_scores import Score
from evaluation.stats.label_counts import Labelled, count_labels, couples_in


@dataclass(frozen=True, eq=False)
class Submission:
    record: SubmissionFacts
    dialogue: DialogueFacts
    units: int
    origins: Counter[str]  # of its links
    bulk: int  # links that were accepted in bulk
    closeness: tuple[Score, Score] | None  # link and typed F1 against the dialogue's starting graph
    labels: Counter[str]  # by origin
    bulk_labels: int

    @property
    def start(self) -> str:
        return "blank" if self.record.blank else "prefilled"


class Submissions:
    """`compared` has the pairs of graphs within the scope, and `couples` has the same for labels.

    `marks` has every submission's counts against gold, whatever the scope.
    No graph is kept. A statistic that needs more than these counts reads them from `record`.
    """

    def __init__(self, record: CampaignRecord, scope: Scope, progress: Progress = silent) -> None:
        self.record = record
        self.scope = scope
        self._of: dict[tuple[object, str], Submission] = {}
        self._comparisons: list[Comparison] = []
        self.labelled: list[Labelled] = []
        self._scheme = record.design.asks
        dialogues = defaultdict(list)
        for each in sorted(record.submissions, key=lambda each: each.annotator):
            dialogues[each.dialogue].append(each)
        starts = record.starts(list(dialogues))
        graphs = record.graphs([each for own in dialogues.values() for each in own])
        given = zip(dialogues.items(), starts, record.offers(list(dialogues)), strict=True)
        marker = Marker(record, dialogues)
        for done, ((number, own), start, offer) in enumerate(given):
            progress("Comparing the graphs", done, len(dialogues))
            whole = list(islice(graphs, len(own)))
            theirs = [open_part(each, self._scheme) for each in whole]
            matcher = Matcher()
            self._count(own, theirs, start and open_part(start, self._scheme), matcher)
            by_id = dict(zip([each.id for each in own], whole, strict=True))
            marker.mark(number, by_id, start, matcher)
            if asked := self._scheme.asked:
                facts = record.dialogues[number]
                self.labelled.append(count_labels(asked, facts, own, theirs, offer))
        self.marks = marker.finish()
        self.all = [self._of[each.dialogue, each.annotator] for each in record.submissions]
        self.compared = self.comparisons(scope)
        self.couples = couples_in(self.labelled, scope)

    def _count(
        self,
        own: Sequence[SubmissionFacts],
        graphs: Sequence[Graph],
        start: Graph | None,
        matcher: Matcher,
    ) -> None:
        number = own[0].dialogue
        dialogue = self.record.dialogues[number]
        origin = matcher.annotation(start) if start else None
        annotations = {}
        for made, annotation in zip(own, map(matcher.annotation, graphs), strict=True):
            annotations[made.annotator] = annotation
            links = annotation.graph.links
            labels = annotation.graph.labels
            self._of[number, made.annotator] = Submission(
                made,
                dialogue,
                units=len(annotation.graph.units),
                origins=Counter([link.origin for link in links]),
                bulk=len([link for link in links if link.bulk]),
                closeness=matcher.closeness(origin, annotation) if origin else None,
                labels=Counter([label.origin for label in labels]),
                bulk_labels=len([label for label in labels if label.bulk]),
            )
        if not self._scheme.asks_links:
            return
        for names in combinations(annotations, 2):
            first, second = (annotations[name] for name in names)
            made_of = compare(first, second, dialogue=number, cluster=dialogue.cluster, names=names)
            self._comparisons.append(made_of)

    def of(self, made: SubmissionFacts) -> Submission:
        return self._of[made.dialogue, made.annotator]

    def sides(self, comparison: Comparison) -> list[Submission]:
        return [self._of[comparison.dialogue, name] for name in comparison.names]

    def start_of(self, comparison: Comparison) -> str:
        first, second = self.sides(comparison)
        return first.start if first.start == second.start else "mixed"

    def is_trained_on(self, comparison: Comparison) -> bool:
        return self.sides(comparison)[0].dialogue.trained_on

    def comparisons(self, scope: Scope) -> list[Comparison]:
        return [
            each
            for each in self._comparisons
            if not scope.start or scope.start == self.start_of(each)
            if scope.trained_on is None or scope.trained_on == self.is_trained_on(each)
        ]


def count_dialogues(comparisons: Iterable[Comparison]) -> int:
    return len({each.dialogue for each in comparisons})
