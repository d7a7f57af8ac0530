"""A graph's past, found by undoing its revisions."""

from collections.abc import Iterator

from annotator.discourse.models import StoredGraph
from annotator.sdrt.anchoring import anchor
from annotator.sdrt.graph import Graph
from annotator.sdrt.patches import apply_patch
from annotator.sdrt.rejections import Change, find_rejected


def graph_at(stored: StoredGraph, number: int) -> Graph:
    """The graph after that revision, anchored to the game as it stands, so it can be restored."""
    graph = stored.graph
    reanchored = False
    later = stored.revisions.filter(number__gt=number, number__lte=stored.revision)
    for revision in later.order_by("-number"):
        patch = revision.patch
        graph = apply_patch(graph, patch.inverse())
        reanchored |= revision.author_id is None and bool(patch.add.units)
    return anchor(graph, stored.game.version.events) if reanchored else graph


def past_graphs(stored: StoredGraph) -> Iterator[Graph]:
    """The graph as it stands, and then as it was before each revision, going back."""
    graph = stored.graph
    yield graph
    for revision in stored.revisions.order_by("-number"):
        graph = apply_patch(graph, revision.patch.inverse())
        yield graph


def past_types(stored: StoredGraph) -> set[str]:
    """Every relation type that the graph holds or has held."""
    removed = (link for revision in stored.revisions.all() for link in revision.patch.remove.links)
    return {link.type for link in (*stored.graph.links, *removed)}


def rejected_pairs(stored: StoredGraph) -> set[tuple[str, str]]:
    """The pairs between which a person took a link away, and did not undo that or put one back."""
    revisions = stored.revisions.filter(number__lte=stored.revision).order_by("number")
    changes = [Change(each.patch, each.author_id is not None, each.summary) for each in revisions]
    return find_rejected(stored.graph, changes)
