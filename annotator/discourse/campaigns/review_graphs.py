"""What a round of review starts from."""

from collections.abc import Iterable

from annotator.accounts.models import User
from annotator.assignments.models import Item
from annotator.discourse.campaigns.progress import DialogueStatus
from annotator.discourse.graphs import append_revision
from annotator.discourse.history import graph_at
from annotator.discourse.models import Review, StoredGraph
from annotator.sdrt.carrying import EARLIER_REVIEW, carry_over
from annotator.sdrt.matching import identities
from annotator.sdrt.merge import merge

_COPY = "copy-of-"
_CARRIED = "carried"


def _builds_on(status: DialogueStatus, number: int) -> tuple[str, ...]:
    """Whose work a round of review starts from."""
    return (f"round {number - 1}",) if number > 1 else tuple(work.person for work in status.annotations)


def sides_of(review: Review, status: DialogueStatus) -> tuple[str, ...]:
    """Those whom a dispute in this review can name."""
    so_far = review.item.reviews.filter(round=review.round, pk__lte=review.pk)
    if so_far.filter(graph__revisions__key=_CARRIED).exists():
        return (*_builds_on(status, review.round), EARLIER_REVIEW)
    return _builds_on(status, 1)  # in any round, a group names the annotators who drew it


def _keep_decisions(stored: StoredGraph, earlier: Review, status: DialogueStatus) -> None:
    original = earlier.graph
    while original.based_on and original.based_on.review.round == earlier.round:  # it was taken over
        original = original.based_on
    graph = carry_over(
        stored.graph,
        before=graph_at(original, 0),
        after=earlier.graph.graph,
        people=_builds_on(status, earlier.round),
        events=stored.game.version.events,
    )
    if graph != stored.graph:
        append_revision(stored, graph, key=_CARRIED, author=None, summary="Kept the earlier review’s decisions")


def _copy_comments(stored: StoredGraph, sources: Iterable[StoredGraph]) -> None:
    """The reviewer reads people's doubts where they had them. A comment that comes by two ways is copied once."""
    ids = {identity: name for name, identity in identities(stored.graph).items()}
    for source in sources:
        renamed = {name: ids.get(identity, name) for name, identity in identities(source.graph).items()}
        for comment in source.comments.order_by("pk"):
            ends = {end: renamed.get(getattr(comment, end), getattr(comment, end)) for end in ("source", "target")}
            said = {"author_id": comment.author_id, "text": comment.text, "quote": comment.quote, **ends}
            key = comment.key if source.source == "review" and comment.key.startswith(_COPY) else f"{_COPY}{comment.pk}"
            copy, _ = stored.comments.get_or_create(key=key, defaults=said)
            stored.comments.filter(pk=copy.pk).update(created=comment.created)


def review_graph(reviewer: User, item: Item, status: DialogueStatus) -> StoredGraph:
    """The annotators' graphs merged, or a copy of the round before, or of the unfinished work that is taken over."""
    stored = StoredGraph(game=item.game, source=StoredGraph.Source.REVIEW, owner=reviewer)
    sources = [StoredGraph.objects.get(pk=work.graph) for work in status.reviews[-1:] or status.annotations]
    if status.reviews:
        stored.based_on, stored.graph = sources[0], sources[0].graph
    else:
        stored.graph = merge({str(each.owner): each.graph for each in sources}, item.game.version.events)
    stored.save()
    if status.stage == "waiting" and (earlier := item.reviews.filter(round=status.round).order_by("pk").last()):
        _keep_decisions(stored, earlier, status)
        sources.append(earlier.graph)
    _copy_comments(stored, sources)
    return stored
