"""Someone's choice of graphs, as plain data that a job can be given."""

from typing import Any

import msgspec
from django.db.models import QuerySet, Sum
from msgspec import Struct

from annotator.accounts.models import Membership, Project
from annotator.corpus.models import Corpus
from annotator.discourse.exports.selecting import filter_graphs
from annotator.discourse.models import Campaign, StoredGraph
from annotator.discourse.permissions import visible_graphs
from annotator.discourse.standing import labelled
from annotator.jobs.catalogue import ObsoleteError

LARGE = 3000  # units in all, which are about 50 graphs of the MSDC


class GraphChoice(Struct, frozen=True):
    """It names the person and their role, since those decide which graphs there are."""

    member: int
    role: str
    source: str = ""
    campaign: int | None = None
    splits: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    owner: str = ""
    corpus: int | None = None

    @classmethod
    def by(
        cls,
        member: Membership,
        campaign: Campaign | None,
        corpus: Corpus | None = None,
        **chosen: Any,
    ) -> "GraphChoice":
        chosen |= {"campaign": campaign and campaign.pk, "corpus": corpus and corpus.pk}
        return cls(member.pk, member.role, **chosen)

    @property
    def plain(self) -> Any:
        return msgspec.to_builtins(self)

    def graphs(self, project: Project) -> QuerySet[StoredGraph]:
        member = project.members.filter(pk=self.member, role=self.role).first()
        campaign = Campaign.objects.filter(project=project, pk=self.campaign or 0).first()
        if member is None or (self.campaign and campaign is None):
            raise ObsoleteError(
                "Whoever asked for this has left, or its campaign has been removed."
            )
        visible = visible_graphs(member)
        graphs = visible.none()
        for split in self.splits or [""]:
            graphs |= filter_graphs(
                visible,
                source=self.source,
                split=split,
                campaign=campaign,
                label="",
                by_file=bool(self.labels),
            )
        if self.corpus:
            graphs = graphs.filter(game__corpus=self.corpus)
        if self.owner:
            graphs = graphs.filter(owner__username=self.owner)
        return graphs.filter(labelled(self.labels)) if self.labels else graphs


def chosen_graphs(project: Project, choice: Any) -> QuerySet[StoredGraph]:
    """From `GraphChoice.plain`."""
    return msgspec.convert(choice, GraphChoice).graphs(project)


def are_few(project: Project, choice: Any, **_: Any) -> bool:
    first = chosen_graphs(project, choice)[:LARGE]
    return bool(first.aggregate(units=Sum("unit_count", default=0))["units"] < LARGE)


def stamp_of(graphs: QuerySet[StoredGraph]) -> object:
    """A graph changes only by a revision."""
    return sorted(graphs.values_list("pk", "revision", "game__dialogue_id"))
