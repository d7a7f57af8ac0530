"""What a round of review starts from."""

from collections.abc import Iterable
from functools import partial

from annotator.accounts.models import User
from annotator.assignments.models import Item
from annotator.discourse.campaigns.progress import DialogueStatus
from annotator.discourse.graphs import append_revision
from annotator.discourse.history import graph_at
from annotator.discourse.models import Review, StoredGraph
from annotator.discourse.models.comments import COPY
from annotator.discourse.schemes import scheme_of
from annotator.rubrics.label_faults import clashing_labels
from annotator.sdrt.carrying import carry_over
from annotator.sdrt.deciding import EARLIER_REVIEW
from annotator.sdrt.matching import identities
from annotator.sdrt.merge import merge

_CARRIED = "carried"


def _builds_on(status: DialogueStatus, number: int) -> tuple[str, ...]:
    """Whose work a round of review starts from."""
    if number > 1:
        return (f"round {number - 1}",)
    return tuple(work.person for work in status.annotations)


def sides_of(review: Review, status: DialogueStatus) -> tuple[str, ...]:
    """Those whom a dispute in this review can name."""
    so_far = review.item.reviews.filter(round=review.round, pk__lte=review.pk)
    if so_far.filter(graph__revisions__key=_CARRIED).exists():
        return (*_builds_on(status, review.round), EARLIER_REVIEW)
    return _builds_on(status, 1)  # in any round, a group names the annotators who drew it


def _keep_decisions(stored: StoredGraph, earlier: Review, status: DialogueStatus) -> None:
    original = earlier.graph
    while original.based_on and original.based_on.review.round == earlier.round:  # taken over
        original = original.based_on
    graph = carry_over(
        stored.graph,
        before=graph_at(original, 0),
        after=earlier.graph.graph,
        people=_builds_on(status, earlier.round),
        events=stored.game.version.events,
        clashing=partial(clashing_labels, scheme_of(earlier.graph)),
    )
    if graph != stored.graph:
        summary = "Kept the earlier review’s decisions"
        append_revision(stored, graph, key=_CARRIED, author=None, summary=summary)


def _copy_comments(stored: StoredGraph, sources: Iterable[StoredGraph]) -> None:
    """The reviewer reads doubts where people had them. One that comes two ways is copied once."""
    ids = {identity: name for name, identity in identities(stored.graph).items()}
    for source in sources:
        theirs = identities(source.graph)
        renamed = {name: ids.get(identity, name) for name, identity in theirs.items()}
        for comment in source.comments.order_by("pk"):
            said = {
                "author_id": comment.author_id,
                "text": comment.text,
                "quote": comment.quote,
                "source": renamed.get(comment.source, comment.source),
                "target": renamed.get(comment.target, comment.target),
            }
            is_copy = source.source == "review" and comment.key.startswith(COPY)
            key = comment.key if is_copy else f"{COPY}{comment.pk}"
            copy, _ = stored.comments.get_or_create(key=key, defaults=said)
            stored.comments.filter(pk=copy.pk).update(created=comment.created)


def review_graph(reviewer: User, item: Item, status: DialogueStatus) -> StoredGraph:
    """The annotators' graphs merged, or a copy of the round before or of the work taken over."""
    stored = StoredGraph(game=item.game, source=StoredGraph.Source.REVIEW, owner=reviewer)
    works = status.reviews[-1:] or status.annotations
    sources = [StoredGraph.objects.get(pk=work.graph) for work in works]
    if status.reviews:
        stored.based_on = sources[0]
        stored.graph = sources[0].graph
    else:
        graphs = {str(each.owner): each.graph for each in sources}
        stored.graph = merge(graphs, item.game.version.events)
    stored.save()
    of_round = item.reviews.filter(round=status.round).order_by("pk")
    if status.stage == "waiting" and (earlier := of_round.last()):
        _keep_decisions(stored, earlier, status)
        sources.append(earlier.graph)
    _copy_comments(stored, sources)
    return stored
