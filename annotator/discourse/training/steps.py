"""What the home page shows of training and feedback."""

from collections.abc import Iterator

from django.db.models import Count, Exists, F, OuterRef, Q

from annotator.accounts.access import url
from annotator.accounts.models import Membership
from annotator.accounts.next_steps import Step, Urgency
from annotator.assignments.models import Assignment, Pool
from annotator.discourse.models import Campaign, Review, Trainee
from annotator.discourse.training.blinding import shown_to
from annotator.discourse.training.replies import unread_by
from annotator.wording import counted


def below_the_mark(member: Membership) -> Iterator[Step]:
    """Until the manager has decided, or has handed their work on."""
    if not member.manages:
        return
    theirs = Assignment.objects.filter(item__pool=OuterRef("campaign"), user=OuterRef("user"))
    failed = Trainee.objects.filter(
        Exists(theirs.filter(state=Assignment.State.OPEN)),
        campaign__project=member.project,
        campaign__state=Pool.State.OPEN,
        state=Trainee.State.FAILED,
    )
    rows = failed.values_list("campaign", "campaign__name", "campaign__demo")
    for campaign, name, demo, count in rows.annotate(Count("pk")).order_by("-campaign"):
        yield Step(
            title=name,
            note=f"{counted(count, 'annotator')} did not reach the pass mark, and cannot go on.",
            action="Decide",
            url=url("campaign-training", member.project, campaign),
            urgency=Urgency.TROUBLE,
            demo=bool(demo),
        )


def replies(member: Membership) -> Iterator[Step]:
    """Only those that can be read now."""
    if not member.annotates:
        return
    unread = unread_by(member)
    campaigns = Campaign.objects.filter(pk__in=unread.values("graph__assignment__item__pool"))
    for campaign in campaigns.order_by("pk"):
        readable = ~Q(graph__owner=member.user) | Q(graph__in=shown_to(campaign, member.user_id))
        own = unread.filter(readable, graph__assignment__item__pool=campaign)
        if graphs := list(own.order_by("pk").values_list("graph", flat=True)):
            count = len(graphs)
            yield Step(
                title=campaign.name,
                note=f"You have {count:,} unread {'reply' if count == 1 else 'replies'}.",
                action="Read",
                url=url("graph-differences", member.project, graphs[0]),
                urgency=Urgency.DUE,
                own=True,
                demo=bool(campaign.demo_id),
            )


def approved_counts(member: Membership) -> dict[int, int]:
    """By campaign that gives feedback, how many of the person's dialogues have been approved."""
    reviews = Review.objects.filter(
        state=Review.State.APPROVED,
        round=F("item__pool__campaign__rounds"),
        item__pool__campaign__feedback=True,
        item__pool__project=member.project,
        item__assignments__user=member.user,
        item__assignments__state=Assignment.State.DONE,
    )
    return dict(reviews.values_list("item__pool").annotate(Count("pk")))
