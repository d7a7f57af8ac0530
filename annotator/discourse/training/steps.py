"""What the home page shows of training and feedback."""

from collections.abc import Iterator

from django.db.models import Count, Exists, Min, OuterRef, Q

from annotator.accounts.access import url
from annotator.accounts.models import Membership
from annotator.accounts.next_steps import Step, Urgency
from annotator.assignments.models import Assignment, Pool
from annotator.discourse.models import Trainee
from annotator.discourse.training.blinding import games_in_hand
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
    if not member.annotates:
        return
    pool = "graph__assignment__item__pool"
    blind = Q(graph__game__in=games_in_hand(member.user_id))
    blind |= Q(graph__assignment__item__offered=True, **{f"{pool}__campaign__feedback": False})
    unread = unread_by(member).exclude(blind & Q(graph__owner=member.user))
    rows = unread.values_list(pool, f"{pool}__name", f"{pool}__demo")
    for _, name, demo, count, graph in rows.annotate(Count("pk"), Min("graph")).order_by(pool):
        yield Step(
            title=name,
            note=f"You have {count:,} unread {'reply' if count == 1 else 'replies'}.",
            action="Read",
            url=url("graph-differences", member.project, graph),
            urgency=Urgency.DUE,
            own=True,
            demo=bool(demo),
        )
