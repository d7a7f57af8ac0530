"""The Models page, and loading the demo."""

from datetime import timedelta
from typing import Any

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from annotator.accounts.access import page
from annotator.accounts.models import Membership, Role
from annotator.corpus.fitting import Fit
from annotator.discourse.familiarity import caution
from annotator.discourse.models import UploadedParser
from annotator.jobs.models import Job
from annotator.jobs.views import job_list
from annotator.predictors import Kind
from evaluation.reports.discourse.parser_page import headline
from parser_worker.collection.versions import Version
from parser_worker.ml.entry import Model
from parser_worker.models import TrainedWeights
from parser_worker.registry import REGISTRY
from parser_worker.tasks import run_train

_KINDS: dict[Kind, tuple[str, str]] = {
    "parser": ("Parsers", "They suggest the links of a discourse graph."),
    "segmenter": (
        "Segmenter",
        "It finds the discourse units of a game that has no imported graph.",
    ),
    "tagger": ("Tagger", "It suggests labels for the units, such as the Builder’s dialogue acts."),
    "generator": ("Generators", "They write the Architect’s next utterance, for studies."),
    "builder": ("Builders", "They make the Builder’s next moves, or ask, for studies."),
}


def _weights_row(weights: TrainedWeights) -> dict[str, Any]:
    report = weights.comparison.report if weights.comparison else None
    flagged = report is not None and any(each.seen for each in report.scores)
    return {"weights": weights, "scores": headline(report) if report else [], "flagged": flagged}


def _limits(version: Version, fit: Fit) -> list[str]:
    """The project's corpora that it is not for, or was not trained on."""
    model = version.model
    if model.plays:
        return fit.obstacles(model.name, model.needs)
    said = caution(version, fit.corpora) if version.exists else ""
    return [said] if said else []


def _model_row(model: Model, trained: list[TrainedWeights], fit: Fit) -> dict[str, Any]:
    own = [each for each in trained if each.model == model.name]
    in_use = next((each for each in own if each.in_use), None)
    return {
        "entry": model,
        "problem": Version(model, in_use).problem,
        "limits": _limits(Version(model, in_use), fit),
        "in_use": in_use,
        "trained": list(map(_weights_row, own)),
    }


@page(Role.MANAGER)
def models(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    just_failed = Q(state=Job.State.FAILED, finished__gt=timezone.now() - timedelta(days=1))
    jobs = project.jobs.filter(Q(state__in=Job.ACTIVE) | just_failed, task=run_train.name)
    cards = job_list(jobs.order_by("-pk")[:10])
    weights = TrainedWeights.objects.filter(project=project).select_related("comparison")
    trained = list(weights.order_by("-pk"))
    fit = Fit(project.games.real())
    rows = [_model_row(model, trained, fit) for model in REGISTRY.values()]
    uploaded = UploadedParser.objects.filter(project=project).annotate(size=Count("predictions"))
    of_kind = {kind: [row for row in rows if row["entry"].kind == kind] for kind in _KINDS}
    context = {
        "kinds": [(kind, *words, of_kind[kind]) for kind, words in _KINDS.items()],
        "uploaded": uploaded.order_by("pk"),
        "jobs": cards,
    }
    return render(request, "models/models.html", context)
