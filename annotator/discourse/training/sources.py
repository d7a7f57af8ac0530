"""The graphs that could be a campaign's gold, and what each can be scored on."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import QuerySet

from annotator.accounts.models import Project
from annotator.discourse.campaigns.plans import CampaignPlan
from annotator.discourse.campaigns.starts import takes_imported_labels
from annotator.discourse.models import Campaign, StoredGraph
from annotator.discourse.standing import approved_in, standing
from annotator.rubrics.scheme import Scheme
from annotator.sdrt.differences import Scored


class Source(NamedTuple):
    graph: int
    game: int
    origin: str
    scored: Scored

    @property
    def breadth(self) -> int:
        return self.scored.links + len(self.scored.criteria)


def scored_by(scheme: Scheme) -> Scored:
    """All that a campaign asks, but for free text, which has no one right answer."""
    criteria = tuple(each.name for each in scheme.asked if each.kind != "text")
    return Scored(scheme.asks_links, scheme.focus.types if scheme.focus else (), criteria)


def _imported(project: Project, plan: CampaignPlan) -> Iterator[Source]:
    """What annotators start from is no gold."""
    wanted = scored_by(plan.scheme)
    graphs = StoredGraph.objects.filter(game__project=project, source=StoredGraph.Source.IMPORT)
    graphs = standing(graphs)
    answered = defaultdict(list)
    if not takes_imported_labels(plan.scheme, plan.start, plan.tagger):
        for name in wanted.criteria:
            holding = graphs.filter(data__contains=f'"criterion":"{name}"')
            for pk in holding.values_list("pk", flat=True):
                answered[pk].append(name)
    links = wanted.links and plan.start != "import"
    for pk, game, file, size in graphs.values_list("pk", "game", "label", "link_count"):
        scored = Scored(links and size > 0, wanted.types, tuple(answered[pk]))
        yield Source(pk, game, f"imported from {file}", scored)


def approved_sources(campaigns: QuerySet[Campaign], scheme: Scheme) -> Iterator[Source]:
    """The latest come last. A graph is gold only for what its own campaign asked."""
    wanted = scored_by(scheme)
    approved = defaultdict(list)
    for pool, pk, game in approved_in(campaigns).values_list("review__item__pool", "pk", "game"):
        approved[pool].append((pk, game))
    for campaign in campaigns.filter(rounds__gt=0).order_by("pk"):
        theirs = scored_by(campaign.scheme)
        has_types = not theirs.types or set(theirs.types) >= set(wanted.types or [""])
        criteria = tuple(name for name in wanted.criteria if name in theirs.criteria)
        scored = Scored(wanted.links and theirs.links and has_types, wanted.types, criteria)
        for pk, game in approved[campaign.pk]:
            yield Source(pk, game, f"approved in “{campaign}”", scored)


def gold_sources(project: Project, plan: CampaignPlan) -> dict[int, Source]:
    """By game, the one that answers most. Among equals it is the latest approved one."""
    best: dict[int, Source] = {}
    campaigns = Campaign.objects.filter(project=project)
    if plan.follows is not None:
        campaigns = campaigns.exclude(pk=plan.follows)
    for each in (*_imported(project, plan), *approved_sources(campaigns, plan.scheme)):
        if each.breadth >= (best[each.game].breadth if each.game in best else 1):
            best[each.game] = each
    return best
