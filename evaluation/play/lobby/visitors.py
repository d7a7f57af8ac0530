"""Which rooms a person may enter, and their row there."""

from django.db.models import Max, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from annotator.accounts.models import Membership
from annotator.assignments.pools import pools_for
from annotator.assignments.slots import pool_transaction
from evaluation.play.models import Room, Visitor
from evaluation.play.reach import reaches


def rooms_for(member: Membership) -> QuerySet[Room]:
    return pools_for(member, Room.objects.select_related("source"))


def visit(member: Membership, pk: int) -> Visitor:
    """Made on first use."""
    room = get_object_or_404(rooms_for(member), pk=pk)
    if room.design.cast == "systems" or not reaches(member.user, room):
        raise Http404
    room.project = member.project
    visitor = room.visitors.filter(user=member.user).first()
    if visitor is None:
        with pool_transaction(room):
            number = room.visitors.aggregate(last=Max("number", default=0))["last"] + 1
            visitor, _ = room.visitors.get_or_create(user=member.user, defaults={"number": number})
    visitor.user = member.user
    return visitor
