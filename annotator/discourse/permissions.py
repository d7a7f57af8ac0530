"""Who may see and change which graph."""

from django.db.models import QuerySet

from annotator.accounts.models import Membership
from annotator.assignments.models import Assignment, Pool
from annotator.discourse.models import StoredGraph


def visible_graphs(member: Membership) -> QuerySet[StoredGraph]:
    """Annotators see their own graphs and no others."""
    graphs = StoredGraph.objects.filter(game__project=member.project)
    return graphs if member.reviews else graphs.filter(owner=member.user)


def why_read_only(member: Membership, stored: StoredGraph) -> str | None:
    """None if the person may edit the graph now."""
    if stored.owner_id != member.user_id:
        return "This graph is not yours, so it cannot be changed."
    if assignment := stored.assignment:
        if assignment.item.pool.state != Pool.State.OPEN:
            return f"The campaign is {assignment.item.pool.state}."
        if assignment.state != Assignment.State.OPEN:
            return "This graph has been submitted."
    return None
