"""Each submission, counted against each gold graph of its dialogue in one pass."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from annotator.sdrt.differences import Scored, label_sides
from annotator.sdrt.graph import Graph
from annotator.sdrt.matching import same_content
from evaluation.stats.campaign_record import CampaignRecord
from evaluation.stats.gold_record import KINDS, TIES, Attempt, GoldKind, GoldRecord, Tie
from evaluation.stats.graph_agreement import Cases, cases_between, match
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
    links: Cases | None  # the gold comes first in each; None if links are not scored
    labels: dict[tuple[str, str], Score]  # by criterion and label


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
    gold: Graph, graphs: list[Graph], scored: Scored
) -> Iterator[tuple[int, Cases | None, dict[tuple[str, str], Score]]]:
    """Each graph that has the gold's text, by its place."""
    scored = scored.within(gold)
    if not scored.links and not scored.criteria:
        return
    comparable = {
        place: scored.part(graph)
        for place, graph in enumerate(graphs)
        if graph.units == gold.units or same_content(graph, gold)
    }
    wanted, *matched = match([scored.part(gold), *comparable.values()])
    for place, own in zip(comparable, matched, strict=True):
        cases = Counter(cases_between(wanted, own).values()) if scored.links else None
        labels = _label_scores(wanted.graph, own.graph, scored) if scored.criteria else {}
        yield place, cases, labels


def mark_all(record: CampaignRecord, gold: GoldRecord) -> dict[Basis, list[Marked]]:
    """Each basis has its submissions in the order in which they were made."""
    facts = {each.id: each for each in record.submissions}
    attempts = (each for case in gold.cases for each in case.attempts)
    submitted = record.graphs([facts[each.id] for each in attempts if each.graph is None])
    others = gold.graphs()
    found = defaultdict(list)
    for case in gold.cases:
        graphs = [next(others if each.graph else submitted) for each in case.attempts]
        for reference in case.references:
            for place, cases, labels in _mark(next(others), graphs, reference.scored):
                attempt = case.attempts[place]
                basis = Basis(attempt.annotator, reference.kind, reference.ties[place])
                found[basis].append(Marked(attempt, case.cluster, cases, labels))
    return {
        basis: sorted(found[basis], key=lambda each: each.attempt.order)
        for basis in sorted(found, key=lambda each: each.rank)
    }
