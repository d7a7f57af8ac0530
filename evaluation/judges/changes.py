"""Adding and removing judges. Each function serves the pages and the API."""

from typing import Any

import msgspec
from django.db import transaction

from annotator.assignments.slots import lock_pool
from annotator.errors import ConflictError, UserError
from annotator.predictors import MODELS
from annotator.rubrics.answers import competition_ranks
from annotator.site.batches import delete_in_batches
from annotator.spelling import caseless, tidy
from evaluation.judges.asking import settings_of
from evaluation.judges.cases import judged_items, require_opened
from evaluation.judges.models import MAX_JUDGE_NAME, Judge, Verdict
from evaluation.judges.prompts import JudgeChat
from evaluation.judges.records import judges_in
from evaluation.studies.models import Participant, Study
from evaluation.studies.participants import exclude
from evaluation.studies.selectors import latest_judgments
from evaluation.studies.uploads import SMALL

MAX_JUDGES = 20
WAS_A_MODEL = "A manager said that they were a model"


def checked_name(name: str) -> str:
    if not 0 < len(name := tidy(name)) <= MAX_JUDGE_NAME:
        raise UserError(f"Give the judge a name of up to {MAX_JUDGE_NAME} characters.")
    return name


def judge_named(study: Study, name: str) -> Judge | None:
    return next((each for each in judges_in(study) if caseless(each.name) == caseless(name)), None)


def taken(judge: Judge) -> ConflictError:
    return ConflictError(f"The study already has a judge called “{judge}”. Choose another name.")


def add_judge(study: Study, name: str, source: Judge.Source, **fields: Any) -> Judge:
    """The caller holds the study's lock."""
    require_opened(study)
    name = checked_name(name)
    if other := judge_named(study, name):
        raise taken(other)
    if judges_in(study).count() >= MAX_JUDGES:
        raise UserError(f"A study can have at most {MAX_JUDGES} judges. Remove one first.")
    return Judge.objects.create(study=study, name=name, source=source, **fields)


def require_endpoint(chat: JudgeChat) -> None:
    endpoints = MODELS.find("chat", "generator").endpoints
    if chat.endpoint.lower() not in endpoints:
        choices = ", ".join(name or "the default one" for name in endpoints)
        raise UserError(f"There is no such endpoint. Choose from: {choices}.")


def save_chat_judge(*, study: Study, name: str, chat: JudgeChat, editing: int | None) -> Judge:
    """`editing` is the judge that may be replaced. Raising its limits keeps its answers."""
    require_endpoint(chat)
    stored = msgspec.to_builtins(chat)
    with transaction.atomic():
        lock_pool(study)
        before = judge_named(study, name)
        if before and before.chat and settings_of(before) == chat:
            return before
        if before and before.chat and before.pk == editing:
            if chat.keeps_replies_to(settings_of(before)):
                before.chat = stored
                before.save(update_fields=["chat"])
                before.verdicts.exclude(reason="").delete()
                before.touch()
                return before
            Judge.objects.filter(pk=before.pk).update(removed=True)
        judge = add_judge(study, name, Judge.Source.CHAT, chat=stored)
    if before:
        _tidy_after(before)
    return judge


def forget_unanswered(judge: Judge) -> None:
    """So that it is asked again about the scenarios of which it has answered nothing."""
    delete_in_batches(judge.verdicts.filter(answered=0))
    judge.touch()


def _delete(judge: Judge) -> None:
    delete_in_batches(Verdict.objects.filter(judge=judge.pk))
    Judge._base_manager.filter(pk=judge.pk).delete()


def _tidy_after(judge: Judge) -> None:
    """A large one is left to a worker."""
    if Verdict.objects.filter(judge=judge.pk)[: SMALL + 1].count() <= SMALL:
        _delete(judge)


def sweep_removed() -> None:
    for judge in Judge._base_manager.filter(removed=True):
        _delete(judge)


def remove_judge(*, judge: Judge) -> None:
    """An evaluator whose answers it had is a person again, though still excluded."""
    with transaction.atomic():
        lock_pool(judge.study)
        if Judge.objects.filter(pk=judge.pk).update(removed=True) and judge.participant_id:
            Participant.objects.filter(pk=judge.participant_id).update(is_model=False)
    _tidy_after(judge)


def _verdicts_of(participant: Participant, judge: Judge) -> list[Verdict]:
    """Their latest answers, without the controls and the ranks that those held."""
    study = participant.study
    rankings = [each.name for each in study.design.rubric.criteria if each.kind == "ranking"]
    theirs = study.scenarios.filter(pk__in=participant.sheets.values("assignment__item"))
    real = set(judged_items(theirs).values_list("pk", flat=True))
    latest = latest_judgments(study).filter(sheet__participant=participant, skipped="")
    rows = latest.values_list("sheet__assignment__item", "sheet__order", "answers")
    verdicts = []
    for scenario, order, answers in rows:
        kept = {item: each for item, each in zip(order, answers, strict=True) if item in real}
        for name in rankings:
            ranks = competition_ranks([each[name] for each in kept.values()])
            for each, rank in zip(kept.values(), ranks, strict=True):
                each[name] = rank
        given = {"items": list(kept), "values": list(kept.values()), "answered": len(kept)}
        verdicts.append(Verdict(judge=judge, scenario_id=scenario, misfits=0, **given))
    return verdicts


@transaction.atomic
def adopt_evaluator(*, study: Study, number: int, name: str) -> Judge:
    """Their answers become a judge's, and their places go back to people. Nothing is deleted."""
    lock_pool(study)
    if (participant := study.participants.filter(number=number).first()) is None:
        raise UserError(f"The study has no evaluator E{number}.")
    if participant.is_model:
        raise ConflictError(f"{participant} is already a model judge.")
    origin = {"evaluator": str(participant)}
    judge = add_judge(study, name, Judge.Source.UPLOAD, participant=participant, provenance=origin)
    # First, so that they can submit nothing after their answers have been read.
    if not participant.excluded:  # an earlier reason stays
        exclude(participant=participant, reason=WAS_A_MODEL)
    if not Verdict.objects.bulk_create(_verdicts_of(participant, judge), batch_size=500):
        raise UserError(f"{participant} has judged nothing. Exclude them on the Progress tab.")
    Participant.objects.filter(pk=participant.pk).update(is_model=True)
    return judge
