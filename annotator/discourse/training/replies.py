"""The reviewers' comments that an annotator is shown, and the talk that follows."""

from typing import Annotated

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from msgspec import Meta, Struct

from annotator.accounts.models import Membership
from annotator.discourse.campaigns.plans import Key
from annotator.discourse.models import Comment, Reply, Review, StoredGraph
from annotator.discourse.models.comments import COPY
from annotator.errors import UserError


class NewReply(Struct, frozen=True, forbid_unknown_fields=True):
    """`unit` is a row's `own_unit`. Without one, the reply is about the whole dialogue."""

    key: Key
    text: Annotated[str, Meta(max_length=5000)]
    unit: Annotated[str, Meta(max_length=64)] = ""


def comments_for(own: StoredGraph, approved: StoredGraph) -> list[Comment]:
    """A review holds copies of what was said on every annotator's graph. Others' stay out."""
    readable = Q(graph=own) | Q(graph__review__item=approved.review.item_id)
    originals = Comment.objects.filter(readable).exclude(key__startswith=COPY)
    copies = {f"{COPY}{pk}" for pk in originals.values_list("pk", flat=True)}
    comments = approved.comments.select_related("author").order_by("created", "pk")
    return [each for each in comments if each.key in copies or not each.key.startswith(COPY)]


def unread_by(member: Membership) -> QuerySet[Reply]:
    """An annotator's reply is for whoever approved the dialogue, or in training for a manager."""
    replies = Reply.objects.filter(graph__game__project=member.project, read=False)
    by_annotator = Q(author=F("graph__owner"))
    wanted = Q(graph__owner=member.user) & ~by_annotator
    if member.reviews:
        last = Review.objects.filter(round=F("item__pool__campaign__rounds"))
        mine = last.filter(state=Review.State.APPROVED, graph__owner=member.user)
        wanted |= by_annotator & Q(Exists(mine.filter(item=OuterRef("graph__assignment__item"))))
    if member.manages:
        wanted |= by_annotator & Q(graph__assignment__item__offered=False)
    return replies.filter(wanted).exclude(author=member.user)


def mark_read(member: Membership, stored: StoredGraph) -> set[int]:
    """Returns those that were new. Someone else's look does not hide a reply from its reader."""
    if new := set(unread_by(member).filter(graph=stored).values_list("pk", flat=True)):
        Reply.objects.filter(pk__in=new).update(read=True)
    return new


def add_reply(member: Membership, stored: StoredGraph, reply: NewReply) -> Reply:
    """The caller has checked that the person can see the graph's differences."""
    if not reply.text.strip():
        raise UserError("A reply needs some text.")
    if reply.unit and all(unit.id != reply.unit for unit in stored.graph.units):
        raise UserError(f"This graph has no unit “{reply.unit}”.")
    if stored.owner_id != member.user_id:  # answered, whoever it was for
        stored.replies.filter(author=stored.owner, read=False).update(read=True)
    said = {"author": member.user, "unit": reply.unit, "text": reply.text.strip()}
    return stored.replies.get_or_create(key=reply.key, defaults=said)[0]
