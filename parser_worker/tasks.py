"""The jobs that train and score models, and how each is queued."""

from typing import Any

import msgspec
from django.db import transaction

from annotator.accounts.models import Membership, Project
from annotator.accounts.projects import lock_project
from annotator.jobs.catalogue import StoppedError, Task, task
from annotator.jobs.chores import chore
from annotator.jobs.models import Job, Queue
from annotator.jobs.queueing import enqueue
from annotator.progress import Progress
from parser_worker.collection.versions import Version
from parser_worker.comparing.comparisons import (
    ComparisonPlan,
    fill_comparison,
    find_gold,
    find_parsers,
)
from parser_worker.mistakes.export import CSV
from parser_worker.mistakes.search import SearchPlan, check_fold, make_folds
from parser_worker.models import Comparison, Doubt, TrainedWeights
from parser_worker.registry import DEFAULT_PARSER, REGISTRY
from parser_worker.retraining.runs import (
    TrainingPlan,
    check_plan,
    clear_checkpoints,
    outcome,
    require_trainer,
    retrain,
)

__all__ = ["CSV"]  # importing it registers its kind

QUICK_PARSES = 300  # with more, a comparison would keep pre-filling waiting

_MISTAKES_KEPT = "The likely mistakes that it had found are kept."

chore(clear_checkpoints)


@transaction.atomic
def _enqueue_once(
    work: Task, plan: msgspec.Struct, member: Membership, title: str, page: str
) -> Job:
    """The plan holds its form's key, so a form that is sent twice gives one job."""
    project = member.project
    arguments = {"plan": msgspec.json.decode(msgspec.json.encode(plan))}
    lock_project(project)
    for earlier in project.jobs.filter(task=work.name):
        if earlier.arguments == arguments:
            return earlier
    return enqueue(work, arguments, project=project, title=title, by=member.user, route=[page])


@task("train", Queue.SLOW)
def run_train(project: Project, progress: Progress, plan: dict[str, Any]) -> str:
    training = msgspec.convert(plan, TrainingPlan)
    try:
        return outcome(retrain(project=project, plan=training, progress=progress))
    except StoppedError:
        saved = TrainedWeights.objects.filter(project=project, key=training.key)
        if not (training.key and (weights := saved.first())):
            raise
    return f"{outcome(weights)}\nOnly its scoring on the held-out dialogues was stopped."


def queue_training(*, member: Membership, plan: TrainingPlan) -> Job:
    check_plan(member.project, plan)
    return _enqueue_once(run_train, plan, member, f"Train {plan.model}", "models")


def _compare(project: Project, progress: Progress, comparison: int, plan: dict[str, Any]) -> str:
    found = Comparison.objects.get(project=project, pk=comparison)
    fill_comparison(comparison=found, plan=msgspec.convert(plan, ComparisonPlan), progress=progress)
    return f"Scored {found}."


run_compare = task("compare")(_compare)
run_compare_many = task("compare_many", Queue.SLOW)(_compare)


def queue_comparison(*, member: Membership, plan: ComparisonPlan) -> Comparison:
    """A repeated key gives the comparison that it first made."""
    project = member.project
    parsers = find_parsers(project, plan.parsers)
    gold, about = find_gold(project, plan)
    to_run = [each.model for each in parsers if isinstance(each, Version)]
    slow = len(to_run) * len(gold) > QUICK_PARSES or any(model.packages for model in to_run)
    with transaction.atomic():
        lock_project(project)
        if made := Comparison.objects.filter(project=project, key=plan.key).first():
            return made
        title = ", ".join(map(str, parsers))
        made = Comparison.objects.create(project=project, key=plan.key, title=title, about=about)
        made.job = enqueue(
            run_compare_many if slow else run_compare,
            {"comparison": made.pk, "plan": msgspec.to_builtins(plan)},
            project=project,
            title=f"Score {made}",
            by=member.user,
            route=["comparison", made.pk],
        )
        made.save(update_fields=["job"])
        return made


def _folds(project: Project, plan: dict[str, Any]) -> list[dict[str, Any]]:
    folds = make_folds(project, msgspec.convert(plan, SearchPlan))
    return [{"fold": number} for number in range(len(folds))]


@task("find_mistakes", Queue.SLOW, split=_folds, keeps=_MISTAKES_KEPT)
def run_search(
    project: Project, progress: Progress, plan: dict[str, Any], fold: int | None = None
) -> str:
    """There are two folds or more, so the job itself only counts what its parts found."""
    search = msgspec.convert(plan, SearchPlan)
    folds = make_folds(project, search)
    if fold is not None:
        folds = folds[fold : fold + 1]
        for each in folds:
            check_fold(project=project, fold=each, epochs=search.epochs, progress=progress)
    graphs = [stored for each in folds for stored in each.checked]
    disputed = Doubt.objects.filter(graph__in=graphs).count()
    links = sum(stored.link_count for stored in graphs)
    return f"The parser disputed {disputed:,} of {links:,} links."


def queue_search(*, member: Membership, plan: SearchPlan) -> Job:
    make_folds(member.project, plan)
    require_trainer(REGISTRY[DEFAULT_PARSER])
    return _enqueue_once(run_search, plan, member, "Look for likely mistakes", "mistakes")
