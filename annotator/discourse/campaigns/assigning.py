"""Giving annotators their graphs: when a campaign opens, and when one hands over to another."""

from collections.abc import Mapping

from django.db import transaction

from annotator.accounts.models import User
from annotator.accounts.projects import lock_project
from annotator.assignments.models import Assignment, Item, Pool
from annotator.assignments.slots import free_slot, lock_pool, take_slot
from annotator.discourse.campaigns.dealing import deal
from annotator.discourse.campaigns.selectors import find_annotators
from annotator.discourse.graphs import Segmentation, starting_units
from annotator.discourse.history import graph_at
from annotator.discourse.models import Campaign, StoredGraph
from annotator.errors import UserError
from annotator.sdrt.graph import Graph


def _assign(
    item: Item, user: User, graph: Graph, based_on: StoredGraph | None, overlap: int
) -> None:
    assignment = Assignment(item=item, user=user)
    take_slot(assignment, overlap)
    stored = StoredGraph(source=StoredGraph.Source.PERSON, owner=user, assignment=assignment)
    stored.game_id = item.game_id
    stored.graph = graph
    stored.based_on = based_on
    stored.save()


@transaction.atomic
def open_campaign(
    *,
    campaign: Campaign,
    parsed: Mapping[int, StoredGraph] = {},
    segmented: Mapping[int, Segmentation] = {},
) -> None:
    """Deal the dialogues and give everyone their graphs.

    By game, `parsed` has the parser's and `segmented` the units.

    A graph that started blank is based on no other, which is how reports tell the two conditions
    apart.
    """
    # An import must not re-anchor a starting graph while it is being copied.
    lock_project(campaign.project)
    lock_pool(campaign)
    if campaign.state != Pool.State.DRAFT:
        return
    people = sorted(campaign.annotators.all(), key=lambda user: user.username)
    entries = list(campaign.entries.select_related("game"))
    shape = {"dialogues": len(entries), "annotators": len(people), "overlap": campaign.overlap}
    dealt = deal(**shape, blank_share=campaign.blank_share, seed=campaign.seed)
    for entry, hands in zip(entries, dealt, strict=True):
        if parsed:
            entry.start_graph_id = parsed[entry.game_id].pk
            entry.save(update_fields=["start_graph"])
        if entry.start_graph:
            full = entry.start_graph.graph
        elif segmented:
            full = segmented[entry.game_id].graph(entry.game)
        else:
            full = Graph(starting_units(entry.game))
        for hand in hands:
            start = (Graph(full.units), None) if hand.blank else (full, entry.start_graph)
            _assign(entry, people[hand.annotator], *start, campaign.overlap)
    campaign.state = Pool.State.OPEN
    campaign.save(update_fields=["state"])


@transaction.atomic
def reassign(*, campaign: Campaign, source: str, target: str) -> int:
    """Hand one person's unfinished dialogues to another, who starts them afresh.

    Returns how many moved.

    What the first has ever submitted stays theirs, as do dialogues that the second already has.
    """
    lock_project(campaign.project)
    lock_pool(campaign)
    [user] = find_annotators(campaign.project, [target])
    theirs = Assignment.objects.filter(item__pool=campaign, user__username=source)
    unfinished = theirs.filter(state=Assignment.State.OPEN, graph__handovers=None)
    movable = list(unfinished.exclude(item__assignments__user=user).order_by("pk"))
    if not movable:
        raise UserError(f"{source} has no unsubmitted dialogue that {target} has not already had.")
    for assignment in movable:
        free_slot(assignment, Assignment.State.SKIPPED)
        stored = assignment.graph
        _assign(assignment.item, user, graph_at(stored, 0), stored.based_on, campaign.overlap)
    campaign.annotators.add(user)
    return len(movable)
