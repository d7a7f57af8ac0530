from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Project, Role
from annotator.discourse.models import UploadedParser
from annotator.discourse.parser_choices import find_parser
from annotator.errors import UserError
from annotator.jobs.catalogue import Kind, ModelEntry, models_of
from annotator.jobs.models import Job
from annotator.jobs.queueing import enqueue
from annotator.jobs.views import job_list
from annotator.site.downloads import download
from evaluation.reports.discourse.parser_page import headline
from parser_worker.demo import load_demo
from parser_worker.forms import TrainingForm
from parser_worker.models import TrainedWeights
from parser_worker.registry import REGISTRY
from parser_worker.retraining import promote, queue_training, roll_back, training_problem, use_weights
from parser_worker.versions import version_in_use

_KINDS: dict[Kind, tuple[str, str]] = {
    "parser": ("Parsers", "They suggest the links of a discourse graph."),
    "segmenter": ("Segmenter", "It finds the discourse units of a game that has no imported graph."),
    "generator": ("Generators", "They write the Architect’s next utterance, for studies."),
}


def _is_outside(entry: ModelEntry) -> bool:
    return entry.name not in REGISTRY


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
            (kind, *words, [_model_row(project, entry, trained) for entry in sorted(models_of(kind), key=_is_outside)])
            for kind, words in _KINDS.items()
        ],
        "uploaded": UploadedParser.objects.filter(project=project).annotate(size=Count("predictions")).order_by("pk"),
        "jobs": job_list(jobs),
    }
    return render(request, "models/models.html", context)


@page(Role.MANAGER, "GET", "POST")
def train(request: HttpRequest, member: Membership, name: str) -> HttpResponse:
    if not (model := REGISTRY.get(name)) or not model.trainer:
        raise Http404
    form = TrainingForm(member.project, model, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            queue_training(member=member, plan=form.plan())
            return redirect(url("models", member.project))
        except UserError as error:
            form.add_error(None, str(error))
    return render(request, "models/train.html", {"model": model, "form": form, "problem": training_problem(model)})


@page(Role.MANAGER, "GET", "POST")
def weights(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    """Download trained weights, promote them, or roll back from them."""
    project = member.project
    trained = get_object_or_404(TrainedWeights, project=project, pk=pk, model__in=REGISTRY)
    if request.method == "GET":
        return download(trained.read(), str(trained), REGISTRY[trained.model].extension)
    if "promote" in request.POST:
        promote(weights=trained)
    elif "shipped" in request.POST:
        use_weights(project=project, name=trained.model, weights=None)
    else:
        roll_back(weights=trained)
    version = version_in_use(project, trained.model)
    now = version.trained or ("its shipped weights" if version.exists else "no weights")
    messages.success(request, f"{trained.model} now uses {now}. What it has already made stays as it is.")
    return redirect(url("models", project))


@page(Role.MANAGER, "POST")
def parse_game(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    game = get_object_or_404(member.project.games, pk=pk)
    arguments = {"games": [pk], "model": find_parser(member.project, request.POST.get("model", "")).name}
    enqueue("parse", arguments, project=member.project, title=f"Parse {game}", by=member.user, route=["game", pk])
    return redirect(url("game", member.project, pk))


@page(Role.MANAGER, "POST")
def add_demo(request: HttpRequest, member: Membership) -> HttpResponse:
    load_demo(member.project)
    return redirect(url("home", member.project))
