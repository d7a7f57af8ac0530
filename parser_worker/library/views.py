"""The Models page, and loading the demo."""

from datetime import timedelta
from typing import Any

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Project, Role
from annotator.discourse.models import UploadedParser
from annotator.jobs.catalogue import Kind, ModelEntry, models_of
from annotator.jobs.models import Job
from annotator.jobs.views import job_list
from evaluation.reports.discourse.parser_page import headline
from parser_worker.models import TrainedWeights
from parser_worker.registry import REGISTRY
from parser_worker.site.demo import load_demo

_KINDS: dict[Kind, tuple[str, str]] = {
    "parser": ("Parsers", "They suggest the links of a discourse graph."),
    "segmenter": ("Segmenter", "It finds the discourse units of a game that has no imported graph."),
    "generator": ("Generators", "They write the Architect’s next utterance, for studies."),
}


def _weights_row(weights: TrainedWeights) -> dict[str, Any]:
    report = weights.comparison.report if weights.comparison else None
    flagged = report is not None and any(row["seen"] for row in report.tables[0].rows)
    return {"weights": weights, "scores": headline(report) if report else [], "flagged": flagged}


def _model_row(project: Project, entry: ModelEntry, trained: list[TrainedWeights]) -> dict[str, Any]:
    model, own = REGISTRY.get(entry.name), [each for each in trained if each.model == entry.name]
    return {
        "entry": entry,
        "problem": entry.unavailable or entry.lacks(project),
        "trainable": bool(model and model.trainer),
        "ships": bool(model and model.shipped.exists()),
        "extension": model and model.extension,
        "in_use": next((each for each in own if each.in_use), None),
        "trained": list(map(_weights_row, own)),
    }


@page(Role.MANAGER)
def models(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    trained = list(TrainedWeights.objects.filter(project=project).select_related("comparison").order_by("-pk"))
    unfinished = Q(state__in=Job.ACTIVE) | Q(state=Job.State.FAILED, finished__gt=timezone.now() - timedelta(days=1))
    jobs = project.jobs.filter(unfinished, task="train").order_by("-pk")[:10]
    context = {
        "kinds": [
            (kind, *words, [_model_row(project, entry, trained) for entry in models_of(kind)])
            for kind, words in _KINDS.items()
        ],
        "uploaded": UploadedParser.objects.filter(project=project).annotate(size=Count("predictions")).order_by("pk"),
        "jobs": job_list(jobs),
    }
    return render(request, "models/models.html", context)


@page(Role.MANAGER, "POST")
def add_demo(request: HttpRequest, member: Membership) -> HttpResponse:
    load_demo(member.project)
    return redirect(url("home", member.project))
