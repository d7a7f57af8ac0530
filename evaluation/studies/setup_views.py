"""The guided set-up of a draft: scenarios, systems, rubric, evaluators, then preview and open."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.accounts.access import View, page, url
from annotator.accounts.models import Membership, Role
from annotator.assignments.models import Pool
from annotator.errors import InputError, UserError
from annotator.jobs.models import Job
from annotator.jobs.result_pages import for_page
from annotator.jobs.views import job_list
from annotator.notes import note
from annotator.predictors import MODELS
from annotator.site.forms import cleaned, posted
from evaluation.protocol.design import System
from evaluation.studies import drafts, opening
from evaluation.studies.chats.exchanges import chat_use
from evaluation.studies.forms import BuilderViewForm, OutputsForm, ResampleForm, view_settings
from evaluation.studies.generator_jobs import queue_generators
from evaluation.studies.knowing import KINDS, generator_obstacles, players_of, published
from evaluation.studies.models import Study
from evaluation.studies.order_views import go, place
from evaluation.studies.ordering import job_under_way, require_idle, tidy
from evaluation.studies.orders import DropUnanswered, Open, Resample, UseOutputs
from evaluation.studies.previews import PROBLEMS, check_of
from evaluation.studies.selectors import find_study
from evaluation.studies.sizing import reach
from evaluation.studies.tallies import Tallies
from evaluation.studies.uploads import Upload, put_aside, rows_waiting, waiting_file


def step(view: Callable[[HttpRequest, Membership, Study], HttpResponse]) -> View:
    @page(Role.MANAGER, "GET", "POST")
    @wraps(view)
    def of_draft(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
        study = find_study(member.project, pk)
        if request.method == "POST":
            require_idle(study)
        elif study.state != Pool.State.DRAFT:
            return go("study", study)
        elif job_under_way(study):
            return go("study-change", study)
        return view(request, member, study)

    return of_draft


def show(request: HttpRequest, study: Study, template: str, **context: Any) -> HttpResponse:
    context |= {"study": study, "design": study.design, "setting": study.setting}
    context["player"] = getattr(study.setting.roles, study.design.role)
    return render(request, f"studies/setup/{template}.html", context)


def open_jobs(study: Study) -> list[Any]:
    """The latest job of each system that still lacks outputs."""
    missing = Tallies(study).missing()
    jobs = study.project.jobs.filter(route=["study", study.pk])
    latest = {job.arguments.get("system", ""): job for job in jobs.order_by("pk")}
    needed = (job for name, job in latest.items() if missing.get(name))
    return job_list(job for job in needed if job.state != Job.State.DONE)


@step
def scenarios(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    if "view" in request.POST:
        drafts.change_design(study=study, **view_settings(cleaned(BuilderViewForm(request.POST))))
        messages.success(request, "What evaluators see has been saved.")
        return go("study-scenarios", study)
    form = ResampleForm(study, posted(request), request.FILES or None)
    if form.is_valid():
        data = form.cleaned_data
        then = "study-outputs" if data["listing"] or waiting_file(study) else "study-scenarios"
        try:
            order = Resample(form.sampling(), data["seed"], form.listed(), data["from_split"])
            return place(request, member, study, order, f"Sample “{study}” again", then)
        except UserError as error:
            form.add_error(None, str(error))
    tallies = Tallies(study)
    spread = tallies.spread()
    context = spread | {
        "size": tallies.size,
        "view_form": BuilderViewForm.of(study.design),
        "clusters": spread["targets"] + spread["bare"],
        "resampled": study.setting.resampled(**spread),
    }
    return show(request, study, "scenarios", form=form, **context)


@step
def systems(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    form = OutputsForm(request.POST, request.FILES) if "upload" in request.POST else OutputsForm()
    real = study.design.real_system
    if form.is_valid():
        put_aside(study, Upload.of(form.cleaned_data["file"], form.cleaned_data["system"]))
        return go("study-outputs", study)
    if name := request.POST.get("add"):
        system = real
        if name != real.name:
            system = System(MODELS.find(name, KINDS[study.design.role]).name, "generator")
        drafts.add_systems(study=study, systems=[system])
        queue_generators(study, member.user)
    elif name := request.POST.get("remove"):
        kept = [each for each in study.design.systems if each.name != name]
        drafts.change_design(study=study, systems=kept)
    elif "drop" in request.POST:
        title = f"Leave the scenarios with no output out of “{study}”"
        return place(request, member, study, DropUnanswered(), title, "study-systems")
    if request.method == "POST" and not form.is_bound:
        tidy(study, member.user)
        return go("study-systems", study)
    jobs = open_jobs(study)
    tallies = Tallies(study)
    size = tallies.size
    missing = tallies.missing()
    chosen = study.design.systems
    names = {system.name for system in chosen}
    generators = players_of(study.design.role)
    unfit = generator_obstacles(published(study), (n for n in generators if n not in names))
    context = {
        "form": form,
        "size": size,
        "rows": [(system, size - missing.get(system.name, 0)) for system in chosen],
        "offered": [name for name in (real.name, *generators) if name not in {*names, *unfit}],
        "unfit": unfit.values(),
        "chats": chat_use(study),
        "can_drop": any(missing.get(each.name) for each in chosen if each.source == "upload"),
    }
    return show(request, study, "systems", jobs=jobs, **context)


@step
def outputs(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    file = waiting_file(study)
    if file and request.POST.get("file", str(file.pk)) != str(file.pk):
        messages.error(request, "Another file has been uploaded since, and is shown here instead.")
        return go("study-outputs", study)
    if file is None or "discard" in request.POST:
        put_aside(study, None)
        return go("study-systems", study)
    try:
        if request.method == "POST":
            order = UseOutputs(file.pk, rows_waiting(study, file), request.POST.get("system"))
            title = f"Add the outputs to “{study}”"
            return place(request, member, study, order, title, "study-systems")
        result = for_page(member, check_of(study, file))
    except InputError as error:
        messages.error(request, str(error))
        return go("study-systems", study)
    if (check := result.value) is None:
        return show(request, study, "outputs", file=file, result=result)
    for text in check.notes:
        note(text)
    problems = [
        (*words, check.counts[name], getattr(check.found, name)) for name, words in PROBLEMS.items()
    ]
    context = {"file": file, "check": check, "found": check.found, "problems": problems}
    answered = check.found.answered.items()  # a template would find a system called “items”
    return show(request, study, "outputs", answered=answered, **context)


@step
def review(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    if "delete" in request.POST:
        put_aside(study, None)
        drafts.delete_draft(study=study)
        tidy(study, member.user)
        return redirect(url("studies", member.project))
    if request.method == "POST":
        opening.require_ready(study)
        return place(request, member, study, Open(), f"Open “{study}”", "study")
    jobs = open_jobs(study)
    context = {
        "problems": opening.problems(study),
        "warnings": opening.warnings(study),
        "load": opening.workload(study),
        "reach": reach(study, Tallies(study).size),
    }
    return show(request, study, "review", jobs=jobs, **context)
