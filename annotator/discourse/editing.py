"""People's changes to graphs."""

from typing import Annotated

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.shortcuts import get_object_or_404
from msgspec import Meta, Struct

from annotator.accounts.models import Membership
from annotator.accounts.projects import lock_project
from annotator.discourse.graphs import append_revision
from annotator.discourse.history import past_types
from annotator.discourse.models import RelationSet, Revision, StoredGraph
from annotator.discourse.permissions import visible_graphs, why_read_only
from annotator.discourse.scheme_checks import check_edit
from annotator.discourse.schemes import WITH_CAMPAIGN
from annotator.errors import ConflictError, UserError
from annotator.sdrt.checks import check_graph
from annotator.sdrt.graph import Graph, Id
from annotator.sdrt.patches import Patch, apply_patch


class Edit(Struct, frozen=True):
    key: Id  # an edit that is sent twice is saved once
    base: int  # the revision that it builds on
    patch: Patch
    summary: Annotated[str, Meta(min_length=1, max_length=300)]
    seconds: Annotated[float, Meta(ge=0, le=86_400)] = 0
    by_parser: bool = False  # it only updates suggestions, so it has no author and is not counted


def find_graph(member: Membership, pk: int) -> StoredGraph:
    related = ("game__current", "game__target", "game__corpus", "owner")
    graphs = visible_graphs(member).select_related(*related, *WITH_CAMPAIGN)
    return get_object_or_404(graphs, pk=pk)


def live_origin(stored: StoredGraph) -> StoredGraph | None:
    """The model's graph whose parser may update this one's suggestions.

    That is only for a person's own copy of it. A blank start has none, and a review or a copy of
    someone's work must show what that person left.
    """
    origin = stored.based_on if stored.source == StoredGraph.Source.PERSON else None
    if origin is None or origin.source != StoredGraph.Source.MODEL:
        return None
    return None if origin.is_taggers else origin


def _check_parsers_update(stored: StoredGraph, patch: Patch) -> None:
    if not live_origin(stored):
        raise UserError(
            "This graph did not start from a parser's suggestions, so no parser updates it."
        )
    for part in (patch.remove, patch.add):
        reviewed = any(link.origin != "suggested" for link in part.links)
        if part.units or part.groups or part.labels or reviewed:
            raise UserError("A parser's update may change nothing but suggested links.")


def _check_types(member: Membership, stored: StoredGraph, added: Graph) -> None:
    """A type that the graph has ever held stays allowed, or undoing could be refused."""
    known = {relation.name for relation in RelationSet.of(member.project)}
    unknown = {link.type for link in added.links} - known
    if unknown and (unknown := unknown - past_types(stored)):
        raise UserError(f"This project has no relation type “{min(unknown)}”.")


@transaction.atomic
def save_edit(*, member: Membership, pk: int, edit: Edit) -> Revision:
    # The lock comes first and alone: PostgreSQL cannot lock across the joins that permissions need.
    list(StoredGraph.objects.select_for_update().filter(pk=pk).values_list("pk"))
    stored = find_graph(member, pk)
    author = None if edit.by_parser else member.user
    seconds = 0 if edit.by_parser else edit.seconds
    if saved := stored.revisions.filter(key=edit.key, author=author).first():
        return saved
    if reason := why_read_only(member, stored):
        raise PermissionDenied(reason)
    if edit.base != stored.revision:
        message = "This graph has been changed elsewhere, perhaps in another tab."
        raise ConflictError(message, revision=stored.revision)
    if stored.revisions.filter(key=edit.key).exists():
        raise ConflictError("Another revision has this key.")
    if edit.by_parser:
        _check_parsers_update(stored, edit.patch)
    graph = apply_patch(stored.graph, edit.patch)
    _check_types(member, stored, edit.patch.add)
    check_graph(graph, stored.game.version.events, stored.game.corpus.arena)
    check_edit(stored, graph)
    return append_revision(
        stored, graph, key=edit.key, author=author, summary=edit.summary, seconds=seconds
    )


@transaction.atomic
def copy_graph(*, member: Membership, original: StoredGraph) -> StoredGraph:
    """A graph of the person's own. Asking again before changing it gives the same one."""
    lock_project(member.project)  # an import must not re-anchor it while it is being copied
    original.refresh_from_db(fields=["data"])
    mine = {
        "source": StoredGraph.Source.PERSON,
        "owner": member.user,
        "based_on": original,
        "assignment": None,
    }
    untouched = original.game.graphs.filter(**mine, revision=0, data=original.data).first()
    return untouched or original.game.graphs.create(**mine | {"graph": original.graph})
