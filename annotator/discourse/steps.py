"""What the home page shows of campaigns: graphs to annotate and review, and their progress."""

from collections import Counter
from collections.abc import Iterator

from django.db.models import Count, Exists, OuterRef, Q
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.accounts.models import Membership
from annotator.accounts.next_steps import Step, Urgency, source
from annotator.assignments.models import Assignment, Pool
from annotator.assignments.pools import followed, with_own_work, with_progress
from annotator.discourse.campaigns.progress import stages
from annotator.discourse.models import Entry, Handover, StoredGraph, Trainee
from annotator.discourse.training import steps as training_steps
from annotator.discourse.training.gate import HELD_BACK
from annotator.wording import counted

_MOST_COPIES = 3

source(training_steps.below_the_mark)
source(training_steps.replies)


def _own_work(member: Membership, pool: Pool, returned: int, training: str, approved: int) -> Step:
    tally = f"{pool.mine_open:,} to do, {pool.mine_done:,} submitted."
    task = "Correct discourse graphs." if pool.campaign.scheme.asks_links else "Label dialogues."
    feedback = ""
    if approved:
        feedback = f" See how yours differ from {counted(approved, 'approved graph')}."
    step = Step(
        title=pool.name,
        note=f"{task} {tally}{feedback}",
        action="Annotate",
        url=url("campaign-work", member.project, pool.pk),
        urgency=Urgency.DUE,
        own=True,
        demo=bool(pool.demo_id),
        progress=(pool.mine_done, pool.mine_open + pool.mine_done),
    )
    idle = replace(step, action="See your graphs", urgency=Urgency.NONE)
    if pool.state == Pool.State.CLOSED:
        return replace(idle, note=f"This campaign has ended.{feedback}", badge="closed")
    if pool.state == Pool.State.PAUSED:
        note = "Your work is kept. Come back when the campaign has been resumed."
        return replace(idle, note=note, badge="paused")
    if training == Trainee.State.FAILED:
        return replace(idle, note=HELD_BACK[training], badge="waiting")
    if training == Trainee.State.TRAINING:
        note = "Do the training round first. Each dialogue is corrected as soon as you submit it."
        return replace(step, note=note, badge="training")
    if returned:
        note = f"A reviewer has returned {counted(returned, 'graph')}. {tally}"
        return replace(step, note=note, urgency=Urgency.TROUBLE, badge="returned")
    if not pool.mine_open:
        note = "You have submitted everything. If a reviewer returns a graph, it appears here."
        return replace(idle, note=note + feedback, badge="done")
    return step


@source
def annotating(member: Membership) -> Iterator[Step]:
    if not member.annotates:
        return
    campaigns = member.project.pools.filter(kind=Pool.Kind.CAMPAIGN)
    approved = training_steps.approved_counts(member)
    # The latest with feedback stays when it closes, since this is the only way to that.
    shown = Q(state__in=[Pool.State.OPEN, Pool.State.PAUSED]) | Q(pk=max(approved, default=0))
    listed = campaigns.filter(shown).select_related("campaign")
    handed_over = Exists(Handover.objects.filter(graph__assignment=OuterRef("pk")))
    reopened = Assignment.objects.filter(handed_over, user=member.user, state=Assignment.State.OPEN)
    returned = dict(reopened.values_list("item__pool").annotate(Count("pk")))
    training = dict(Trainee.objects.filter(user=member.user).values_list("campaign", "state"))
    for pool in with_own_work(listed, member.user).order_by("-pk"):
        if pool.mine_open or pool.mine_done:
            pk = pool.pk
            yield _own_work(
                member, pool, returned.get(pk, 0), training.get(pk, ""), approved.get(pk, 0)
            )


@source
def copies(member: Membership) -> Iterator[Step]:
    """The latest graphs that the person has edited outside any campaign."""
    if not member.annotates:
        return
    graphs = member.user.graphs.filter(game__project=member.project)
    edited = graphs.filter(source=StoredGraph.Source.PERSON, assignment=None).exclude(revision=0)
    for stored in edited.select_related("game").defer("data").order_by("-updated")[:_MOST_COPIES]:
        yield Step(
            title=stored.game.dialogue_id,
            note=f"Your own copy of a graph, with {counted(stored.link_count, 'link')}.",
            action="Go on editing",
            url=url("graph", member.project, stored.pk),
            own=True,
            demo=bool(stored.game.demo_id),
        )


def _overview(member: Membership, pool: Pool, finished: int, size: int) -> Step:
    page = url("campaign", member.project, pool.pk)
    step = Step(title=pool.name, note="", action="See its progress", url=page, badge=pool.state)
    if pool.state == Pool.State.DRAFT:
        step.note = "This campaign opens by itself when its job succeeds."
        return step
    step.note = f"{finished:,} of {counted(size, 'dialogue')} finished."
    step.progress = (finished, size)
    if finished < size and pool.state != Pool.State.CLOSED:
        return step
    step.action = "See the results"
    step.url = url("campaign-report", member.project, pool.pk)
    if pool.state != Pool.State.CLOSED:
        step.badge = "finished"
        step.urgency = Urgency.NEXT
    return step


@source
def reviewing(member: Membership) -> Iterator[Step]:
    if not member.reviews:
        return
    watched = set(followed(member, Pool.Kind.CAMPAIGN).values_list("pk", flat=True))
    wanted = Q(pk__in=watched) | Q(state=Pool.State.OPEN)
    pools = member.project.pools.filter(wanted, kind=Pool.Kind.CAMPAIGN)
    handed_over = Handover.objects.values("item")
    dialogues = stages(Entry.objects.filter(pool__in=pools, pk__in=handed_over))
    waiting = Counter(each.campaign for each in dialogues if each.awaits(member.user.username))
    finished = Counter(each.campaign for each in dialogues if each.stage == "finished")
    for pool in with_progress(pools).order_by("-pk"):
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
