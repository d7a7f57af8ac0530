"""Each submission, counted against each gold graph of its dialogue."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from annotator.sdrt.differences import Scored, label_sides
from annotator.sdrt.graph import Graph
from annotator.sdrt.matching import same_content
from evaluation.stats.campaign_record import CampaignRecord
from evaluation.stats.gold_record import KINDS, TIES, Attempt, BundledGold, GoldCase, GoldKind, Tie
from evaluation.stats.graph_agreement import (
    Cases,
    Matcher,
    cases_between,
    link_f1,
    summed,
    typed_f1,
)
from evaluation.stats.graph_scores import Score


class Basis(NamedTuple):
    """Scores with different bases are never pooled."""

    annotator: str
    kind: GoldKind
    tie: Tie

    @property
    def labels(self) -> list[str]:
        return [self.annotator, KINDS[self.kind], TIES[self.tie]]

    @property
    def rank(self) -> tuple[str, int, int]:
        return self.annotator, list(KINDS).index(self.kind), list(TIES).index(self.tie)


@dataclass(frozen=True)
class Marked:
    attempt: Attempt
    cluster: str
    links: Cases | None  # the gold comes first in each; None if links are not scored
    labels: dict[tuple[str, str], Score]  # by criterion and label

    @cached_property
    def scores(self) -> tuple[Score | None, Score | None, Score | None]:
        """Of links, typed links and labels, where those are scored."""
        labels = summed(self.labels.values()) if self.labels else None
        if self.links is None:
            return None, None, labels
        return link_f1(self.links), typed_f1(self.links), labels


Marks = dict[Basis, list[Marked]]


def _label_scores(gold: Graph, own: Graph, scored: Scored) -> dict[tuple[str, str], Score]:
    sides = label_sides(gold, own, partial=scored.partial)
    right, missed, extra = (
        Counter((label.criterion, label.value) for label in labels)
        for labels in (sides.shared, sides.missed, sides.extra)
    )
    return {
        key: Score.from_counts(
            correct=right[key], predicted=right[key] + extra[key], gold=right[key] + missed[key]
        )
        for key in right + missed + extra
    }


def _mark(
    gold: Graph, graphs: list[Graph], scored: Scored, matcher: Matcher
) -> Iterator[tuple[int, Cases | None, dict[tuple[str, str], Score]]]:
    """Each graph that has the gold's text, by its place."""
    scored = scored.within(gold)
    if not scored.links and not scored.criteria:
        return
    wanted = matcher.annotation(scored.part(gold))
    for place, graph in enumerate(graphs):
        if graph.units == gold.units or same_content(graph, gold):
            own = matcher.annotation(scored.part(graph))
            cases = Counter(cases_between(wanted, own).values()) if scored.links else None
            labels = _label_scores(wanted.graph, own.graph, scored) if scored.criteria else {}
            yield place, cases, labels


class Marker:
    """It follows a pass over the campaign's dialogues, so that no submission is read twice."""

    def __init__(self, record: CampaignRecord, dialogues: Iterable[int]) -> None:
        gold = record.gold or BundledGold([], [], {})
        homes = {each.id: each.dialogue for each in record.submissions}
        self._cases: dict[int | None, list[GoldCase]] = {each: [] for each in (*dialogues, None)}
        for case in gold.cases:
            home = next((homes[each.id] for each in case.attempts if each.graph is None), None)
            self._cases[home].append(case)
        self._others = replace(gold, cases=list(chain(*self._cases.values()))).graphs()
        self._found: Marks = defaultdict(list)

    def _mark_case(self, case: GoldCase, submitted: Mapping[int, Graph], matcher: Matcher) -> None:
        graphs = [
            next(self._others) if each.graph else submitted[each.id] for each in case.attempts
        ]
        for reference in case.references:
            gold = next(self._others)
            for place, cases, labels in _mark(gold, graphs, reference.scored, matcher):
                attempt = case.attempts[place]
                basis = Basis(attempt.annotator, reference.kind, reference.ties[place])
                self._found[basis].append(Marked(attempt, case.cluster, cases, labels))

    def mark(self, dialogue: int, submitted: Mapping[int, Graph], matcher: Matcher) -> None:
        """For each of the dialogues in turn. `submitted` has its graphs by their ids."""
        for case in self._cases[dialogue]:
            self._mark_case(case, submitted, matcher)

    def finish(self) -> Marks:
        """With the training and check dialogues. Each basis is in the order of submission."""
        for case in self._cases[None]:
            self._mark_case(case, {}, Matcher())
        return {
            basis: sorted(self._found[basis], key=lambda each: each.attempt.order)
            for basis in sorted(self._found, key=lambda each: each.rank)
        }
