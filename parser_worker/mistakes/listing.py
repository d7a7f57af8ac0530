"""The disputed links that still stand."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from annotator.accounts.models import Membership, Project
from annotator.discourse.gold import latest_approved
from annotator.discourse.models import StoredGraph
from annotator.discourse.permissions import visible_graphs
from annotator.discourse.reading import chunks
from annotator.discourse.standing import standing
from annotator.progress import Progress, silent
from annotator.sdrt.graph import Link
from annotator.sdrt.layout import Layout
from evaluation.reports.discourse.labels import Labels
from evaluation.reports.discourse.links import End, describe_ends
from parser_worker.models import Doubt


class Listed(NamedTuple):
    pk: int  # of the doubt
    revision: int  # of its graph
    dismissed: bool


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


def describe(project: Project, ids: Sequence[int], progress: Progress = silent) -> list[Mistake]:
    """These doubts, in this order, without those whose link has been changed."""
    by_graph = defaultdict(list)
    for some in chunks(ids):
        for doubt in Doubt.objects.filter(pk__in=some).select_related("dismissed_by"):
            by_graph[doubt.graph_id].append(doubt)
    labels = Labels(project)
    found: dict[int, Mistake] = {}
    for some in chunks(list(by_graph)):
        progress("Reading the graphs", len(found), len(ids))
        for stored in StoredGraph.objects.filter(pk__in=some).select_related("game", "owner"):
            found |= {m.doubt.pk: m for m in _still_there(stored, by_graph[stored.pk], labels)}
    return [found[pk] for pk in ids if pk in found]


def doubts_of(member: Membership) -> list[Listed]:
    """The surest first. One goes when its link is changed, or its graph set aside or replaced.

    Only a graph that has changed since the search is read.
    """
    approved = latest_approved(member.project)
    recorded = Doubt.objects.filter(graph__in=standing(visible_graphs(member), by_file=True))
    rows = recorded.order_by("-confidence", "pk").values_list(
        "pk", "graph", "graph__game", "revision", "graph__revision", "dismissed_by"
    )
    listed = []
    changed = []
    for pk, graph, game, checked, revision, dismissed_by in rows:
        if approved.get(game, graph) <= graph:
            listed.append(Listed(pk, revision, dismissed_by is not None))
            if checked != revision:
                changed.append(pk)
    gone = set(changed) - {each.doubt.pk for each in describe(member.project, changed)}
    return [each for each in listed if each.pk not in gone]
