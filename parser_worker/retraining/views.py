"""Pages for training a model, and for choosing its weights."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.errors import UserError
from annotator.site.downloads import download
from annotator.site.forms import posted
from parser_worker.collection.material import generator_games
from parser_worker.collection.versions import version_in_use
from parser_worker.models import TrainedWeights
from parser_worker.registry import REGISTRY
from parser_worker.retraining.forms import TrainingForm
from parser_worker.retraining.promotion import promote, roll_back, use_weights
from parser_worker.retraining.runs import training_problem
from parser_worker.tasks import queue_training


@page(Role.MANAGER, "GET", "POST")
def train(request: HttpRequest, member: Membership, name: str) -> HttpResponse:
    if not (model := REGISTRY.get(name)) or not model.trainer:
        raise Http404
    form = TrainingForm(member.project, model, posted(request), request.GET.get("corpus", ""))
    if form.is_valid():
        try:
            queue_training(member=member, plan=form.plan())
            return redirect(url("models", member.project))
        except UserError as error:
            form.add_error(None, str(error))
    context = {"model": model, "form": form, "problem": training_problem(model)}
    if model.plays:
        try:
            context["games"] = generator_games(member.project, model, form.chosen).count()
        except UserError as error:
            context["no_games"] = error
    return render(request, "models/train.html", context)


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
    kept = "What it has already made stays as it is."
    messages.success(request, f"{trained.model} now uses {now}. {kept}")
    return redirect(url("models", project))
