"""Taking and freeing an item's slots. The caller must hold `lock_pool`."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from annotator.assignments.models import Assignment, Item, Pool
from annotator.errors import ConflictError
from annotator.site.prepared import Blank, Prepared


@Prepared
def _locked_state(pool: Blank) -> QuerySet[Pool, tuple[str, int]]:
    return Pool.objects.select_for_update().filter(pk=pool).values_list("state", "overlap")


def lock_pool(pool: Pool) -> None:
    """Reread what can change, and keep others from the assignments until the transaction ends."""
    found = _locked_state.first(pool.pk)
    if found is None:
        raise ConflictError(f"“{pool}” has just been deleted.")
    pool.state, pool.overlap = found


@contextmanager
def pool_transaction(pool: Pool) -> Iterator[None]:
    """A transaction that holds `lock_pool`."""
    with transaction.atomic():
        lock_pool(pool)
        yield


def _had(user: int | Blank) -> Exists:
    return Exists(Assignment.objects.filter(user=user, item=OuterRef("pk")))


def sent_later(
    user: int | Blank, game: OuterRef | Blank, moment: OuterRef | Blank
) -> QuerySet[Item]:
    """What the person has been sent, from any pool, that shows the outcome of this moment."""
    # A campaign's assignments are written before it opens.
    unopened = Exists(Pool.objects.filter(pk=OuterRef("pool"), state=Pool.State.DRAFT))
    return Item.objects.filter(_had(user), ~unopened, game=game, moment__gt=moment)


def eligible_items(pool: int | Blank | OuterRef, user: int | Blank) -> QuerySet[Item]:
    """The items whose moment the person has not had, and whose outcome they have not seen.

    A pool can ask about one moment twice. Whoever had both could tell what is new the second time.
    """
    spoilt = Exists(sent_later(user, OuterRef("game"), OuterRef("moment")))
    same = Item.objects.filter(_had(user), game=OuterRef("game"), moment=OuterRef("moment"))
    # No index covers a sum, so a database starts from the game's few items, not the pool's many.
    same = same.alias(owner=F("pool") + 0).filter(owner=OuterRef("pool"))
    return Item.objects.filter(~Exists(same), ~spoilt, pool=pool)


def count_free(pool: int, user: int) -> int:
    """The eligible items that have room. Only games that the person has met need checking."""
    met = Assignment.objects.filter(user=user).values("item__game")
    new = Item.objects.filter(pool=pool, full=False).exclude(game__in=met)
    return new.count() + eligible_items(pool, user).filter(full=False, game__in=met).count()


@Prepared
def _slots(item: Blank) -> QuerySet[Assignment, tuple[int | None]]:
    return Assignment.objects.filter(item=item, slot__isnull=False).values_list("slot")


def take_slot(assignment: Assignment, overlap: int) -> None:
    """Give a new or handed-back assignment the item's first free slot, and save it."""
    held = {slot for (slot,) in _slots(assignment.item_id)}
    assignment.slot = next((slot for slot in range(overlap) if slot not in held), None)
    if assignment.slot is None:
        raise ConflictError(
            "Others have taken this one in the meantime, and it needs no more answers."
        )
    assignment.save()
    taken = len(held) + 1
    Item.objects.filter(pk=assignment.item_id).update(taken=taken, full=taken >= overlap)


def free_slot(assignment: Assignment, state: Assignment.State) -> None:
    had_slot = assignment.slot is not None
    assignment.slot = None
    assignment.state = state
    assignment.expires = None
    assignment.save(update_fields=["slot", "state", "expires"])
    if had_slot:
        taken = len(_slots(assignment.item_id))
        Item.objects.filter(pk=assignment.item_id).update(taken=taken, full=False)


def open_claims(pool: int | Blank) -> QuerySet[Assignment]:
    """Not a join, which a database may start from the pool's many items, not the few claims."""
    in_pool = Exists(Item.objects.filter(pk=OuterRef("item"), pool=pool))
    return Assignment.objects.filter(in_pool, state=Assignment.State.OPEN)


@Prepared
def _stale(pool: Blank, user: Blank, now: Blank) -> QuerySet[Assignment]:
    return open_claims(pool).filter(expires__lt=now).exclude(user=user)


def expire_claims(pool: Pool, except_for: int) -> None:
    for assignment in _stale(pool.pk, except_for, timezone.now()):
        free_slot(assignment, Assignment.State.EXPIRED)


def free_items(pool: Blank, user: Blank, avoid_game: Blank) -> QuerySet[Item]:
    """Those with a free slot that the person is eligible for, in the order of handing out.

    Games in which they hold unfinished work are passed over: a later moment would give it away.
    """
    unfinished = Assignment.objects.filter(
        user=user, state=Assignment.State.OPEN, item__pool__state=Pool.State.OPEN
    )
    spoils = unfinished.filter(item__game=OuterRef("game"), item__moment__lt=OuterRef("moment"))
    free = eligible_items(pool, user).filter(~Exists(spoils), full=False).exclude(game=avoid_game)
    return free.order_by("position")


@Prepared
def _first_free(pool: Blank, user: Blank, avoid_game: Blank) -> QuerySet[Item]:
    return free_items(pool, user, avoid_game)[:1]


def take(pool: Pool, user: int, item: Item, expires: datetime) -> Assignment:
    assignment = Assignment(item=item, user_id=user, expires=expires)
    take_slot(assignment, pool.overlap)
    return assignment


def claim(
    pool: Pool, user: int, *, expires: datetime, avoid_game: int | None = None
) -> Assignment | None:
    """The first of `free_items`."""
    item = _first_free.first(pool.pk, user, avoid_game or 0)
    return take(pool, user, item, expires) if item else None
