"""Taking and freeing an item's slots. Every function here expects the caller to hold `lock_pool`."""

from collections.abc import Collection
from datetime import datetime

from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from annotator.accounts.models import User
from annotator.assignments.models import Assignment, Item, Pool
from annotator.errors import ConflictError


def lock_pool(pool: Pool) -> None:
    """Until the transaction ends nobody else changes the pool's assignments. It also rereads the state."""
    pool.state = Pool.objects.select_for_update().values_list("state", flat=True).get(pk=pool.pk)


def sent_later(user: User | int, game: int | OuterRef, moment: int | OuterRef) -> QuerySet[Assignment]:
    """What the person has been sent, from any pool, that shows what happened at this moment of a game."""
    return Assignment.objects.filter(user=user, item__game=game, item__moment__gt=moment)


def eligible_items(pool: Pool, user: User | int) -> QuerySet[Item]:
    """The items that the person has not had, and whose outcome they have not seen."""
    had = Assignment.objects.filter(user=user, item=OuterRef("pk"))
    return pool.items.filter(~Exists(had), ~Exists(sent_later(user, OuterRef("game"), OuterRef("moment"))))


def take_slot(assignment: Assignment, overlap: int) -> None:
    """Give a new or handed-back assignment the item's first free slot, and save it."""
    held = set(Assignment.objects.filter(item=assignment.item_id).values_list("slot", flat=True))
    assignment.slot = next((slot for slot in range(overlap) if slot not in held), None)
    if assignment.slot is None:
        raise ConflictError("Others have taken this one in the meantime, and it needs no more answers.")
    assignment.save()
    Item.objects.filter(pk=assignment.item_id).update(taken=F("taken") + 1)


def free_slot(assignment: Assignment, state: Assignment.State) -> None:
    if assignment.slot is not None:
        Item.objects.filter(pk=assignment.item_id).update(taken=F("taken") - 1)
    assignment.slot, assignment.state, assignment.expires = None, state, None
    assignment.save(update_fields=["slot", "state", "expires"])


def expire_claims(pool: Pool, except_for: User) -> None:
    stale = Assignment.objects.filter(item__pool=pool, state=Assignment.State.OPEN, expires__lt=timezone.now())
    for assignment in stale.exclude(user=except_for):
        free_slot(assignment, Assignment.State.EXPIRED)


def claim(pool: Pool, user: User, *, expires: datetime, avoid_games: Collection[int] = ()) -> Assignment | None:
    """The first item with a free slot that the person is eligible for.

    Games in which they hold unfinished work are passed over, since a later moment would give it away.
    """
    unfinished = Assignment.objects.filter(user=user, state=Assignment.State.OPEN, item__pool__state=Pool.State.OPEN)
    free = eligible_items(pool, user).filter(taken__lt=pool.overlap).exclude(game__in=avoid_games)
    spoils = unfinished.filter(item__game=OuterRef("game"), item__moment__lt=OuterRef("moment"))
    item = free.filter(~Exists(spoils)).order_by("position").first()
    if item is None:
        return None
    assignment = Assignment(item=item, user=user, expires=expires)
    take_slot(assignment, pool.overlap)
    return assignment
