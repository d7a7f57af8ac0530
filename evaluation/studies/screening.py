"""The rules by which a study ends someone's part: a qualification, and failed controls.

Both exclude the person as a manager would, so their places go back and a manager can undo it.
"""

from math import floor
from typing import Annotated

import msgspec
from django.utils import timezone
from msgspec import Meta, Struct

from annotator.assignments.pools import require_open
from annotator.errors import ConflictError, UserError
from annotator.rubrics.answers import check_answers
from annotator.rubrics.rubric import Answers
from annotator.wording import counted
from evaluation.protocol.practice import practice_texts
from evaluation.studies.control_counts import controls_met, controls_of
from evaluation.studies.marking import qualifies, score_of, words_of
from evaluation.studies.models import Participant, Sheet
from evaluation.studies.participants import exclude
from evaluation.studies.serving import turn_of


class Attempt(Struct, forbid_unknown_fields=True):
    """The answers to one scenario of a qualification."""

    number: Annotated[int, Meta(ge=1, le=1000)]  # counted from 1
    answers: list[Answers]
    seconds: Annotated[float, Meta(ge=0, le=10**6)] = 0


class Expected(Struct):
    answers: Answers
    feedback: str


class Marked(Struct):
    answers: list[Answers]  # those that count, which are the first that were sent
    expected: list[Expected]
    passed: bool | None  # once every scenario has been answered
    repeated: bool  # whether it had been answered before


def attempts_of(participant: Participant) -> list[Attempt]:
    return msgspec.convert(participant.practice or [], list[Attempt])


def _checked(participant: Participant, attempt: Attempt) -> Attempt:
    design = participant.study.design
    require_open(participant.study)
    if participant.excluded or participant.declined:
        raise ConflictError("You are no longer part of this study.")
    if design.consent and not participant.consented:
        raise ConflictError("Open the study's page first, for its consent form.")
    texts = practice_texts(design.practice[attempt.number - 1], design, participant.study.setting)
    words = [words_of(text, design.role) for text in texts]
    answers = check_answers(
        design.rubric, attempt.answers, candidates=len(words), complete=True, words=words
    )
    return Attempt(attempt.number, answers, attempt.seconds)


def _store(participant: Participant, attempts: list[Attempt]) -> None:
    design = participant.study.design
    participant.practice = msgspec.to_builtins(attempts)
    participant.stopped = timezone.now()
    if len(attempts) == len(design.practice):
        score = participant.score = score_of(design, [each.answers for each in attempts])
        participant.introduced = True
        if score < (mark := design.screening.pass_mark or 0):
            reason = f"Scored {floor(score)}% in the qualification, whose pass mark is {mark}%"
            exclude(participant=participant, reason=reason, rule="unqualified")
    participant.save(update_fields=["practice", "stopped", "score", "introduced"])


def answer_qualification(*, participant: Participant, attempt: Attempt) -> Marked:
    """Only the first answers to a scenario count, and only they earn its expected answers."""
    design = participant.study.design
    if not qualifies(design):
        raise UserError("This study has no qualification.")
    with turn_of(participant):
        participant.refresh_from_db(fields=["practice", "score", "introduced"])
        attempts = attempts_of(participant)
        if attempt.number > len(design.practice):
            raise UserError(f"The qualification has {counted(len(design.practice), 'scenario')}.")
        if attempt.number > len(attempts) + 1:
            raise ConflictError(f"Answer scenario {len(attempts) + 1} of the qualification first.")
        repeated = attempt.number <= len(attempts)
        if not repeated:
            attempts.append(_checked(participant, attempt))
            _store(participant, attempts)
    place = attempt.number - 1
    passed = not participant.excluded if participant.introduced else None
    expected = [Expected(each.answers, each.feedback) for each in design.practice[place].candidates]
    return Marked(attempts[place].answers, expected, passed, repeated)


def finish_practice(*, participant: Participant) -> None:
    """Of a practice round with no pass mark, whose answers stay in the browser."""
    if qualifies(participant.study.design) and not participant.introduced:
        raise ConflictError("This study's practice is a qualification, so send its answers.")
    Participant.objects.filter(pk=participant.pk).update(introduced=True)


def apply_control_rule(sheet: Sheet) -> None:
    """Within `turn_of`, once the sheet has been judged. Without the rule it takes no query."""
    participant = sheet.participant
    study = participant.study
    most = study.design.screening.failed_controls
    if not most or participant.excluded:
        return
    if not controls_of(study).filter(pk__in=sheet.order).exists():
        return
    met = controls_met(study, participant)[participant.pk]
    if met.failed - participant.forgiven >= most:
        reason = f"Failed {met.failed} of {counted(met.controls, 'control')}"
        exclude(participant=participant, reason=reason, rule="failed_controls")
