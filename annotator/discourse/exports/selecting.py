"""Choosing the graphs of an export."""

from collections import Counter, defaultdict
from functools import partial

from django.db.models import Q, QuerySet
from django.utils.text import slugify
from msgspec.structs import replace

from annotator.accounts.models import Project
from annotator.corpus.models import Game
from annotator.discourse.models import Campaign, Comment, RelationSet, StoredGraph
from annotator.discourse.reading import graphs_in_order
from annotator.discourse.standing import (
    final_graphs,
    labelled,
    most_finished_first,
    standing,
    unfinished,
)
from annotator.formats.exporting import Selection, select_one
from annotator.formats.spool import Spool, SpooledList
from annotator.formats.writing import Authored, Losses, Options
from annotator.progress import Progress, silent
from annotator.sdrt.graph import Dialogue

NO_GRAPHS = "No graph fits this choice."


def filter_graphs(
    graphs: QuerySet[StoredGraph],
    *,
    source: str,
    label: str,
    split: str,
    campaign: Campaign | None,
    by_file: bool = False,
) -> QuerySet[StoredGraph]:
    """A campaign with no source means its result. The demo comes only when it is asked for."""
    graphs = standing(graphs, by_file=by_file or bool(label))
    if source:
        graphs = graphs.filter(source=source)
    if label:
        graphs = graphs.filter(labelled([label]), owner=None)
    if campaign and source:
        graphs = graphs.filter(Q(assignment__item__pool=campaign) | Q(review__item__pool=campaign))
    elif campaign:
        graphs = graphs.filter(pk__in=final_graphs(campaign))
    if split or not campaign:
        graphs = graphs.filter(game__in=Game.objects.of_split(split or "all"))
    return graphs


def _dialogue(stored: StoredGraph, losses: Losses) -> Dialogue:
    """Disputed links and labels contradict each other, so no file gets them."""
    graph = stored.graph
    links = tuple(link for link in graph.links if link.origin != "disputed")
    losses["links that are still disputed in a review"] += len(graph.links) - len(links)
    labels = tuple(label for label in graph.labels if label.origin != "disputed")
    losses["labels that are still disputed in a review"] += len(graph.labels) - len(labels)
    settled = replace(graph, links=links, labels=labels)
    return Authored(stored.game.dialogue_id, settled, str(stored.owner or stored.label))


def multiple_choices_of(project: Project) -> list[str]:
    """The criteria that the project's campaigns ask as a multiple choice."""
    campaigns = Campaign.objects.filter(project=project).only("scheme_data")
    criteria = (each for campaign in campaigns for each in campaign.scheme.criteria)
    return sorted({each.name for each in criteria if each.kind == "multiple"})


def _options(project: Project, *, has_labels: bool) -> Options:
    multiple = multiple_choices_of(project) if has_labels else ()
    return Options(relations=RelationSet.of(project), multiple=multiple)


def _part(stored: StoredGraph) -> str:
    """A campaign's approved graphs belong together, whoever reviewed them."""
    names = {"import": "imported", "review": "reviewed"}
    return names.get(stored.source) or slugify(stored.title, allow_unicode=True)


def _comment_losses(graphs: QuerySet[StoredGraph]) -> Losses:
    return Counter({"comments": Comment.objects.filter(graph__in=graphs).count()})


def select_graphs(
    project: Project, graphs: QuerySet[StoredGraph], progress: Progress = silent
) -> Selection:
    """One part for each source, person or model, and a further one where it has a dialogue twice.

    The first part gets the dialogue's most finished graph.
    """
    parts: dict[str, SpooledList[Dialogue]] = defaultdict(partial(SpooledList, Authored, Spool()))
    seen: Counter[tuple[str, str]] = Counter()
    has_labels = False
    losses = _comment_losses(graphs)
    unapproved = unfinished(graphs).filter(source=StoredGraph.Source.REVIEW)
    losses["the mark on reviews that have yet to be approved"] = unapproved.count()
    for stored in graphs_in_order(most_finished_first(graphs), "Reading the graphs", progress):
        dialogue = _dialogue(stored, losses)
        has_labels |= bool(dialogue.graph.labels)
        part = _part(stored)
        seen[part, dialogue.id] += 1
        times = seen[part, dialogue.id]
        parts[part if times == 1 else f"{part}.{times}"].append(dialogue)
    return Selection(dict(parts), _options(project, has_labels=has_labels), losses)


def select_graph(
    stored: StoredGraph, first: int | None = None, last: int | None = None
) -> Selection:
    losses = _comment_losses(StoredGraph.objects.filter(pk=stored.pk))
    assert stored.game.project is not None  # null only until its import is published
    dialogue = _dialogue(stored, losses)
    options = _options(stored.game.project, has_labels=bool(dialogue.graph.labels))
    selection = select_one(dialogue, options, first, last)
    return Selection(selection.parts, selection.options, selection.losses + losses)
