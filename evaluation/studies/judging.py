"""Saving an evaluator's drafts and judgments."""

from typing import Annotated

import msgspec
from django.db import transaction
from msgspec import Meta, Struct

from annotator.assignments.models import Assignment
from annotator.assignments.pools import require_open
from annotator.assignments.slots import free_slot, lock_pool
from annotator.errors import ConflictError
from evaluation.protocol.answers import MAX_TEXT, check_answers
from evaluation.protocol.rubric import Answers
from evaluation.studies.models import Participant, Sheet
from evaluation.studies.serving import deadline, hold, is_locked

LOCKED = "This scenario is locked, because you have since been sent a later moment of its game."


class Draft(Struct, kw_only=True, forbid_unknown_fields=True):
    revision: int  # the one that this builds on: 0 before the first judgment
    answers: list[Answers] = []  # for each candidate, in the order shown
    comment: Annotated[str, Meta(max_length=MAX_TEXT)] = ""
    seconds: Annotated[float, Meta(ge=0, le=10**6)] = 0


class Submission(Draft, kw_only=True):
    key: Annotated[str, Meta(min_length=1, max_length=64)]  # sending the same key again stores nothing more
    skip: Annotated[str, Meta(pattern=r"\S", max_length=500)] | None = None  # the reason for skipping


def _locked_sheet(participant: Participant, number: int) -> Sheet:
    lock_pool(participant.study)
    return participant.sheets.select_related("assignment__item").get(number=number)


def _require_current(sheet: Sheet, draft: Draft) -> None:
    if draft.revision != sheet.revision:
        raise ConflictError("This scenario has been answered in another tab.", revision=sheet.revision)
    if is_locked(sheet):
        raise ConflictError(LOCKED)


@transaction.atomic
def save_draft(*, participant: Participant, number: int, draft: Draft) -> None:
    """A draft is kept even while the study is paused, and it renews the claim."""
    sheet = _locked_sheet(participant, number)
    _require_current(sheet, draft)
    study = participant.study
    draft.answers = check_answers(study.design.rubric, draft.answers, candidates=len(sheet.order), complete=False)
    sheet.draft = msgspec.to_builtins(draft)
    sheet.save(update_fields=["draft"])
    Assignment.objects.filter(pk=sheet.pk, state=Assignment.State.OPEN).update(expires=deadline(study))


@transaction.atomic
def submit(*, participant: Participant, number: int, submission: Submission, unblinded: bool) -> int:
    """Store a judgment or a skip, and return its revision."""
    sheet, study = _locked_sheet(participant, number), participant.study
    if earlier := sheet.judgments.filter(key=submission.key).first():
        return earlier.revision
    require_open(study)
    if study.participants.filter(pk=participant.pk, excluded=True).exists():
        raise ConflictError("You are no longer part of this study.")
    _require_current(sheet, submission)
    if submission.skip:
        answers = []
        free_slot(sheet.assignment, Assignment.State.SKIPPED)
    else:
        answers = check_answers(study.design.rubric, submission.answers, candidates=len(sheet.order), complete=True)
        hold(sheet, Assignment.State.DONE)
    sheet.revision, sheet.draft = sheet.revision + 1, None
    sheet.save(update_fields=["revision", "draft"])
    sheet.judgments.create(
        revision=sheet.revision,
        key=submission.key,
        answers=answers,
        skipped=submission.skip or "",
        comment=submission.comment,
        seconds=submission.seconds,
        unblinded=unblinded,
    )
    return sheet.revision
