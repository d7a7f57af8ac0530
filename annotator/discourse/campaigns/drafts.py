"""A draft's rows, which are written and deleted in short batches."""

from collections.abc import Callable, Sequence
from functools import partial

from django.db import connection, transaction

from annotator.assignments.models import Assignment, Item, Pool
from annotator.corpus.models import Game
from annotator.discourse.models import Campaign, Entry, StoredGraph
from annotator.discourse.standing import counting_import
from annotator.errors import ConflictError
from annotator.jobs.catalogue import ObsoleteError
from annotator.site.batches import delete_in_batches, write_in_batches

CAMPAIGN_GONE = "The campaign was deleted before it opened."


class OpenedError(Exception):
    """Another run of the campaign's job has opened it."""


def lock_draft(campaign: Campaign) -> None:
    """Until the transaction ends, nobody else opens it or begins to delete it."""
    # In two steps, since PostgreSQL would read the second table as it was before the wait.
    pools = Pool.objects.select_for_update().filter(pk=campaign.pk)
    state = pools.values_list("state", flat=True).first()
    if not Campaign.objects.filter(pk=campaign.pk, discarded=False).exists():
        raise ObsoleteError(CAMPAIGN_GONE)
    if state != Pool.State.DRAFT:
        raise OpenedError


def _add_entries(campaign: Campaign, batch: list[tuple[int, int]]) -> None:
    lock_draft(campaign)
    span = (batch[0][0], batch[-1][0])
    there = set(campaign.items.filter(position__range=span).values_list("position", flat=True))
    purposes = {
        game: Entry.Purpose.TRAINING if number else Entry.Purpose.CHECK
        for game, number in campaign.golds.values_list("game", "round")
    }
    items = Item.objects.bulk_create(
        Item(pool_id=campaign.pk, position=position, game_id=game, offered=game not in purposes)
        for position, game in batch
        if position not in there
    )
    starts = {}
    if campaign.start == Campaign.Start.IMPORT:
        games = Game.objects.filter(pk__in=[item.game_id for item in items])
        starts = dict(games.annotate(first=counting_import()).values_list("pk", "first"))
    # `bulk_create` does not take a model that inherits its table.
    columns = "item_ptr_id, start_graph_id, purpose"
    rows = [
        (item.pk, starts.get(item.game_id), purposes.get(item.game_id, Entry.Purpose.WORK).value)
        for item in items
    ]
    with connection.cursor() as cursor:
        insert = f"INSERT INTO {Entry._meta.db_table} ({columns}) VALUES (%s, %s, %s)"
        cursor.executemany(insert, rows)


def add_entries(campaign: Campaign, games: Sequence[int]) -> None:
    """In this order. The request and the job both call it, and each adds what is still missing."""
    if campaign.items.count() < len(games):
        write_in_batches(enumerate(games), partial(_add_entries, campaign))


def take_back(campaign: Campaign, lock: Callable[[Campaign], None] = lock_draft) -> None:
    """Delete the assignments that an earlier attempt to open it has left."""

    def delete(items: list[int]) -> None:
        lock(campaign)
        StoredGraph.objects.filter(assignment__item__in=items).only("pk").delete()
        Assignment.objects.filter(item__in=items).only("pk").delete()
        Item.objects.filter(pk__in=items).update(taken=0, full=False)

    write_in_batches(list(campaign.items.filter(full=True).values_list("pk", flat=True)), delete)


def discard_draft(*, campaign: Campaign) -> None:
    """If this is cut off, what is left can never open, and can be deleted again."""
    with transaction.atomic():
        pools = Pool.objects.select_for_update().filter(pk=campaign.pk)
        if any(pool.state != Pool.State.DRAFT for pool in pools):
            raise ConflictError("This campaign has opened, so it can be closed but not deleted.")
        Campaign.objects.filter(pk=campaign.pk).update(discarded=True)
    take_back(campaign, lock=lambda _: None)
    delete_in_batches(campaign.items.all())
    Campaign.objects.filter(pk=campaign.pk).delete()
