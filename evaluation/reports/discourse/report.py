"""A campaign's report, and the cases behind its confusion matrix."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from msgspec import Struct

from annotator.discourse.models import Campaign
from evaluation.reports.discourse.agreement_tables import ALL_PAIRS, agreement_tables, pair_name
from evaluation.reports.discourse.links import End, describe_ends
from evaluation.reports.discourse.submissions import Submissions
from evaluation.reports.discourse.tables import GraphTable, Labels
from evaluation.reports.discourse.work_tables import work_tables
from evaluation.stats.graph_agreement import Comparison
from evaluation.stats.resampling import FEW_CLUSTERS

# Each makes tables that follow those on agreement. The page, its downloads and the API follow.
STATISTICS: list[Callable[[Submissions], Iterable[GraphTable]]] = [work_tables]


class CampaignReport(Struct):
    """`start` and `trained_on` say which pairs of graphs the four agreement tables cover. Empty means all."""

    campaign: str
    seed: int
    submitted: int
    assigned: int
    start: str
    trained_on: bool | None
    warnings: list[str]
    tables: list[GraphTable]


class Side(Struct):
    annotator: str
    type: str | None
    graph: int
    unit: str | None  # the link's target in that graph


class Disagreement(Struct):
    dialogue: str
    source: End
    target: End
    first: Side
    second: Side


def _warnings(submissions: Submissions, comparisons: Sequence[Comparison], overall: GraphTable) -> Iterator[str]:
    if any(submissions.condition(each) == "prefilled" for each in comparisons):
        yield "These figures include people who started from the same links, which raises agreement."
    if trained := {each.first.dialogue for each in comparisons if submissions.of[each.first].trained_on}:
        yield f"The parser was trained on {len(trained):,} of these dialogues."
    if any(1 < row["clusters"] < FEW_CLUSTERS for row in overall.rows):
        yield f"Intervals that rest on fewer than {FEW_CLUSTERS} clusters are rough."


def campaign_report(campaign: Campaign, *, start: str = "", trained_on: bool | None = None) -> CampaignReport:
    submissions = Submissions(campaign)
    comparisons = submissions.comparisons(start=start, trained_on=trained_on)
    tables = agreement_tables(comparisons, Labels(campaign.project), campaign.seed)
    tables += [table for make in STATISTICS for table in make(submissions)]
    warnings = list(_warnings(submissions, comparisons, tables[0]))
    counts = len(submissions.all), campaign.items.count() * campaign.overlap
    return CampaignReport(campaign.name, campaign.seed, *counts, start, trained_on, warnings, tables)


def find_cases(
    campaign: Campaign,
    *,
    visible: Collection[int],
    first: str = "",
    second: str = "",
    pair: str = "",
    start: str = "",
    trained_on: bool | None = None,
) -> list[Disagreement]:
    """One cell of the confusion matrix. `first` and `second` are types as it shows them, or empty for no link."""
    submissions, found = Submissions(campaign), []
    labels: Mapping[str, str] = Labels(campaign.project)
    for comparison in submissions.comparisons(start=start, trained_on=trained_on):
        people = submissions.of[comparison.first], submissions.of[comparison.second]
        if pair not in ("", ALL_PAIRS, pair_name(comparison.names)) or any(p.graph not in visible for p in people):
            continue
        for case in comparison.cases:
            if not any((labels[a] if a else "", labels[b] if b else "") == (first, second) for a, b in case.cells):
                continue
            sides = [
                Side(person.annotation.annotator, label or None, person.graph, links[0].target if links else None)
                for person, label, links in zip(people, (first, second), case[:2], strict=True)
            ]
            ends = describe_ends(people[not case.first].annotation.layout, (case.first or case.second)[0])
            found.append(Disagreement(people[0].game.dialogue_id, *ends, *sides))
    return sorted(found, key=lambda case: (case.dialogue, case.target.number, case.source.number))
