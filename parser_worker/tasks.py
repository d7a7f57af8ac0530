from functools import partial
from importlib.util import find_spec
from typing import Any

import msgspec
from django.template.defaultfilters import pluralize

from annotator.accounts.models import Project
from annotator.jobs.catalogue import MODELS, ModelEntry, task
from annotator.jobs.models import Queue
from annotator.progress import Progress
from parser_worker import campaign_tasks, generating  # noqa: F401  # they register their tasks
from parser_worker.comparing import ComparisonPlan, fill_comparison
from parser_worker.mistakes import SearchPlan, check_fold, make_folds
from parser_worker.models import Comparison, Doubt
from parser_worker.parsing import parse_games
from parser_worker.registry import REGISTRY, Model
from parser_worker.retraining import INSTALL_EXTRA, TrainingPlan, outcome, retrain
from parser_worker.versions import version_in_use

_TASKS = {"generator": "generate", "parser": "parse", "segmenter": "parse"}


def _lacks(name: str, project: Project) -> str:
    if version_in_use(project, name).exists:
        return ""
    return "It ships no weights. Train it on the Models page, and promote the result."


def catalogue_entry(model: Model) -> ModelEntry:
    unavailable = "" if all(map(find_spec, model.packages)) else f"It needs the `train` extra. {INSTALL_EXTRA}"
    return ModelEntry(model.name, model.kind, _TASKS[model.kind], model.card, unavailable, partial(_lacks, model.name))


MODELS.update({name: catalogue_entry(model) for name, model in REGISTRY.items()})


@task("parse")
def run_parse(project: Project, progress: Progress, games: list[int], model: str) -> str:
    graphs = parse_games(project=project, games=games, model=model, progress=progress)
    return f"Suggested {sum(g.link_count for g in graphs):,} links in {len(graphs):,} dialogue{pluralize(graphs)}."


@task("train", Queue.SLOW)
def run_train(project: Project, progress: Progress, plan: dict[str, Any]) -> str:
    return outcome(retrain(project=project, plan=msgspec.convert(plan, TrainingPlan), progress=progress))


@task("compare")
@task("compare_many", Queue.SLOW)
def run_compare(project: Project, progress: Progress, comparison: int, plan: dict[str, Any]) -> str:
    found = Comparison.objects.get(project=project, pk=comparison)
    fill_comparison(comparison=found, plan=msgspec.convert(plan, ComparisonPlan), progress=progress)
    return f"Scored {found}."


def _folds(project: Project, plan: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"fold": number} for number in range(len(make_folds(project, msgspec.convert(plan, SearchPlan))))]


@task("find_mistakes", Queue.SLOW, split=_folds)
def run_find_mistakes(project: Project, progress: Progress, plan: dict[str, Any], fold: int | None = None) -> str:
    """There are always two folds or more, so the job itself runs only after its parts, to count what they found."""
    search = msgspec.convert(plan, SearchPlan)
    folds = make_folds(project, search)
    if fold is not None:
        folds = folds[fold : fold + 1]
        for each in folds:
            check_fold(project=project, fold=each, epochs=search.epochs, progress=progress)
    graphs = [stored for each in folds for stored in each.checked]
    disputed, links = Doubt.objects.filter(graph__in=graphs).count(), sum(stored.link_count for stored in graphs)
    return f"The parser disputed {disputed:,} of {links:,} links."
