"""The disputed links that still stand."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from annotator.accounts.models import Membership
from annotator.discourse.gold import APPROVED, find_sets, gold_graphs
from annotator.discourse.models import StoredGraph
from annotator.discourse.permissions import visible_graphs
from annotator.discourse.standing import standing
from annotator.sdrt.graph import Link
from annotator.sdrt.layout import Layout
from evaluation.reports.discourse.labels import Labels
from evaluation.reports.discourse.links import End, describe_ends
from parser_worker.models import Doubt


class Mistake(NamedTuple):
    doubt: Doubt
    type: str
    source: End
    target: End
    preferred_type: str
    preferred_source: End
    preferred_target: End


def _still_there(stored: StoredGraph, doubts: Sequence[Doubt], labels: Labels) -> list[Mistake]:
    graph = stored.graph
    found = []
    layout = Layout(graph)
    units = {unit.id for unit in graph.units}
    links = {link.key: link for link in graph.links}
    for doubt in doubts:
        link = links.get((doubt.source, doubt.target, doubt.type))
        doubt.graph = stored
        ends = (doubt.preferred_source, doubt.preferred_target)
        other = Link(*ends, doubt.preferred_type, "suggested")
        if link and other.key not in links and {other.source, other.target} <= units:
            drawn = (labels[link.type], *describe_ends(layout, link))
            preferred = (labels[other.type], *describe_ends(layout, other))
            found.append(Mistake(doubt, *drawn, *preferred))
    return found


def list_mistakes(member: Membership) -> list[Mistake]:
    """The surest first. One goes when its link is changed, or its graph set aside or replaced."""
    recorded = Doubt.objects.filter(graph__in=standing(visible_graphs(member), by_file=True))
    doubts = list(recorded.select_related("dismissed_by").order_by("graph"))
    doubted = {doubt.graph_id for doubt in doubts}
    graphs = StoredGraph.objects.select_related("game", "owner").in_bulk(doubted)
    gold = gold_graphs(find_sets(member.project, [APPROVED]))
    approved = {stored.game_id: stored.pk for stored in gold}
    labels = Labels(member.project)
    found = []
    for pk, own in groupby(doubts, key=lambda doubt: doubt.graph_id):
        if approved.get(graphs[pk].game_id, pk) <= pk:
            found += _still_there(graphs[pk], list(own), labels)
    return sorted(found, key=lambda each: (-each.doubt.confidence, each.doubt.pk))
