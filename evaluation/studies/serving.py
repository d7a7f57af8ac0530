"""Handing scenarios to an evaluator, within the blinding rules."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Literal, cast

from django.db.models import Count, QuerySet
from django.utils import timezone

from annotator.assignments.models import Assignment, Item, Pool
from annotator.assignments.slots import (
    eligible_items,
    expire_claims,
    free_slot,
    open_claims,
    pool_transaction,
    sent_later,
    take_slot,
)
from annotator.errors import ConflictError
from annotator.site.prepared import Blank, Prepared
from evaluation.studies.dealing import deal
from evaluation.studies.models import Participant, Sheet, Study

# Why there is nothing to take: every judgment is in; others hold claims that may yet come back;
# this evaluator has done all that they can; the study, or this evaluator, has been stopped; or
# they have refused their consent, or asked to leave; or one of the study's rules has stopped them.
Ending = Literal[
    "finished",
    "waiting",
    "done",
    "paused",
    "closed",
    "excluded",
    "declined",
    "left",
    "unqualified",
    "failed_controls",
]

HELD = (Assignment.State.OPEN, Assignment.State.DONE)


@Prepared
def _excluded(participant: Blank) -> QuerySet[Participant, tuple[bool, str, int]]:
    return Participant.objects.filter(pk=participant).values_list("excluded", "ended", "forgiven")


@Prepared
def _sheet(participant: Blank, number: Blank) -> QuerySet[Sheet]:
    sheets = Sheet.objects.filter(participant=participant, number=number)
    return sheets.select_related("assignment__item")


@Prepared
def _unanswered(participant: Blank, user: Blank) -> QuerySet[Sheet]:
    states = [Assignment.State.OPEN, Assignment.State.EXPIRED]
    own = Assignment.objects.filter(user=user, state__in=states)
    sheets = Sheet.objects.filter(participant=participant, assignment__in=own)
    return sheets.select_related("assignment__item")


@Prepared
def _last_number(participant: Blank) -> QuerySet[Sheet, tuple[int]]:
    sheets = Sheet.objects.filter(participant=participant)
    return sheets.order_by("-number").values_list("number")[:1]


@Prepared
def _states(participant: Blank) -> QuerySet[Sheet, tuple[str, int]]:
    sheets = Sheet.objects.filter(participant=participant)
    return sheets.values_list("assignment__state").annotate(Count("pk"))


@Prepared
def _sent_later(user: Blank, game: Blank, moment: Blank) -> QuerySet[Item, tuple[int]]:
    return sent_later(user, game, moment).values_list("pk")[:1]


@contextmanager
def turn_of(participant: Participant) -> Iterator[None]:
    """A transaction in which the study's state and the evaluator's exclusion stay fresh."""
    with pool_transaction(participant.study):
        [(participant.excluded, participant.ended, participant.forgiven)] = _excluded(
            participant.pk
        )
        yield


def find_sheet(participant: Participant, number: int) -> Sheet | None:
    if sheet := _sheet.first(participant.pk, number):
        sheet.participant = participant
    return sheet


def last_number(participant: Participant) -> int:
    return max((number for (number,) in _last_number(participant.pk)), default=0)


def count_sheets(participant: Participant, *states: Assignment.State) -> int:
    return sum(count for state, count in _states(participant.pk) if state in states)


def deadline(study: Study) -> datetime:
    return timezone.now() + timedelta(minutes=study.design.claim_minutes)


def is_locked(sheet: Sheet) -> bool:
    """Whether the evaluator has since been sent something that shows how this scenario went on."""
    assignment = sheet.assignment
    return bool(_sent_later(assignment.user_id, assignment.item.game_id, assignment.item.moment))


def _at_limit(participant: Participant) -> bool:
    limit = participant.study.design.limit
    return limit is not None and count_sheets(participant, *HELD) >= limit


def why_lost(sheet: Sheet) -> str:
    """Why a sheet that was handed back cannot be taken again. Empty if it is held, or can be."""
    assignment = sheet.assignment
    if assignment.slot is not None:
        return ""
    if assignment.state == Assignment.State.EXPIRED:
        lead = "This scenario is no longer reserved for you"
    else:
        lead = "This scenario went back to the others"
    if assignment.item.full:
        return f"{lead}, and other evaluators have taken it."
    if assignment.state not in HELD and _at_limit(sheet.participant):
        return f"{lead}, and you have since been given as many others as one person may have."
    return ""


def hold(sheet: Sheet, state: Assignment.State) -> None:
    """Keep the sheet's slot, or take one again if it was handed back."""
    assignment = sheet.assignment
    study = sheet.participant.study
    if reason := why_lost(sheet):
        raise ConflictError(reason)
    assignment.state = state
    assignment.expires = deadline(study) if state == Assignment.State.OPEN else None
    if assignment.slot is None:
        take_slot(assignment, study.overlap)
    else:
        assignment.save(update_fields=["state", "expires"])


