"""The cases behind a campaign's confusion matrix."""

from collections.abc import Iterator

from msgspec import Struct

from annotator.accounts.models import Membership
from annotator.discourse.models import Campaign
from evaluation.reports.discourse.links import End, describe_ends
from evaluation.reports.discourse.records import load_campaign
from evaluation.reports.discourse.reporting import open_graphs
from evaluation.stats.campaign_agreement import ALL_PAIRS, AND
from evaluation.stats.campaign_record import Scope, Submissions
from evaluation.stats.graph_agreement import Comparison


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


def find_cases(
    member: Membership,
    campaign: Campaign,
    scope: Scope,
    *,
    first: str,
    second: str,
    pair: str,
) -> list[Disagreement]:
    """One cell. `first` and `second` are types as the matrix shows them, or empty for no link."""
    record, names = load_campaign(campaign)
    submissions = Submissions(record, scope)
    visible = open_graphs(member, campaign)

    def in_cell(comparison: Comparison) -> Iterator[Disagreement]:
        people = submissions.of[comparison.first], submissions.of[comparison.second]
        if any(person.record.id not in visible for person in people):
            return
        for case in comparison.cases:
            cells = ([record.label(name or "") for name in cell] for cell in case.cells)
            if [first, second] not in cells:
                continue
            sides = []
            for person, label, links in zip(people, (first, second), case[:2], strict=True):
                made = person.record
                unit = links[0].target if links else None
                sides.append(Side(names[made.annotator], label or None, made.id, unit))
            drawer = comparison.first if case.first else comparison.second
            ends = describe_ends(drawer.layout, (case.first or case.second)[0])
            yield Disagreement(people[0].dialogue.name, *ends, *sides)

    found = [
        case
        for comparison in submissions.compared
        if pair in ("", ALL_PAIRS, AND.join(names[each] for each in comparison.names))
        for case in in_cell(comparison)
    ]
    return sorted(found, key=lambda case: (case.dialogue, case.target.number, case.source.number))
