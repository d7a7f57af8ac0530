"""What the home page shows of studies: scenarios to judge, and how far each study has come."""

from collections.abc import Iterator

from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from annotator.accounts.access import url
from annotator.accounts.models import Membership
from annotator.accounts.next_steps import Step, Urgency, source
from annotator.assignments.models import Assignment, Pool
from annotator.assignments.pools import followed, pools_for, with_own_work, with_progress
from annotator.assignments.slots import eligible_items, sent_later
from annotator.wording import counted
from evaluation.studies.crowd_sessions import followed_by
from evaluation.studies.models import Participant, Study


def _room(member: Membership) -> tuple[Q, Exists]:
    """Whether a study would serve this person a scenario now, and whether it might later."""
    unseen = eligible_items(OuterRef("pk"), member.user_id)
    # These start from the few claims, not the study's many items. Only a study's claims expire.
    wanted = eligible_items(OuterRef(OuterRef("pk")), member.user_id).filter(pk=OuterRef("item"))
    claims = Assignment.objects.filter(
        Exists(wanted), state=Assignment.State.OPEN, expires__isnull=False
    )
    spoilt = Exists(sent_later(member.user_id, OuterRef("item__game"), OuterRef("item__moment")))
    lapsed = Assignment.objects.filter(~spoilt, user=member.user, state=Assignment.State.EXPIRED)
    free = Exists(unseen.filter(full=False))
    abandoned = Exists(claims.filter(expires__lt=timezone.now()))
    resumable = Exists(lapsed.filter(item__full=False, item__pool=OuterRef("pk")))
    return Q(free) | Q(abandoned) | Q(resumable), Exists(claims)


def _task(study: Study) -> str:
    roles = study.setting.roles
    if study.design.role == "builder":
        return f"Judge what the {roles.builder} could do or say next."
    return f"Judge what the {roles.architect} could say next."


@source
def judging(member: Membership) -> Iterator[Step]:
    """Nobody is urged to judge the demo once there is a corpus, nor a real study unless blind."""
    states = [Pool.State.OPEN, Pool.State.PAUSED]
    running = pools_for(member, Study.objects.filter(state__in=states))
    if member.user.is_guest:
        running = running.filter(pk__in=followed_by(member.user))
    own = Participant.objects.filter(study=OuterRef("pk"), user=member.user)
    running = running.filter(~Exists(own.filter(excluded=True)))
    trying_out = not member.project.games.real().exists()
    room, claimed = _room(member)
    studies = with_own_work(running, member.user).annotate(
        has_room=room, claimed=claimed, declined=Exists(own.filter(declined=True))
    )
    for study in studies.order_by("-pk"):
        done = study.mine_done
        under_limit = study.design.limit is None or done < study.design.limit
        address = url("study-work", member.project, study.pk)
        judged = f"You have judged {counted(done, 'scenario')}."
        step = Step(title=study.name, note="", url=address, own=True, demo=bool(study.demo_id))
        if study.declined:
            step.badge = "declined"
            step.note = "You have declined to take part."
            step.action = "Read the consent form again"
            step.url = f"{address}?consent"
            step.urgency = Urgency.OPTIONAL
        elif study.state == Pool.State.PAUSED:
            step.badge = "paused"
            step.note = "Your work is kept. Come back when the study has been resumed."
        elif study.mine_open or (under_limit and study.has_room):
            step.action = "Go on judging" if done else "Start judging"
            task = _task(study)
            step.note = f"{task} {judged}" if done else task
            if study.demo_id:
                is_first = study.design.role == "architect"  # of the demo's two
                urged = trying_out and is_first and not (done and member.manages)
            else:
                urged = not member.reviews
            step.urgency = Urgency.DUE if urged else Urgency.OPTIONAL
            if member.reviews and not study.demo_id:
                step.note += " Your judgments are marked as unblinded."
        elif under_limit and study.claimed:
            step.note = (
                "Others hold the remaining scenarios. "
                "If they leave any unfinished, you can have them here."
            )
            step.action = "Look back" if done else ""
        else:
            step.badge = "done"
            step.note = f"Your part is done. {judged} Thank you."
            step.action = "Look back"
        is_waiting = study.claimed and not member.reviews and not step.badge
        if done or step.urgency != Urgency.NONE or is_waiting:
            yield step


@source
def following(member: Membership) -> Iterator[Step]:
    if not member.reviews:
        return
    pools = followed(member, Pool.Kind.STUDY).annotate(extends=F("study__extends"))
    for study in with_progress(pools).order_by("-pk"):
        address = url("study", member.project, study.pk)
        step = Step(title=study.name, note="", url=address, badge=study.state)
        if study.extends:
            step.note = "Evaluators see nothing of this until you add it to its study."
            step.action = "Add it or discard it"
            step.urgency = Urgency.NEXT
        elif study.state == Pool.State.DRAFT:
            step.note = "Nobody can judge this study until you open it."
            step.action = "Finish its set-up"
            step.urgency = Urgency.NEXT
        else:
            wanted = study.size * study.overlap
            step.note = f"{study.finished:,} of {counted(wanted, 'judgment')} in."
            step.progress = (study.finished, wanted)
            step.action = "See its progress"
            if study.finished >= wanted or study.state == Pool.State.CLOSED:
                step.action = "See the results"
                step.url = url("study-report", member.project, study.pk)
            if study.finished >= wanted and study.state != Pool.State.CLOSED:
                step.badge = "finished"
                step.urgency = Urgency.NEXT
        yield step
