"""Reading and writing what follows the judging: reviewers' decisions, recoding and outcomes."""

from collections.abc import Collection
from typing import Annotated, TypeVar

import msgspec
from django.db import transaction
from django.db.models import BigIntegerField, QuerySet
from msgspec import Meta, Struct

from annotator.accounts.models import User
from annotator.assignments.slots import lock_pool
from annotator.errors import ConflictError, UserError
from evaluation.judges.records import judges_of
from evaluation.reports.models import AnalysisRevision, Appended, Decision
from evaluation.stats.analysis import Analysis, Decided, Inputs, check_analysis
from evaluation.stats.coded import Coded
from evaluation.stats.majority import verdicts
from evaluation.studies.models import Shown, Study
from evaluation.studies.records import load_record

A = TypeVar("A", bound=Appended)


class Write(Struct, frozen=True, forbid_unknown_fields=True):
    key: Annotated[str, Meta(min_length=1, max_length=64)]
    revision: Annotated[int, Meta(ge=0)]  # the one that this builds on; 0 for the first


class DecisionWrite(Write, frozen=True):
    item: int
    criterion: str
    labels: list[str]  # none, to withdraw a decision


class AnalysisWrite(Write, frozen=True):
    analysis: Analysis


def latest_analysis(study: Study) -> tuple[int, Analysis]:
    """With its revision."""
    row = study.analyses.order_by("revision").last()
    return (row.revision, msgspec.convert(row.data, Analysis)) if row else (0, Analysis())


def decisions_of(study: Study) -> QuerySet[Decision]:
    return Decision.objects.filter(shown__scenario__study=study).order_by(
        "shown", "criterion", "revision"
    )


def latest_decisions(study: Study, scenarios: list[int] | None = None) -> list[Decided]:
    rows = decisions_of(study)
    if scenarios is not None:
        rows = rows.filter(shown__scenario__in=scenarios)
    said = rows.values_list("shown", "criterion", "labels")
    latest = {(item, criterion): labels for item, criterion, labels in said}
    return [Decided(*key, labels) for key, labels in latest.items() if labels]


def load_inputs(study: Study, *, around: Collection[int] | None = None) -> Inputs:
    """With `around`, only the scenarios of these items, which is quick in any study."""
    scenarios = None
    if around is not None:
        possible = [pk for pk in around if 0 < pk <= BigIntegerField.MAX_BIGINT]
        shown = Shown.objects.filter(scenario__study=study, pk__in=possible)
        scenarios = list(shown.values_list("scenario", flat=True))
    decisions = latest_decisions(study, scenarios)
    record = load_record(study, scenarios)
    judges = judges_of(study, items=None if around is None else possible)
    return Inputs(record, latest_analysis(study)[1], decisions, judges)


def _already_written(rows: QuerySet[A], write: Write, what: str) -> A | None:
    """The row that a retry made. The caller holds the study's lock."""
    if made := rows.filter(key=write.key).first():
        return made
    revision = rows.count()
    if write.revision != revision:
        message = f"Someone has changed {what} since you loaded it. Look at it again."
        raise ConflictError(message, revision=revision)
    return None


def _checked_labels(coded: Coded, write: DecisionWrite) -> list[str]:
    questions = {each.criterion.name: each for each in coded.questions}
    question = questions.get(write.criterion)
    if question is None or question.criterion.kind == "ranking":
        raise UserError(
            f"The rubric has no criterion {write.criterion!r} that is decided by majority."
        )
    if (item := coded.item_number.get(write.item)) is None:
        raise UserError(f"This study has no item {write.item} to decide.")
    if not write.labels:
        return []
    found = verdicts(coded, question)
    name = question.criterion.label
    if unknown := set(write.labels) - set(question.labels):
        options = ", ".join(question.labels)
        raise UserError(f"{name} has no option “{min(unknown)}”. Its options are: {options}.")
    if question.criterion.kind != "multiple" and len(write.labels) > 1:
        raise UserError(f"{name} takes one label.")
    if not found.contested[item].any():
        raise ConflictError(f"{name} needs no decision here: it has a majority, or no answers.")
    options_found = zip(question.labels, found.contested[item], found.won[item], strict=True)
    for label, contested, won in options_found:
        if not contested and won != (label in write.labels):
            raise ConflictError(
                f"The majority has settled “{label}”, and a decision cannot overrule it."
            )
    return [label for label in question.labels if label in write.labels]


def decide(*, study: Study, reviewer: User, write: DecisionWrite) -> Decision:
    # Loaded before the lock, so that evaluators do not wait.
    # If a majority forms meanwhile, it wins in the report.
    coded = Coded(load_inputs(study, around=[write.item]))
    with transaction.atomic():
        lock_pool(study)
        rows = decisions_of(study).filter(shown=write.item, criterion=write.criterion)
        if write.item in coded.item_number:
            earlier = _already_written(rows, write, "this decision")
            if earlier:
                return earlier
        return Decision.objects.create(
            shown_id=write.item,
            criterion=write.criterion,
            labels=_checked_labels(coded, write),
            revision=write.revision + 1,
            key=write.key,
            author=reviewer,
        )


@transaction.atomic
def save_analysis(*, study: Study, author: User, write: AnalysisWrite) -> AnalysisRevision:
    lock_pool(study)
    if study.state == Study.State.DRAFT:
        raise ConflictError("Open the study first: until then its rubric can change.")
    if earlier := _already_written(study.analyses.all(), write, "the recoding"):
        return earlier
    check_analysis(write.analysis, study.design.rubric)
    data = msgspec.json.decode(msgspec.json.encode(write.analysis))
    return study.analyses.create(
        revision=write.revision + 1, key=write.key, author=author, data=data
    )
