"""Handing one annotator's dialogues to another."""

from collections.abc import Iterator, Sequence

from django.db.models import QuerySet

from annotator.accounts.models import User
from annotator.assignments.models import Assignment, Pool
from annotator.assignments.slots import lock_pool
from annotator.discourse.campaigns.gifts import Gift, give, make_gift, still_anchored
from annotator.discourse.campaigns.selectors import find_annotators
from annotator.discourse.history import graph_at
from annotator.discourse.models import Campaign, Entry, StoredGraph
from annotator.discourse.reading import chunks
from annotator.discourse.training.rounds import enrol
from annotator.errors import ConflictError, UserError
from annotator.site.batches import write_in_batches


def _unfinished(campaign: Campaign, source: str) -> QuerySet[Assignment]:
    """A training round is each person's own, and stays."""
    entries = campaign.all_entries.exclude(purpose=Entry.Purpose.TRAINING)
    theirs = Assignment.objects.filter(item__in=entries.values("pk"), user__username=source)
    return theirs.filter(state=Assignment.State.OPEN, graph__handovers=None).exclude(graph=None)


def _fresh_starts(assignments: Sequence[int], user: User) -> Iterator[tuple[int, Gift]]:
    for some in chunks(assignments):
        graphs = StoredGraph.objects.filter(assignment__in=some).order_by("assignment")
        for stored in list(graphs.select_related("assignment", "game")):
            old = stored.assignment
            assert old is not None
            new = Assignment(item_id=old.item_id, user=user, slot=old.slot)
            start = graph_at(stored, 0) if stored.revision else stored.graph
            yield old.pk, make_gift(new, stored.game, start, stored.based_on_id)


def reassign(*, campaign: Campaign, source: str, target: str) -> int:
    """Hand one person's unfinished dialogues to another, who starts them afresh.

    Returns how many moved. They move a few at a time, each one whole.

    What the first has ever submitted stays theirs, as do dialogues that the second already has.
    """
    if campaign.state == Pool.State.DRAFT:
        raise ConflictError("This campaign is not open yet.")
    [user] = find_annotators(campaign.project, [target])
    unfinished = _unfinished(campaign, source)
    had = Assignment.objects.filter(item__pool=campaign, user=user).values("item__game")
    movable = unfinished.exclude(item__game__in=had)
    if not movable.filter(item__offered=True).exists():
        raise UserError(f"{source} has no unsubmitted dialogue that {target} has not already had.")
    handed_back = {"slot": None, "state": Assignment.State.SKIPPED}
    moved = 0

    def move(batch: list[tuple[int, Gift]]) -> None:
        nonlocal moved
        gifts = dict(batch)
        anchored = {each.assignment.item_id for each in still_anchored(campaign, [*gifts.values()])}
        lock_pool(campaign)
        rows = movable.filter(pk__in=gifts, item__in=anchored)
        ready = dict(rows.values_list("pk", "item__offered"))
        if ready and not moved:
            campaign.annotators.add(user)
            enrol(campaign, user)
        Assignment.objects.filter(pk__in=ready).update(**handed_back)
        give([gifts[pk] for pk in sorted(ready)])
        moved += sum(ready.values())

    while waiting := list(movable.order_by("pk").values_list("pk", flat=True)):
        write_in_batches(_fresh_starts(waiting, user), move)
    # Checks that the second has had would stand out, if they alone were left with the first.
    unfinished.filter(item__offered=False).update(**handed_back)
    return moved
