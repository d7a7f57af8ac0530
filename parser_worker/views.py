from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.jobs.catalogue import find_model
from annotator.jobs.models import Job
from annotator.jobs.queueing import enqueue
from annotator.jobs.views import job_list
from annotator.site.downloads import download
from parser_worker.demo import load_demo
from parser_worker.models import TrainedWeights
from parser_worker.registry import REGISTRY
from parser_worker.retraining import find_trainable, use_weights


@page(Role.MANAGER)
def models(request: HttpRequest, member: Membership) -> HttpResponse:
    trained = TrainedWeights.objects.filter(project=member.project).order_by("-pk")
    jobs = member.project.jobs.filter(task="train").order_by("-pk")[:1]
    context = {
        "models": [(model, [each for each in trained if each.model == model.name]) for model in REGISTRY.values()],
        "jobs": job_list(job for job in jobs if job.state != Job.State.DONE),
    }
    return render(request, "models/models.html", context)


@page(Role.MANAGER, "POST")
def train(request: HttpRequest, member: Membership) -> HttpResponse:
    name = request.POST.get("model", "")
    find_trainable(name)
    enqueue("train", {"model": name}, project=member.project, title=f"Train {name}", by=member.user, route=["models"])
    return redirect(url("models", member.project))


@page(Role.MANAGER, "GET", "POST")
def weights(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    """Download trained weights, or start or stop using them."""
    trained = get_object_or_404(TrainedWeights, project=member.project, pk=pk)
    if request.method == "GET":
        return download(trained.read(), str(trained), "onnx")
    use_weights(project=member.project, name=trained.model, weights=trained if "use" in request.POST else None)
    return redirect(url("models", member.project))


@page(Role.MANAGER, "POST")
def parse_game(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    game = get_object_or_404(member.project.games, pk=pk)
    model = find_model(request.POST.get("model", ""), "parser")
    arguments, title = {"games": [pk], "model": model.name}, f"Parse {game}"
    enqueue(model.task, arguments, project=member.project, title=title, by=member.user, route=["game", pk])
    return redirect(url("game", member.project, pk))


@page(Role.MANAGER, "POST")
def add_demo(request: HttpRequest, member: Membership) -> HttpResponse:
    load_demo(member.project)
    return redirect(url("home", member.project))