def _resume(participant: Participant, on_screen: int | None) -> Sheet | None:
    """The evaluator's first unanswered sheet that they can still have."""
    unanswered = _unanswered(participant.pk, participant.user_id)
    for sheet in sorted(unanswered, key=lambda sheet: sheet.number):
        sheet.participant = participant
        if is_locked(sheet):
            free_slot(sheet.assignment, Assignment.State.EXPIRED)
        elif sheet.number != on_screen:
            try:
                hold(sheet, Assignment.State.OPEN)
            except ConflictError:
                continue
            return sheet
    return None


def _new_sheet(participant: Participant, on_screen: int | None) -> Sheet | None:
    study = participant.study
    showing = find_sheet(participant, on_screen) if on_screen else None
    shown_game = showing.assignment.item.game_id if showing else None
    dealt = deal(participant, expires=deadline(study), avoid_game=shown_game)
    if dealt is None:
        return None
    assignment, order = dealt
    number = last_number(participant) + 1
    return Sheet.objects.create(
        assignment=assignment, participant=participant, number=number, order=order
    )


def _ending(participant: Participant) -> Ending:
    study = participant.study
    claims = open_claims(study.pk)
    if not claims.exists() and not study.items.filter(full=False).exists():
        return "finished"
    claimed = eligible_items(study.pk, participant.user_id).filter(pk__in=claims.values("item"))
    return "waiting" if not _at_limit(participant) and claimed.exists() else "done"


def _stopped(participant: Participant) -> Ending | None:
    state = participant.study.state
    if participant.excluded:
        return cast(Ending, participant.ended or "excluded")
    if participant.declined:
        return "declined"
    if state == Pool.State.OPEN:
        return None
    return "closed" if state == Pool.State.CLOSED else "paused"


def _has_work(participant: Participant) -> bool:
    """Whether an open study would serve them a scenario. It claims none."""
    if _at_limit(participant):
        return False
    for sheet in _unanswered(participant.pk, participant.user_id):
        has_place = sheet.assignment.slot is not None or not sheet.assignment.item.full
        if has_place and not is_locked(sheet):
            return True
    return eligible_items(participant.study_id, participant.user_id).filter(full=False).exists()


def has_done_all(participant: Participant) -> bool:
    """Whether nothing is left for them, and nothing that others hold could come to them."""
    return not _has_work(participant) and _ending(participant) != "waiting"


def leave(*, participant: Participant) -> Ending:
    """Free their claims. Drafts are kept, and they may come back while there is room."""
    with turn_of(participant):
        for sheet in _unanswered(participant.pk, participant.user_id):
            free_slot(sheet.assignment, Assignment.State.EXPIRED)
        if stopped := _stopped(participant):
            return stopped
        expire_claims(participant.study, except_for=participant.user_id)
        return "left" if _has_work(participant) else _ending(participant)


def ending_on_arrival(participant: Participant) -> Ending | None:
    """Why a newcomer would get no scenario, to spare them the consent form and the practice."""
    if last_number(participant):
        return None
    with turn_of(participant):
        if stopped := _stopped(participant):
            return stopped
        expire_claims(participant.study, except_for=participant.user_id)
        free = eligible_items(participant.study_id, participant.user_id).filter(full=False)
        return None if free.exists() else _ending(participant)


def next_sheet(*, participant: Participant, on_screen: int | None = None) -> Sheet | Ending:
    """What to judge now, or after the sheet on screen. Asking again gives the same sheet."""
    with turn_of(participant):
        return serve(participant, on_screen)


def serve(participant: Participant, on_screen: int | None) -> Sheet | Ending:
    """`next_sheet`, within `turn_of`."""
    study = participant.study
    if stopped := _stopped(participant):
        return stopped
    design = study.design
    needs_consent = design.consent and not participant.consented
    needs_practice = design.practice and not participant.introduced
    needs_answers = design.questionnaires.before and participant.before is None
    if needs_consent or needs_practice or needs_answers:
        if ending := ending_on_arrival(participant):
            return ending
        wanted = "its questionnaire" if needs_answers else "its consent form and practice round"
        raise ConflictError(f"Open the study's page first, for {wanted}.")
    expire_claims(study, except_for=participant.user_id)
    sheet = _resume(participant, on_screen)
    if sheet is None and not _at_limit(participant):
        sheet = _new_sheet(participant, on_screen)
    return sheet or _ending(participant)
