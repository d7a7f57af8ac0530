"""Searching the links of many graphs. A search counts them, and a page describes only its own."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from annotator.accounts.models import Membership, Project
from annotator.discourse.exports.choices import GraphChoice, are_few, chosen_graphs, stamp_of
from annotator.discourse.labels_only import LABELS_ONLY
from annotator.discourse.models import StoredGraph
from annotator.discourse.reading import graphs_in_order
from annotator.jobs.results import Kind, Wanted
from annotator.progress import Progress
from annotator.sdrt.layout import Layout
from evaluation.reports.discourse.labels import Labels
from evaluation.reports.discourse.links import FoundLink, LinkQuery, links_csv, links_in
from evaluation.reports.discourse.paging import found_in_graphs


class Hits(Struct):
    counts: list[tuple[int, int]]  # by dialogue: the graphs that have some, and how many
    searched: int
    types: set[str]  # of all links in the graphs that were searched


def _each(project: Project, choice: Any, progress: Progress) -> Iterator[StoredGraph]:
    graphs = chosen_graphs(project, choice).exclude(LABELS_ONLY).order_by("game__dialogue_id", "pk")
    return graphs_in_order(graphs, "Searching", progress)


def _search(project: Project, progress: Progress, choice: Any, query: Any) -> Hits:
    matches = msgspec.convert(query, LinkQuery).matches
    hits = Hits([], 0, set())
    for stored in _each(project, choice, progress):
        graph = stored.graph
        layout = Layout(graph)
        hits.searched += 1
        hits.types.update(link.type for link in graph.links)
        if count := sum(
            link.origin != "disputed" and matches(layout, link) for link in graph.links
        ):
            hits.counts.append((stored.pk, count))
    return hits


def _csv(project: Project, progress: Progress, choice: Any, query: Any) -> Iterator[bytes]:
    asked = msgspec.convert(query, LinkQuery)
    labels = Labels(project)
    graphs = _each(project, choice, progress)
    yield links_csv(link for stored in graphs for link in links_in(stored, asked, labels))


def _stamp(project: Project, choice: Any, **_: Any) -> object:
    return stamp_of(chosen_graphs(project, choice)), dict(Labels(project))


SEARCH = Kind("link-search", Hits, _search, _stamp, are_few)
CSV = Kind("link-csv", bytes, _csv, _stamp, are_few)


def search_of(project: Project, choice: GraphChoice, query: LinkQuery) -> Wanted[Hits]:
    asked = {"choice": choice.plain, "query": msgspec.to_builtins(query)}
    return SEARCH.of(project, "Search the links", ["link-search"], **asked)


def csv_of(project: Project, choice: GraphChoice, query: LinkQuery) -> Wanted[bytes]:
    asked = {"choice": choice.plain, "query": msgspec.to_builtins(query)}
    return CSV.of(project, "Make a CSV of links", ["link-search"], **asked)


def found_links(member: Membership, hits: Hits, query: LinkQuery) -> Sequence[FoundLink]:
    labels = Labels(member.project)
    return found_in_graphs(member, hits.counts, lambda stored: links_in(stored, query, labels))
