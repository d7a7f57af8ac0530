"""Each submission, counted against each gold graph of its dialogue."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from annotator.sdrt.differences import Scored, label_sides
from annotator.sdrt.graph import Graph
from annotator.sdrt.matching import same_content
from evaluation.stats.campaign_record import CampaignRecord
from evaluation.stats.gold_record import (
    KINDS,
    TIES,
    Attempt,
    BundledGold,
    GoldCase,
    GoldKind,
    Reference,
    Tie,
)
from evaluation.stats.graph_agreement import Cases, Matcher, count_cases, summed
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


class Marked(NamedTuple):
    attempt: Attempt
    cluster: str
    links: Cases  # the gold comes first in each
    labels: dict[tuple[str, str], Score]  # by criterion and label
    scores: tuple[Score | None, ...]  # of links, typed links and labels; None if not scored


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
    case: GoldCase, graphs: list[Graph], reference: Reference, gold: Graph, matcher: Matcher
) -> Iterator[tuple[Basis, Marked]]:
    """Each attempt whose graph has the gold's text."""
    scored = reference.scored.within(gold)
    if not scored.links and not scored.criteria:
        return
    wanted = matcher.annotation(scored.part(gold))
    for attempt, graph, tie in zip(case.attempts, graphs, reference.ties, strict=True):
        if graph.units != gold.units and not same_content(graph, gold):
            continue
        own = matcher.annotation(scored.part(graph))
        links = count_cases(wanted, own) if scored.links else {}
        labels = _label_scores(wanted.graph, own.graph, scored) if scored.criteria else {}
        of_links = matcher.closeness(wanted, own) if scored.links else (None, None)
        scores = (*of_links, summed(labels.values()) if labels else None)
        basis = Basis(attempt.annotator, reference.kind, tie)
        yield basis, Marked(attempt, case.cluster, links, labels, scores)


def _without_start(case: GoldCase, record: CampaignRecord, dialogue: int) -> GoldCase:
    """A reference with no key is not read."""
    references = [
        replace(each, graph="") if record.is_start(dialogue, each.graph) else each
        for each in case.references
    ]
    return replace(case, references=references)


class Marker:
    """It follows a pass over the campaign's dialogues, so that no graph is read twice."""

    def __init__(self, record: CampaignRecord, dialogues: Iterable[int]) -> None:
        gold = record.gold or BundledGold([], [], {})
        homes = {each.id: each.dialogue for each in record.submissions}
        self._cases: dict[int | None, list[GoldCase]] = {each: [] for each in (*dialogues, None)}
        for case in gold.cases:
            home = next((homes[each.id] for each in case.attempts if each.graph is None), None)
            self._cases[home].append(case if home is None else _without_start(case, record, home))
        self._others = replace(gold, cases=list(chain(*self._cases.values()))).graphs()
        self._found: Marks = defaultdict(list)

    def _mark_case(
        self, case: GoldCase, submitted: Mapping[int, Graph], start: Graph | None, matcher: Matcher
    ) -> None:
        others = self._others
        graphs = [next(others) if each.graph else submitted[each.id] for each in case.attempts]
        for reference in case.references:
            gold = next(others) if reference.graph else start
            assert gold is not None
            for basis, marked in _mark(case, graphs, reference, gold, matcher):
                self._found[basis].append(marked)

    def mark(
        self, dialogue: int, submitted: Mapping[int, Graph], start: Graph | None, matcher: Matcher
    ) -> None:
        """For each of the dialogues in turn. `submitted` has its graphs by their ids."""
        for case in self._cases[dialogue]:
            self._mark_case(case, submitted, start, matcher)

    def finish(self) -> Marks:
        """With the training and check dialogues. Each basis is in the order of submission."""
        for case in self._cases[None]:
            self._mark_case(case, {}, None, Matcher())
        return {
            basis: sorted(self._found[basis], key=lambda each: each.attempt.order)
            for basis in sorted(self._found, key=lambda each: each.rank)
        }
