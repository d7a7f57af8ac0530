"""A graph's past, found by undoing its revisions."""

from annotator.discourse.models import StoredGraph
from annotator.sdrt.anchoring import anchor
from annotator.sdrt.graph import Graph
from annotator.sdrt.patches import apply_patch


def graph_at(stored: StoredGraph, number: int) -> Graph:
    """The graph after that revision, anchored to the game as it is now, so that it can be restored."""
    graph, reanchored = stored.graph, False
    for revision in stored.revisions.filter(number__gt=number, number__lte=stored.revision).order_by("-number"):
        graph = apply_patch(graph, revision.patch.inverse())
        reanchored |= revision.author_id is None
    return anchor(graph, stored.game.version.events) if reanchored else graph


def past_types(stored: StoredGraph) -> set[str]:
    """Every relation type that the graph holds or has held."""
    removed = (link for revision in stored.revisions.all() for link in revision.patch.remove.links)
    return {link.type for link in (*stored.graph.links, *removed)}
