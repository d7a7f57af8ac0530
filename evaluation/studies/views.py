"""Listing studies, starting one, and copying or downloading it."""

import msgspec
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.assignments.pools import with_progress
from annotator.errors import UserError
from annotator.site.downloads import download
from evaluation.protocol.design import Design, StudyFile, real_system
from evaluation.protocol.presets import study_of_2019
from evaluation.studies import drafts
from evaluation.studies.forms import NewStudyForm
from evaluation.studies.models import Study
from evaluation.studies.records import export_candidates, study_file
from evaluation.studies.scenarios import export_scenarios
from evaluation.studies.selectors import find_study
from evaluation.studies.setup_views import go, listed_turns
from evaluation.studies.study_files import copy_study, load_study
from evaluation.studies.tasks import queue_generators
from evaluation.studies.uploads import Upload, put_aside


@page(Role.REVIEWER)
def studies(request: HttpRequest, member: Membership) -> HttpResponse:
    rows = with_progress(Study.objects.filter(project=member.project), member.user).order_by("-pk")
    return render(request, "studies/studies.html", {"studies": rows})


@transaction.atomic
def _start_from_form(request: HttpRequest, member: Membership, form: NewStudyForm) -> HttpResponse:
    among, outputs = listed_turns(request, member.project, form)
    sampling = form.sampling()
    design = Design(sampling, (real_system(sampling.split),))
    file = StudyFile(name=form.cleaned_data["name"], seed=form.cleaned_data["seed"], design=design)
    study = drafts.create_study(project=member.project, file=file, among=among)
    put_aside(study, outputs)
    return go("study-outputs" if outputs else "study-systems", study)


@page(Role.MANAGER, "GET", "POST")
def new_study(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    split = "test" if project.games.real().with_target().exists() else "demo"
    if "preset" in request.POST:
        study = drafts.create_study(project=project, file=study_of_2019(demo=split == "demo"))
        queue_generators(study, member.user)
        return go("study-review", study)
    if "study_file" in request.FILES:
        upload = Upload.of(request.FILES.getlist("study_file")[0])
        study = load_study(project=project, data=upload.data, name=upload.name, by=member.user)
        return go("study-review", study)
    if request.method == "POST":
        form = NewStudyForm(request.POST, request.FILES)
    else:
        form = NewStudyForm(initial={"split": split} | ({"count": 24} if split == "demo" else {}))
    if form.is_valid():
        try:
            return _start_from_form(request, member, form)
        except UserError as error:
            form.add_error(None, str(error))
    context = {"form": form, "preset": study_of_2019(demo=split == "demo")}
    return render(request, "studies/new.html", context)


@page(Role.MANAGER, "POST")
def copy(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    copied = copy_study(study=find_study(member.project, pk))
    queue_generators(copied, member.user)
    return redirect(url("study-systems", member.project, copied.pk))


@page(Role.MANAGER)
def download_file(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    found = find_study(member.project, pk)
    data = msgspec.json.format(msgspec.json.encode(study_file(found)))
    return download(data + b"\n", f"{found} study", "json")


@page(Role.MANAGER)
def download_scenarios(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    found = find_study(member.project, pk)
    return download(export_scenarios(found), f"{found} scenarios", "jsonl")


@page(Role.MANAGER)
def download_outputs(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    found = find_study(member.project, pk)
    return download(export_candidates(found), f"{found} outputs", "jsonl")
