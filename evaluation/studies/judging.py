"""Saving an evaluator's drafts and judgments."""

from typing import Annotated

import msgspec
from django.db.models import QuerySet
from django.http import Http404
from msgspec import Meta, Struct

from annotator.assignments.models import Assignment, Pool
from annotator.assignments.pools import require_open
from annotator.assignments.slots import free_slot
from annotator.errors import ConflictError
from annotator.rubrics.answers import MAX_TEXT, check_answers
from annotator.rubrics.rubric import Answers
from annotator.site.prepared import Blank, Prepared
from evaluation.studies.dealing import shown_texts
from evaluation.studies.marking import words_of
from evaluation.studies.models import Judgment, Participant, Sheet
from evaluation.studies.screening import apply_control_rule
from evaluation.studies.serving import Ending, find_sheet, hold, is_locked, serve, turn_of, why_lost

LOCKED = "This scenario is locked, because you have since been sent a later moment of its game."
EXCLUDED = "You are no longer part of this study."
CLOSED = "This study is closed."
PAUSED = "This study is paused."


class Draft(Struct, kw_only=True, forbid_unknown_fields=True):
    revision: int  # the one that this builds on: 0 before the first judgment
    answers: list[Answers] = []  # for each candidate, in the order shown
    comment: Annotated[str, Meta(max_length=MAX_TEXT)] = ""
    seconds: Annotated[float, Meta(ge=0, le=10**6)] = 0


class Position(Struct, forbid_unknown_fields=True):
    on_screen: Annotated[int, Meta(ge=0, le=10**9)] | None = None


class Submission(Draft, kw_only=True):
    key: Annotated[str, Meta(min_length=1, max_length=64)]  # the same key again stores nothing more
    skip: Annotated[str, Meta(pattern=r"\S", max_length=500)] | None = None  # the reason
    next: Position | None = None  # also claims the next scenario, in the same request and commit


@Prepared
def _revision_with_key(sheet: Blank, key: Blank) -> QuerySet[Judgment, tuple[int]]:
    return Judgment.objects.filter(sheet=sheet, key=key).values_list("revision")


def sheet_of(participant: Participant, number: int) -> Sheet:
    if sheet := find_sheet(participant, number):
        return sheet
    raise Http404


def _why_stopped(sheet: Sheet) -> str:
    """A sheet that is new can be drafted during a pause."""
    participant = sheet.participant
    if participant.excluded or participant.declined:
        return EXCLUDED
    if participant.study.state == Pool.State.CLOSED:
        return CLOSED
    if participant.study.state == Pool.State.PAUSED and sheet.revision:
        return PAUSED
    return LOCKED if is_locked(sheet) else ""


def why_frozen(sheet: Sheet) -> str:
    """Why no answer to the sheet could be counted. Empty if one could."""
    return _why_stopped(sheet) or why_lost(sheet)


def _require_current(sheet: Sheet, draft: Draft) -> None:
    if draft.revision != sheet.revision:
        message = "This scenario has been answered in another tab or browser."
        raise ConflictError(message, revision=sheet.revision)
    if reason := _why_stopped(sheet):
        raise ConflictError(reason)


def _checked_answers(sheet: Sheet, draft: Draft, *, complete: bool) -> list[Answers]:
    design = sheet.participant.study.design
    words = None
    if design.rubric.has_spans:
        texts = dict(shown_texts(sheet.assignment.item_id))
        words = [words_of(texts[pk], design.role) for pk in sheet.order]
    return check_answers(
        design.rubric, draft.answers, candidates=len(sheet.order), complete=complete, words=words
    )


def save_draft(*, participant: Participant, number: int, draft: Draft) -> None:
    """It renews the claim, or takes it again if it had run out."""
    with turn_of(participant):
        sheet = sheet_of(participant, number)
        _require_current(sheet, draft)
        if reason := why_lost(sheet):
            raise ConflictError(reason)
        draft.answers = _checked_answers(sheet, draft, complete=False)
        sheet.draft = msgspec.to_builtins(draft)
        sheet.save(update_fields=["draft"])
        if not sheet.revision:
            hold(sheet, Assignment.State.OPEN)


def discard_draft(*, participant: Participant, number: int) -> None:
    with turn_of(participant):
        sheet = sheet_of(participant, number)
        sheet.draft = None
        sheet.save(update_fields=["draft"])


def uncounted_drafts(participant: Participant) -> dict[int, str]:
    """The drafts that the evaluator will not be led back to, by their sheets' numbers.

    One is a change to what was submitted, or else comes with the reason why it cannot be submitted.
    """
    if participant.excluded:
        return {}
    drafted = participant.sheets.filter(draft__has_key="answers").select_related("assignment__item")
    found = {}
    for sheet in drafted.order_by("number"):
        if sheet.revision:
            found[sheet.number] = ""
        elif sheet.draft and any(sheet.draft["answers"]) and (reason := why_frozen(sheet)):
            found[sheet.number] = reason
    return found


def _store(sheet: Sheet, submission: Submission, *, unblinded: bool) -> int:
    if sheet.revision and (earlier := _revision_with_key.first(sheet.pk, submission.key)):
        return earlier[0]
    require_open(sheet.participant.study)
    _require_current(sheet, submission)
    if submission.skip:
        answers = []
        free_slot(sheet.assignment, Assignment.State.SKIPPED)
    else:
        answers = _checked_answers(sheet, submission, complete=True)
        hold(sheet, Assignment.State.DONE)
    sheet.revision += 1
    sheet.draft = None
    sheet.save(update_fields=["revision", "draft"])
    Judgment.objects.create(
        sheet=sheet,
        revision=sheet.revision,
        key=submission.key,
        answers=answers,
        skipped=submission.skip or "",
        comment=submission.comment,
        seconds=submission.seconds,
        unblinded=unblinded,
    )
    return sheet.revision


def submit(
    *, participant: Participant, number: int, submission: Submission, unblinded: bool
) -> tuple[int, Sheet | Ending | None]:
    """Store a judgment or a skip. Returns its revision and, if it asks, what comes next."""
    with turn_of(participant):
        sheet = sheet_of(participant, number)
        revision = _store(sheet, submission, unblinded=unblinded)
        apply_control_rule(sheet)
        return revision, serve(participant, submission.next.on_screen) if submission.next else None
