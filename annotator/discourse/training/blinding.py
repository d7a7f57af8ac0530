"""When an annotator may see what their graph is compared with."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.assignments.models import Assignment, Pool
from annotator.discourse.models import Campaign, Entry, StoredGraph
from annotator.discourse.standing import final_graphs


def in_hand(user: int) -> QuerySet[Assignment]:
    """What the person has yet to submit, in any campaign that has not closed."""
    running = Q(item__pool__kind=Pool.Kind.CAMPAIGN) & ~Q(item__pool__state=Pool.State.CLOSED)
    return Assignment.objects.filter(running, user=user, state=Assignment.State.OPEN)


def approved_graphs(campaign: Campaign) -> QuerySet[StoredGraph]:
    return final_graphs(campaign) if campaign.rounds else StoredGraph.objects.none()


def corrected(campaign: Campaign, user: int) -> QuerySet[StoredGraph]:
    """The person's graphs that are ready to be shown as differences. A check never is."""
    training = campaign.all_entries.filter(purpose=Entry.Purpose.TRAINING)
    ready = Q(assignment__item__in=training.values("pk"))
    if campaign.feedback and campaign.rounds:
        approved = final_graphs(campaign).filter(review__item=OuterRef("assignment__item"))
        ready |= Q(Exists(approved))
    mine = StoredGraph.objects.filter(assignment__item__pool=campaign, owner=user)
    return mine.filter(ready, assignment__state=Assignment.State.DONE)


def shown_to(campaign: Campaign, user: int) -> QuerySet[StoredGraph]:
    """A second pass that starts from the approved graph has already shown it."""
    unaided = in_hand(user).exclude(graph__based_on__review__item__pool=campaign)
    return corrected(campaign, user).exclude(game__in=unaided.values("item__game"))


def why_no_replies(campaign: Campaign, stored: StoredGraph) -> str | None:
    """Its annotator could not read one, and word of a reply would give a check away."""
    assert stored.owner_id is not None
    if corrected(campaign, stored.owner_id).filter(pk=stored.pk).exists():
        return None
    return f"{stored.owner} is not shown these differences, so you cannot reply here."


def why_blind(campaign: Campaign, stored: StoredGraph) -> str | None:
    """For its owner. A check gets the very words that a dialogue awaiting review does."""
    assert stored.owner_id is not None
    if shown_to(campaign, stored.owner_id).filter(pk=stored.pk).exists():
        return None
    if corrected(campaign, stored.owner_id).filter(pk=stored.pk).exists():
        return "You have this dialogue to do in another campaign. Submit it there first."
    if stored.assignment and stored.assignment.state != Assignment.State.DONE:
        return "This graph has not been submitted."
    if campaign.feedback and campaign.rounds:
        return "This dialogue has not been approved yet."
    return "This campaign does not show approved graphs to its annotators."
