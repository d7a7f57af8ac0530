"""A graph's past, found by undoing its revisions."""

from annotator.discourse.models import StoredGraph
from annotator.sdrt.anchoring import anchor
from annotator.sdrt.graph import Graph
from annotator.sdrt.patches import Patch, apply_patch


def graph_at(stored: StoredGraph, number: int) -> Graph:
    """The graph after that revision, anchored to the game as it is now, so that it can be restored."""
    graph, reanchored = stored.graph, False
    for revision in stored.revisions.filter(number__gt=number, number__lte=stored.revision).order_by("-number"):
        patch = revision.patch
        graph = apply_patch(graph, patch.inverse())
        reanchored |= revision.author_id is None and bool(patch.add.units)
    return anchor(graph, stored.game.version.events) if reanchored else graph


def past_types(stored: StoredGraph) -> set[str]:
    """Every relation type that the graph holds or has held."""
    removed = (link for revision in stored.revisions.all() for link in revision.patch.remove.links)
    return {link.type for link in (*stored.graph.links, *removed)}


def _pairs(graph: Graph) -> set[tuple[str, str]]:
    return {(link.source, link.target) for link in graph.links}


def _rejects(patch: Patch) -> bool:
    """Deleting, reversing and replacing do. Links that go in a split, a merge or a restoring were not judged."""
    reshapes = any(part.units or part.groups for part in (patch.remove, patch.add))
    return not reshapes and len(patch.add.links) <= 1


def rejected_pairs(stored: StoredGraph) -> set[tuple[str, str]]:
    """The sources and targets between which a person has taken a link away, and not undone that or put one back."""
    standing: list[Patch] = []
    for revision in stored.revisions.filter(number__lte=stored.revision).exclude(author=None).order_by("number"):
        patch = revision.patch
        if standing and patch == standing[-1].inverse():
            standing.pop()
        else:
            standing.append(patch)
    rejected: set[tuple[str, str]] = set()
    for patch in standing:
        if _rejects(patch):
            rejected |= _pairs(patch.remove)
        rejected -= _pairs(patch.add)
    return rejected
