"""Submitting, reviewing, returning and approving."""

from typing import Annotated

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.shortcuts import get_object_or_404
from msgspec import Meta, Struct

from annotator.accounts.models import Membership
from annotator.accounts.projects import lock_project
from annotator.assignments.models import Assignment, Item
from annotator.assignments.pools import require_open
from annotator.assignments.slots import lock_pool
from annotator.discourse.campaigns.plans import Key
from annotator.discourse.campaigns.progress import status_of
from annotator.discourse.campaigns.review_graphs import review_graph
from annotator.discourse.guidelines.versions import version_in_force
from annotator.discourse.history import graph_at
from annotator.discourse.models import Entry, Handover, Review, StoredGraph
from annotator.discourse.permissions import visible_graphs, why_read_only
from annotator.discourse.scheme_checks import require_answers
from annotator.discourse.training.rounds import after_submission
from annotator.errors import ConflictError, UserError
from annotator.sdrt.matching import same_content
from annotator.sdrt.merge import has_disputes


class Move(Struct, frozen=True, forbid_unknown_fields=True):
    """Handing a graph on. `revision` is the one that the person was looking at."""

    key: Key
    revision: int
    comment: Annotated[str, Meta(max_length=10_000)] = ""


def item_of(stored: StoredGraph) -> Item | None:
    """None for a graph outside any campaign."""
    work = stored.assignment or getattr(stored, "review", None)
    return work.item if work else None


def is_training(item: Item) -> bool:
    return not item.offered and item.entry.purpose == Entry.Purpose.TRAINING


def _require_work(item: Item) -> None:
    if not item.offered:
        raise ConflictError("Training and check dialogues are scored against gold, not reviewed.")


def _lock(member: Membership, pk: int) -> tuple[StoredGraph, Item]:
    """The pool's lock orders handovers, and the graph's own keeps an autosave from slipping in."""
    item = item_of(get_object_or_404(visible_graphs(member), pk=pk))
    if item is None:
        raise UserError("This graph is not part of a campaign.")
    lock_pool(item.pool)
    return StoredGraph.objects.select_for_update().get(pk=pk), item


def _repeated(
    member: Membership, stored: StoredGraph, kind: Handover.Kind, move: Move
) -> Handover | None:
    earlier = stored.handovers.filter(key=move.key).first()
    if earlier and (earlier.kind, earlier.author_id) != (kind, member.user_id):
        raise ConflictError("This key has been used for something else.")
    return earlier


def _record(
    member: Membership, stored: StoredGraph, item: Item, kind: Handover.Kind, move: Move
) -> Handover:
    if move.revision != stored.revision:
        raise ConflictError(
            "This graph has changed since you opened it. Look at it again.",
            revision=stored.revision,
        )
    said = {"key": move.key, "revision": move.revision, "comment": move.comment.strip()}
    version = version_in_force(item.pool_id)
    return stored.handovers.create(
        item=item, kind=kind, author=member.user, data=stored.data, guidelines=version, **said
    )


def _require_editable(member: Membership, stored: StoredGraph) -> None:
    if reason := why_read_only(member, stored):
        raise (ConflictError if stored.owner_id == member.user_id else PermissionDenied)(reason)


@transaction.atomic
def submit(*, member: Membership, pk: int, move: Move) -> Handover:
    stored, item = _lock(member, pk)
    if earlier := _repeated(member, stored, Handover.Kind.SUBMITTED, move):
        return earlier
    _require_editable(member, stored)
    if not stored.assignment:
        raise UserError("A review is approved, not submitted.")
    if has_disputes(stored.graph):
        raise UserError("Only a review can hold disputes.")
    if not same_content(graph_at(stored, 0), stored.graph):
        raise UserError(
            "This graph has lost, gained or reordered some text or moves, so it cannot be "
            "compared with others. Undo that change, or restore a revision from before it."
        )
    require_answers(stored)
    Assignment.objects.filter(pk=stored.assignment.pk).update(state=Assignment.State.DONE)
    handover = _record(member, stored, item, Handover.Kind.SUBMITTED, move)
    if is_training(item):
        after_submission(item.entry, member.user)
    return handover


@transaction.atomic
def approve(*, member: Membership, pk: int, move: Move) -> Handover:
    stored, item = _lock(member, pk)
    if earlier := _repeated(member, stored, Handover.Kind.APPROVED, move):
        return earlier
    if stored.assignment:
        raise UserError("What is approved is the dialogue’s review. Start the review first.")
    _require_editable(member, stored)
    if has_disputes(stored.graph):
        raise UserError("Settle every dispute before you approve.")
    require_answers(stored)
    Review.objects.filter(graph=stored).update(state=Review.State.APPROVED)
    return _record(member, stored, item, Handover.Kind.APPROVED, move)


@transaction.atomic
def send_back(*, member: Membership, pk: int, move: Move) -> Handover:
    """Return a graph to its annotator or its reviewer. Later rounds start again."""
    stored, item = _lock(member, pk)
    if earlier := _repeated(member, stored, Handover.Kind.RETURNED, move):
        return earlier
    require_open(item.pool)
    _require_work(item)
    if not move.comment.strip():
        raise UserError("Say what should change: a graph is returned with a comment.")
    submitted = Assignment.objects.filter(graph=stored, state=Assignment.State.DONE)
    approved = Review.objects.filter(graph=stored, state=Review.State.APPROVED)
    reopened = submitted.update(state=Assignment.State.OPEN)
    if not reopened and not approved.update(state=Review.State.OPEN):
        raise ConflictError("Only a submitted or approved graph can be returned.")
    owner = member.project.members.filter(user=stored.owner).first()
    if not owner or not (owner.annotates if stored.assignment else owner.reviews):
        raise UserError(
            f"{stored.owner} can no longer work on this graph. Correct it in the review instead."
        )
    own_round = 0 if stored.assignment else stored.review.round
    item.reviews.filter(round__gt=own_round).update(state=Review.State.SUPERSEDED)
    return _record(member, stored, item, Handover.Kind.RETURNED, move)


@transaction.atomic
def start_review(*, member: Membership, item: Item, take_over: bool = False) -> StoredGraph:
    """The graph of the dialogue's next round of review, or of the one this reviewer has begun."""
    lock_project(member.project)  # an import must not re-anchor the graphs during the merge
    lock_pool(item.pool)
    require_open(item.pool)
    _require_work(item)
    status = status_of(item.pk)
    if status.stage == "annotating":
        raise ConflictError("Not every annotator has submitted this dialogue.")
    if status.stage == "finished":
        raise ConflictError("This dialogue needs no more review.")
    if status.stage == "reviewing":
        current = status.reviews[-1]
        if current.person == member.user.username:
            return StoredGraph.objects.get(pk=current.graph)
        if not take_over:
            raise ConflictError(f"{current.person} has begun to review this dialogue.")
        Review.objects.filter(graph=current.graph).update(state=Review.State.SUPERSEDED)
    stored = review_graph(member.user, item, status)
    item.reviews.create(round=status.round, graph=stored)
    return stored
