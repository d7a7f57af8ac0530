"""Handing scenarios to an evaluator, within the blinding rules."""

from datetime import datetime, timedelta
from typing import Literal

from django.db import transaction
from django.db.models import Exists, Max, OuterRef
from django.utils import timezone

from annotator.assignments.models import Assignment, Pool
from annotator.assignments.slots import (
    claim,
    eligible_items,
    expire_claims,
    free_slot,
    lock_pool,
    sent_later,
    take_slot,
)
from annotator.errors import ConflictError
from evaluation.protocol.blinding import rotated
from evaluation.studies.models import Participant, Sheet, Shown, Study

# Why there is nothing to take: every judgment is in; others hold claims that may yet come back; this
# evaluator has done all that they can; or the study, or this evaluator, has been stopped.
Ending = Literal["finished", "waiting", "done", "paused", "closed", "excluded"]

_HELD = (Assignment.State.OPEN, Assignment.State.DONE)


def deadline(study: Study) -> datetime:
    return timezone.now() + timedelta(minutes=study.design.claim_minutes)


def is_locked(sheet: Sheet) -> bool:
    """Whether the evaluator has since been sent something that shows how this scenario went on."""
    assignment = sheet.assignment
    return sent_later(assignment.user_id, assignment.item.game_id, assignment.item.moment).exists()


def _at_limit(participant: Participant) -> bool:
    limit = participant.study.design.limit
    return limit is not None and participant.sheets.filter(assignment__state__in=_HELD).count() >= limit


def hold(sheet: Sheet, state: Assignment.State) -> None:
    """Keep the sheet's slot, or take one again if it was handed back."""
    assignment, study = sheet.assignment, sheet.participant.study
    if assignment.state not in _HELD and _at_limit(sheet.participant):
        raise ConflictError("You have reached this study's limit of scenarios.")
    assignment.state, assignment.expires = state, deadline(study) if state == Assignment.State.OPEN else None
    if assignment.slot is None:
        take_slot(assignment, study.overlap)
    else:
        assignment.save(update_fields=["state", "expires"])


def _resume(participant: Participant, on_screen: int | None) -> Sheet | None:
    """The evaluator's first unanswered sheet that they can still have."""
    waiting = participant.sheets.filter(assignment__state__in=[Assignment.State.OPEN, Assignment.State.EXPIRED])
    for sheet in waiting.select_related("assignment__item").order_by("number"):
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
    shown_game = participant.sheets.filter(number=on_screen or 0).values_list("assignment__item__game", flat=True)
    assignment = claim(study, participant.user, expires=deadline(study), avoid_games=list(shown_game))
    if assignment is None:
        return None
    texts = Shown.objects.filter(scenario=assignment.item_id).order_by("position").values_list("pk", flat=True)
    number = participant.sheets.aggregate(last=Max("number", default=0))["last"] + 1
    return participant.sheets.create(
        assignment=assignment, number=number, order=rotated(list(texts), assignment.slot or 0)
    )


def _ending(participant: Participant) -> Ending:
    study = participant.study
    claims = Assignment.objects.filter(item__pool=study, state=Assignment.State.OPEN)
    if not claims.exists() and not study.items.filter(taken__lt=study.overlap).exists():
        return "finished"
    claimed = Exists(claims.filter(item=OuterRef("pk")))
    could_return = not _at_limit(participant) and eligible_items(study, participant.user).filter(claimed).exists()
    return "waiting" if could_return else "done"


@transaction.atomic
def next_sheet(*, participant: Participant, on_screen: int | None = None) -> Sheet | Ending:
    """What to judge now or, given the number of the sheet on screen, after that. Asking again gives the same sheet."""
    study = participant.study
    lock_pool(study)
    participant.refresh_from_db(fields=["excluded"])
    if participant.excluded:
        return "excluded"
    if study.state != Pool.State.OPEN:
        return "closed" if study.state == Pool.State.CLOSED else "paused"
    design = study.design
    if (design.consent and not participant.consented) or (design.practice and not participant.introduced):
        raise ConflictError("Open the study's page first, for its consent form and practice round.")
    expire_claims(study, except_for=participant.user)
    sheet = _resume(participant, on_screen)
    if sheet is None and not _at_limit(participant):
        sheet = _new_sheet(participant, on_screen)
    return sheet or _ending(participant)
