"""Searching the labels of many graphs. A search counts them, and a page describes only its own."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from annotator.accounts.models import Membership, Project
from annotator.discourse.exports.choices import GraphChoice, are_few, chosen_graphs, stamp_of
from annotator.discourse.models import Campaign, StoredGraph
from annotator.discourse.reading import graphs_in_order
from annotator.jobs.results import Kind, Wanted
from annotator.progress import Progress
from annotator.rubrics.scheme import architect_acts, builder_acts
from evaluation.reports.discourse.found_labels import (
    FoundLabel,
    LabelQuery,
    labels_csv,
    labels_in,
    settled_labels,
)
from evaluation.reports.discourse.paging import found_in_graphs

MOST_CHOICES = 100  # in a menu; free text has more different answers, and a crowd more speakers


class LabelHits(Struct):
    counts: list[tuple[int, int]]  # by dialogue: the graphs that have some, and how many
    searched: int
    # Of all labels in the graphs that were searched, up to one more than `MOST_CHOICES`.
    values: dict[str, set[str]]  # by criterion
    speakers: set[str]


def _each(project: Project, choice: Any, progress: Progress) -> Iterator[StoredGraph]:
    graphs = chosen_graphs(project, choice).order_by("game__dialogue_id", "pk")
    return graphs_in_order(graphs, "Searching", progress)


def _note(seen: set[str], value: str) -> None:
    if len(seen) <= MOST_CHOICES:
        seen.add(value)


def _search(project: Project, progress: Progress, choice: Any, query: Any) -> LabelHits:
    matches = msgspec.convert(query, LabelQuery).matches
    hits = LabelHits([], 0, {}, set())
    for stored in _each(project, choice, progress):
        hits.searched += 1
        count = 0
        for _, unit, label in settled_labels(stored):
            _note(hits.values.setdefault(label.criterion, set()), label.value)
            _note(hits.speakers, unit.speaker)
            count += matches(unit, label)
        if count:
            hits.counts.append((stored.pk, count))
    return hits


def _csv(project: Project, progress: Progress, choice: Any, query: Any) -> Iterator[bytes]:
    asked = msgspec.convert(query, LabelQuery)
    graphs = _each(project, choice, progress)
    yield labels_csv(label for stored in graphs for label in labels_in(stored, asked))


def _stamp(project: Project, choice: Any, **_: Any) -> object:
    return stamp_of(chosen_graphs(project, choice))


SEARCH = Kind("label-search", LabelHits, _search, _stamp, are_few)
CSV = Kind("label-csv", bytes, _csv, _stamp, are_few)


def label_search_of(project: Project, choice: GraphChoice, query: LabelQuery) -> Wanted[LabelHits]:
    asked = {"choice": choice.plain, "query": msgspec.to_builtins(query)}
    return SEARCH.of(project, "Search the labels", ["label-search"], **asked)


def label_csv_of(project: Project, choice: GraphChoice, query: LabelQuery) -> Wanted[bytes]:
    asked = {"choice": choice.plain, "query": msgspec.to_builtins(query)}
    return CSV.of(project, "Make a CSV of labels", ["label-search"], **asked)


def found_labels(member: Membership, hits: LabelHits, query: LabelQuery) -> Sequence[FoundLabel]:
    return found_in_graphs(member, hits.counts, lambda stored: labels_in(stored, query))


def criterion_titles(project: Project) -> dict[str, str]:
    """By name, as the latest campaign that asks each one calls it."""
    campaigns = Campaign.objects.filter(project=project).only("scheme_data").order_by("pk")
    asked = (criterion for each in campaigns for criterion in each.scheme.criteria)
    return {each.name: each.label for each in (architect_acts(), builder_acts(), *asked)}
