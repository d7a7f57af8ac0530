"""A gold or approved graph, as differences from an annotator's own."""

from datetime import datetime
from typing import Literal, NamedTuple

from django.http import Http404
from msgspec import Struct
from msgspec.structs import replace

from annotator.accounts.models import Membership
from annotator.assignments.models import Assignment
from annotator.discourse.models import Campaign, Handover, Reply, StoredGraph
from annotator.discourse.schemes import campaign_of
from annotator.discourse.training import replies
from annotator.discourse.training.blinding import approved_graphs, why_blind, why_no_replies
from annotator.discourse.training.marks import percent
from annotator.discourse.training.sources import scored_by
from annotator.discourse.training.wording import Mark, Marker, unit_text
from annotator.errors import ConflictError
from annotator.sdrt.differences import Counts, Scored, compare, holders
from annotator.sdrt.graph import Graph, Unit
from annotator.sdrt.matching import extents


class Remark(Struct):
    author: str
    text: str
    created: datetime
    new: bool = False


class Tally(Struct):
    shared: int
    missed: int
    extra: int
    f1: float | None

    @property
    def percent(self) -> str:
        return "–" if self.f1 is None else f"{percent(self.f1)}%"


class ComparedUnit(Struct):
    """A unit of the gold or approved graph, with the links into it and the labels on it."""

    number: int
    own_unit: str  # the annotator's, in which it begins
    speaker: str
    text: str
    is_action: bool
    step: int  # of the game's scene, after it
    moves: list[int]
    own_split: list[str]  # the annotator's units here, if they are not the same
    shared: list[Mark] = []
    missed: list[Mark] = []
    extra: list[Mark] = []
    remarks: list[Remark] = []

    @property
    def differs(self) -> bool:
        return bool(self.missed or self.extra or self.own_split)


class Differences(Struct):
    against: Literal["gold", "approved"]
    links: Tally | None  # None if they are not compared
    labels: Tally | None
    remarks: list[Remark]  # on the whole dialogue
    units: list[ComparedUnit]


class Reference(NamedTuple):
    campaign: Campaign
    graph: Graph
    scored: Scored
    approved: StoredGraph | None


def find_reference(member: Membership, stored: StoredGraph) -> Reference:
    """What the graph is compared with, if this person may see that now."""
    campaign = campaign_of(stored)
    if campaign is None or stored.assignment is None:
        raise Http404
    if stored.owner_id == member.user_id and (reason := why_blind(campaign, stored)):
        raise ConflictError(reason)
    if stored.assignment.state != Assignment.State.DONE:
        raise ConflictError("This graph has not been submitted.")
    if gold := campaign.golds.filter(game=stored.game_id).first():
        return Reference(campaign, gold.graph, gold.scored, None)
    approved = approved_graphs(campaign).filter(review__item=stored.assignment.item_id).first()
    if approved is None:
        raise ConflictError("This dialogue has not been approved yet.")
    asked = tuple(each.name for each in campaign.scheme.asked)  # free text too
    scored = replace(scored_by(campaign.scheme), criteria=asked)
    return Reference(campaign, approved.graph, scored, approved)


def _rows(gold: Graph, own: Graph) -> list[ComparedUnit]:
    """The world is found by the annotator's units, which follow the game's new versions."""
    wanted = extents(gold)
    theirs = extents(own)
    same = {theirs[unit.id]: unit for unit in own.units}
    holder = holders(gold, own)

    def overlapping(name: str) -> list[Unit]:
        action, start, end, _ = wanted[name]
        near = (each for each in same if each.action == action)
        return [same[each] for each in near if each.start < end and start < each.end]

    rows = []
    step = 0
    for number, unit in enumerate(gold.units):
        twin = same.get(wanted[unit.id])
        parts = [twin] if twin else overlapping(unit.id)
        step = max((event + 1 for each in parts for event in each.events), default=step)
        row = ComparedUnit(
            number=number,
            own_unit=holder.get(unit.id, ""),
            speaker=unit.speaker,
            text=unit_text(unit),
            is_action=unit.is_action,
            step=step,
            moves=[move for each in parts for move in each.moves if move is not None],
            own_split=[] if twin else list(map(unit_text, parts)),
        )
        rows.append(row)
    return rows


def _tally(counts: Counts) -> Tally:
    return Tally(counts.right, counts.gold - counts.right, counts.own - counts.right, counts.f1)


def remark_of(reply: Reply, *, new: bool = False) -> Remark:
    return Remark(str(reply.author), reply.text, reply.created, new)


def differences_of(member: Membership, stored: StoredGraph) -> Differences:
    """It names no other annotator, and says nothing of who drew what. Replies count as read."""
    campaign, gold, scored, approved = find_reference(member, stored)
    own = stored.graph
    rows = _rows(gold, own)
    numbers = {unit.id: number for number, unit in enumerate(gold.units)}
    own_numbers = {name: numbers[holder] for name, holder in holders(own, gold).items()}
    of_gold = Marker(member.project, campaign.scheme, gold, numbers)
    of_own = Marker(member.project, campaign.scheme, own, own_numbers)
    links, labels = compare(gold, own, scored)
    for side, marker in (("shared", of_gold), ("missed", of_gold), ("extra", of_own)):
        for link in getattr(links, side):
            getattr(rows[marker.row(link.target)], side).append(marker.link(link))
        for label in getattr(labels, side):
            placed = marker if label.words else of_gold
            getattr(rows[placed.row(label.unit)], side).append(placed.label(label))
    general = []
    if approved:
        approval = approved.handovers.filter(kind=Handover.Kind.APPROVED).defer("data").latest("pk")
        if approval.comment:
            general.append(Remark(str(approval.author), approval.comment, approval.created))
        known = numbers.keys() | {group.id for group in gold.groups}
        for each in replies.comments_for(stored, approved):
            place = rows[of_gold.row(each.target)].remarks if each.target in known else general
            about = f"On the link from {of_gold.row(each.source)}: " if each.source in known else ""
            place.append(Remark(str(each.author), about + each.text, each.created))
    new = replies.mark_read(member, stored)
    for reply in stored.replies.select_related("author").order_by("pk"):
        place = rows[own_numbers[reply.unit]].remarks if reply.unit in own_numbers else general
        place.append(remark_of(reply, new=reply.pk in new))
    return Differences(
        against="approved" if approved else "gold",
        links=_tally(links.counts) if scored.links else None,
        labels=_tally(labels.counts) if scored.criteria else None,
        remarks=general,
        units=rows,
    )


def reply(*, member: Membership, stored: StoredGraph, reply: replies.NewReply) -> Reply:
    if reason := why_no_replies(find_reference(member, stored).campaign, stored):
        raise ConflictError(reason)
    return replies.add_reply(member, stored, reply)
