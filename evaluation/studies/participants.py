"""Who takes part in a study: joining, by name or by the crowd link, and being excluded."""

from uuid import uuid4

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from annotator.accounts.models import Role, User
from annotator.accounts.projects import lock_project
from annotator.assignments.models import Assignment, Pool
from annotator.assignments.pools import require_open
from annotator.assignments.slots import free_slot, lock_pool, take_slot
from annotator.errors import ConflictError, UserError
from annotator.site.prepared import Blank, Prepared
from evaluation.protocol.crowd import Screened
from evaluation.studies.control_counts import controls_met
from evaluation.studies.models import Participant, Study
from evaluation.studies.serving import leave


@Prepared
def _participant(study: Blank, user: Blank) -> QuerySet[Participant]:
    return Participant.objects.filter(study=study, user=user)


def participant_of(study: Study, user: User) -> Participant:
    """Made on first use."""
    if found := _participant.first(study.pk, user.pk):
        found.study = study
        found.user = user
        return found
    with transaction.atomic():
        lock_pool(study)
        number = study.participants.aggregate(last=Max("number", default=0))["last"] + 1
        new = {"number": number, "arrived": timezone.now()}
        return study.participants.get_or_create(user=user, defaults=new)[0]


def _guest(pool: Pool, crowd_id: str) -> User | None:
    """Letter case does not matter, except between guests who are already stored as two people."""
    guests = User.objects.filter(memberships__project=pool.project).exclude(crowd_id="")
    if exact := guests.filter(crowd_id=crowd_id).first():
        return exact
    # Compared here, because SQLite folds only ASCII.
    stored = guests.values_list("pk", "crowd_id")
    ids = [pk for pk, other in stored if other.casefold() == crowd_id.casefold()]
    alike = guests.filter(pk__in=ids)
    return alike.filter(pk__in=pool.people.all()).first() or alike.first()


@transaction.atomic
def join_crowd(*, pool: Pool, crowd_id: str) -> User:
    """The guest with this id: one person in all the project's pools, so that blinding holds."""
    lock_project(pool.project)
    user = _guest(pool, crowd_id)
    if user is None or not pool.people.filter(pk=user.pk).exists():
        require_open(pool)
    if user is None:
        user = User.objects.create_user(f"guest-{uuid4().hex}", crowd_id=crowd_id)
        pool.project.members.create(user=user, role=Role.EVALUATOR)
    pool.people.add(user)
    return user


def agree(*, participant: Participant) -> None:
    participant.consented = participant.consented or timezone.now()
    participant.declined = False
    participant.save(update_fields=["consented", "declined"])


@transaction.atomic
def decline(*, participant: Participant) -> None:
    """They are served nothing until they agree. They may hold claims from another tab."""
    leave(participant=participant)
    participant.declined = True
    participant.save(update_fields=["declined"])


def _assignments(participant: Participant) -> list[Assignment]:
    return list(Assignment.objects.filter(sheet__participant=participant))


@transaction.atomic
def exclude(*, participant: Participant, reason: str, rule: Screened | None = None) -> None:
    """Their judgments stay stored but stop counting, and their scenarios go back to the pool."""
    if not 0 < len(reason.strip()) <= 500:
        raise UserError("Give a reason of up to 500 characters. The report states it.")
    lock_pool(participant.study)
    for assignment in _assignments(participant):
        state = Assignment.State(assignment.state)
        free_slot(assignment, Assignment.State.EXPIRED if state == Assignment.State.OPEN else state)
    participant.excluded = True
    participant.reason = reason.strip()
    participant.ended = rule or ""
    participant.save(update_fields=["excluded", "reason", "ended"])


@transaction.atomic
def reinstate(*, participant: Participant) -> int:
    """Count their judgments again. Returns how many stay aside, as others have filled their places.

    A place that someone has only claimed, and not judged, goes back to the judgment.
    The controls that they have failed so far no longer count towards ending their part.
    """
    study = participant.study
    if participant.is_model:
        raise UserError("These answers are a model judge's. Remove it on the Judges tab first.")
    lock_pool(study)
    replaced = 0
    for assignment in _assignments(participant):
        if assignment.state != Assignment.State.DONE or assignment.slot is not None:
            continue
        holders = Assignment.objects.filter(item=assignment.item_id).exclude(slot=None)
        claims = holders.filter(state=Assignment.State.OPEN)
        if holders.count() >= study.overlap and (claim := claims.last()):
            free_slot(claim, Assignment.State.EXPIRED)
        try:
            take_slot(assignment, study.overlap)
        except ConflictError:
            replaced += 1
    participant.excluded = False
    participant.reason = ""
    if study.design.screening.failed_controls:
        participant.forgiven = controls_met(study, participant)[participant.pk].failed
    participant.save(update_fields=["excluded", "reason", "forgiven"])
    return replaced
