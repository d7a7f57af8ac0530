"""Who may see and change which graph."""

from django.db.models import Q, QuerySet

from annotator.accounts.models import Membership
from annotator.assignments.models import Assignment, Pool
from annotator.discourse.models import Review, StoredGraph
from annotator.discourse.standing import dealt
from annotator.discourse.training.gate import why_held_back

_ENDED: dict[str, str] = {
    Assignment.State.DONE: "This graph has been submitted.",
    Assignment.State.SKIPPED: "This dialogue has been handed to someone else.",
    Review.State.APPROVED: "This graph has been approved.",
    Review.State.SUPERSEDED: (
        "This review has been set aside: a graph was returned, or someone else took over."
    ),
}


def _withheld(user: int) -> QuerySet[Assignment]:
    running = [Pool.State.OPEN, Pool.State.PAUSED]
    mine = Assignment.objects.filter(user=user, state=Assignment.State.OPEN, graph__handovers=None)
    unfinished = mine.filter(item__pool__state__in=running).values("item")
    return Assignment.objects.filter(item__in=unfinished).exclude(user=user)


def withheld_graphs(user: int) -> set[int]:
    """The ids of the graphs that `visible_graphs` keeps from this reviewer."""
    return set(
        StoredGraph.objects.filter(assignment__in=_withheld(user)).values_list("pk", flat=True)
    )


def visible_graphs(member: Membership) -> QuerySet[StoredGraph]:
    """Annotators see their own graphs and no others.

    A reviewer or manager who also annotates does not see the others' graphs of a dialogue before
    first submitting their own, unless the campaign has closed.
    """
    graphs = dealt(StoredGraph.objects.filter(game__project=member.project))
    if not member.reviews:
        return graphs.filter(owner=member.user)
    return graphs.filter(Q(assignment=None) | ~Q(assignment__in=_withheld(member.user_id)))


def why_read_only(member: Membership, stored: StoredGraph) -> str | None:
    """None if the person may edit the graph now."""
    if stored.owner_id != member.user_id:  # only reviewers can open it
        return "This graph is not yours. To change it, choose “Edit a copy”."
    work = stored.assignment or getattr(stored, "review", None)
    if work is None:
        return None
    if isinstance(work, Review) and not member.reviews:
        return "You are no longer a reviewer."
    if work.state != "open":
        return _ENDED[work.state]
    state = work.item.pool.state
    if state != Pool.State.OPEN:
        return f"The campaign is {state}."
    return why_held_back(work) if isinstance(work, Assignment) else None
