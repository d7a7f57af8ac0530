"""Giving annotators their graphs: when a campaign opens, and when one hands over to another."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from annotator.accounts.models import User
from annotator.accounts.projects import lock_project
from annotator.assignments.models import Assignment, Pool
from annotator.assignments.slots import lock_pool
from annotator.corpus.models import Game
from annotator.discourse.campaigns.selectors import find_annotators
from annotator.discourse.history import graph_at
from annotator.discourse.models import Campaign, StoredGraph
from annotator.discourse.reading import chunks
from annotator.errors import ConflictError, UserError
from annotator.sdrt.graph import Graph
from annotator.site.batches import write_in_batches


class Gift(NamedTuple):
    """An assignment and its graph, made outside any transaction and not yet saved."""

    assignment: Assignment
    graph: StoredGraph
    version: int | None  # of the game, to which the graph is anchored


def make_gift(assignment: Assignment, game: Game, graph: Graph, based_on: int | None) -> Gift:
    """Read `game` no later than the graph, or a new version in between would go unnoticed."""
    stored = StoredGraph(source=StoredGraph.Source.PERSON, game_id=game.pk, based_on_id=based_on)
    stored.owner_id = assignment.user_id
    stored.graph = graph
    return Gift(assignment, stored, game.current_id)


def still_anchored(campaign: Campaign, gifts: Sequence[Gift]) -> list[Gift]:
    """Those whose game has no new version. It takes the lock that keeps an import from adding one.

    Once saved, a graph is re-anchored with all the others of its game.
    """
    lock_project(campaign.project)
    games = Game.objects.filter(pk__in={each.graph.game_id for each in gifts})
    versions = dict(games.values_list("pk", "current"))
    return [each for each in gifts if versions.get(each.graph.game_id) == each.version]


def give(gifts: Sequence[Gift]) -> None:
    Assignment.objects.bulk_create(each.assignment for each in gifts)
    for each in gifts:
        each.graph.assignment = each.assignment
    StoredGraph.objects.bulk_create(each.graph for each in gifts)


def _movable(campaign: Campaign, source: str, user: User) -> QuerySet[Assignment]:
    theirs = Assignment.objects.filter(item__pool=campaign, user__username=source)
    unfinished = theirs.filter(state=Assignment.State.OPEN, graph__handovers=None)
    return unfinished.exclude(graph=None).exclude(item__assignments__user=user)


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
    movable = _movable(campaign, source, user)
    moved = 0

    def move(batch: list[tuple[int, Gift]]) -> None:
        nonlocal moved
        gifts = dict(batch)
        anchored = {each.assignment.item_id for each in still_anchored(campaign, [*gifts.values()])}
        lock_pool(campaign)
        ready = list(movable.filter(pk__in=gifts, item__in=anchored).values_list("pk", flat=True))
        Assignment.objects.filter(pk__in=ready).update(slot=None, state=Assignment.State.SKIPPED)
        give([gifts[pk] for pk in sorted(ready)])
        if ready and not moved:
            campaign.annotators.add(user)
        moved += len(ready)

    while waiting := list(movable.order_by("pk").values_list("pk", flat=True)):
        write_in_batches(_fresh_starts(waiting, user), move)
    if not moved:
        raise UserError(f"{source} has no unsubmitted dialogue that {target} has not already had.")
    return moved
