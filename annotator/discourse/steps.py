"""What the home page shows of campaigns: graphs to annotate, graphs to review, and how far each has come."""

from collections import Counter
from collections.abc import Iterator

from django.db.models import Count, Exists, OuterRef, Q

from annotator.accounts.access import url
from annotator.accounts.models import Membership
from annotator.accounts.next_steps import Step, Urgency, source
from annotator.assignments.models import Assignment, Pool
from annotator.assignments.pools import followed, with_progress
from annotator.discourse.campaigns.progress import awaits, statuses
from annotator.discourse.models import Entry, Handover, StoredGraph
from annotator.wording import counted

_MOST_COPIES = 3


@source
def annotating(member: Membership) -> Iterator[Step]:
    if not member.annotates:
        return
    running = member.project.pools.filter(kind=Pool.Kind.CAMPAIGN, state__in=[Pool.State.OPEN, Pool.State.PAUSED])
    handed_over = Exists(Handover.objects.filter(graph__assignment=OuterRef("pk")))
    reopened = Assignment.objects.filter(handed_over, user=member.user, state=Assignment.State.OPEN)
    returned = dict(reopened.values_list("item__pool").annotate(Count("pk")))
    for pool in with_progress(running, member.user).order_by("-pk"):
        todo, done = pool.mine_open, pool.mine_done
        if not todo + done:
            continue
        action, urgency, badge = "Annotate", Urgency.DUE, ""
        note = f"Correct discourse graphs. {todo:,} to do, {done:,} submitted."
        if pool.state == Pool.State.PAUSED:
            action, urgency, badge = "See your graphs", Urgency.NONE, "paused"
            note = "Your work is kept. Come back when the campaign has been resumed."
        elif pool.pk in returned:
            urgency, badge = Urgency.TROUBLE, "returned"
            note = f"A reviewer has returned {counted(returned[pool.pk], 'graph')}. {todo:,} to do, {done:,} submitted."
        elif not todo:
            action, urgency, badge = "See your graphs", Urgency.NONE, "done"
            note = "You have submitted everything. If a reviewer returns a graph, it appears here."
        yield Step(
            title=pool.name,
            note=note,
            action=action,
            url=url("campaign-work", member.project, pool.pk),
            urgency=urgency,
            own=True,
            badge=badge,
            demo=bool(pool.demo_id),
            progress=(done, todo + done),
        )


@source
def copies(member: Membership) -> Iterator[Step]:
    """The latest graphs that the person has edited outside any campaign."""
    if not member.annotates:
        return
    mine = member.user.graphs.filter(game__project=member.project, source=StoredGraph.Source.PERSON, assignment=None)
    for stored in mine.exclude(revision=0).select_related("game").defer("data").order_by("-updated")[:_MOST_COPIES]:
        yield Step(
            title=stored.game.dialogue_id,
            note=f"Your own copy of a graph, with {counted(stored.link_count, 'link')}.",
            action="Go on editing",
            url=url("graph", member.project, stored.pk),
            own=True,
            demo=bool(stored.game.demo_id),
        )


def _overview(member: Membership, pool: Pool, finished: int, size: int) -> Step:
    step = Step(title=pool.name, note="", url=url("campaign", member.project, pool.pk), badge=pool.state)
    if pool.state == Pool.State.DRAFT:
        step.note, step.action = "This campaign opens by itself when its dialogues are ready.", "See its progress"
        return step
    step.note, step.progress = f"{finished:,} of {counted(size, 'dialogue')} finished.", (finished, size)
    if finished < size and pool.state != Pool.State.CLOSED:
        step.action = "See its progress"
        return step
    step.action, step.url = "See the results", url("campaign-report", member.project, pool.pk)
    if pool.state != Pool.State.CLOSED:
        step.badge, step.urgency = "finished", Urgency.NEXT
    return step


@source
def reviewing(member: Membership) -> Iterator[Step]:
    if not member.reviews:
        return
    watched = set(followed(member, Pool.Kind.CAMPAIGN).values_list("pk", flat=True))
    pools = member.project.pools.filter(Q(pk__in=watched) | Q(state=Pool.State.OPEN), kind=Pool.Kind.CAMPAIGN)
    dialogues = statuses(Entry.objects.filter(pool__in=pools, pk__in=Handover.objects.values("item")))
    waiting = Counter(each.campaign for each in dialogues if awaits(each, member.user.username))
    finished = Counter(each.campaign for each in dialogues if each.stage == "finished")
    for pool in with_progress(pools, member.user).order_by("-pk"):
        if waiting[pool.pk] and pool.state == Pool.State.OPEN:
            yield Step(
                title=pool.name,
                note=f"{counted(waiting[pool.pk], 'dialogue')} waiting for your review.",
                action="Review",
                url=url("campaign", member.project, pool.pk),
                urgency=Urgency.DUE,
                own=True,
                demo=bool(pool.demo_id),
            )
        if pool.pk in watched:
            yield _overview(member, pool, finished[pool.pk], pool.size)
