"""Getting the report of a campaign, or of a set of graphs."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpResponse

from annotator.accounts.models import Membership
from annotator.discourse.models import Campaign, StoredGraph
from annotator.discourse.permissions import visible_graphs
from annotator.discourse.standing import unfinished
from evaluation.reports.discourse.links import settled
from evaluation.reports.discourse.records import load_campaign
from evaluation.reports.files.catalogue import BUNDLE, CampaignSource
from evaluation.reports.files.document import Document
from evaluation.reports.reporting import download_file
from evaluation.stats.campaign_record import Scope
from evaluation.stats.graph_tables import take_census
from evaluation.stats.paper_tables import paper_tables
from evaluation.stats.study_report import DEMO
from evaluation.stats.tables import Table


def campaign_source(campaign: Campaign, scope: Scope, *, names: bool) -> CampaignSource:
    loaded = load_campaign(campaign)
    return CampaignSource(loaded.record, scope, loaded.names if names else None)


def open_graphs(member: Membership, campaign: Campaign) -> set[int]:
    """The ids of the annotators' graphs that this person may see."""
    graphs = visible_graphs(member).filter(assignment__item__pool=campaign)
    return set(graphs.values_list("pk", flat=True))


def download_campaign(
    member: Membership,
    campaign: Campaign,
    scope: Scope,
    file: str,
    *,
    names: bool,
) -> HttpResponse:
    source = campaign_source(campaign, scope, names=names)
    held = {each.id for each in source.record.submissions}
    if file == BUNDLE and not held <= open_graphs(member, campaign):
        raise PermissionDenied(
            "The bundle holds other people's graphs of dialogues that you have yet to submit. "
            "Submit yours first, or ask another reviewer."
        )
    return download_file(source, file)


@dataclass(frozen=True)
class GraphSetResults:
    graphs: int
    dialogues: int  # fewer than the graphs if one has several, and each of those is counted
    unfinished: int  # graphs that have yet to be submitted or approved
    demo: bool
    tables: list[Table]

    @property
    def document(self) -> Document:
        notes = [DEMO] if self.demo else []
        notes.append(f"Graphs: {self.graphs:,}. Dialogues: {self.dialogues:,}.")
        if self.unfinished:
            notes.append(f"Graphs that have yet to be submitted or approved: {self.unfinished:,}.")
        return Document("Tables 1 to 3", notes, self.tables, demo=self.demo)


def count_graphs(graphs: QuerySet[StoredGraph], labels: Mapping[str, str]) -> GraphSetResults:
    census = take_census(map(settled, graphs.iterator(200)))
    dialogues = graphs.values("game").distinct().count()
    return GraphSetResults(
        graphs=len(census.units),
        dialogues=dialogues,
        unfinished=unfinished(graphs).count(),
        demo=graphs.exclude(game__demo=None).exists(),
        tables=paper_tables(census, dialogues, labels),
    )
