"""Listing studies, starting one, and copying or downloading it."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from annotator.accounts.access import page
from annotator.accounts.models import Membership, Role
from annotator.errors import UserError
from annotator.formats.corpora import MDC
from annotator.jobs.result_pages import download_when_ready
from evaluation.protocol.design import StudyFile
from evaluation.protocol.presets import study_of_2019
from evaluation.studies.downloads import contents_of
from evaluation.studies.drafts import making
from evaluation.studies.forms import NewStudyForm
from evaluation.studies.order_views import place
from evaluation.studies.orders import Copy, Create, Load
from evaluation.studies.selectors import find_study, studies_with_progress
from evaluation.studies.uploads import Upload


@page(Role.REVIEWER)
def studies(request: HttpRequest, member: Membership) -> HttpResponse:
    rows = studies_with_progress(member.project).order_by("-pk")
    return render(request, "studies/studies.html", {"studies": rows})


def _start(
    request: HttpRequest, member: Membership, order: Create | Load | Copy, name: str, then: str
) -> HttpResponse:
    with making(member.project, name) as study:
        return place(request, member, study, order, f"Make the study “{name}”", then)


def _start_from_form(request: HttpRequest, member: Membership, form: NewStudyForm) -> HttpResponse:
    design = form.design()
    file = StudyFile(name=form.cleaned_data["name"], seed=form.cleaned_data["seed"], design=design)
    listing = form.listed()
    then = "study-outputs" if listing else "study-systems"
    return _start(request, member, Create(file, listing), file.name, then)


@page(Role.MANAGER, "GET", "POST")
def new_study(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    data = (request.POST, request.FILES) if request.method == "POST" else ()
    form = NewStudyForm(project, *data)
    has_mdc = any(each.key == MDC.key and each.counts["architect"] for each in form.supplies)
    preset = study_of_2019(demo=not has_mdc, among_others=form.has_other_corpora)
    if "preset" in request.POST:
        return _start(request, member, Create(preset), preset.name, "study-review")
    if "study_file" in request.FILES:
        upload = Upload.of(request.FILES.getlist("study_file")[0])
        return _start(request, member, Load(upload), upload.name, "study-review")
    if form.is_valid():
        try:
            return _start_from_form(request, member, form)
        except UserError as error:
            form.add_error(None, str(error))
    can_repeat = has_mdc or project.games.of_split("demo").exists()
    context = {"form": form, "preset": preset, "can_repeat": can_repeat}
    return render(request, "studies/new.html", context)


@page(Role.MANAGER, "POST")
def copy(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    original = find_study(member.project, pk)
    return _start(request, member, Copy(pk), f"{original.name[:190]} (copy)", "study-systems")


def _download(
    request: HttpRequest, member: Membership, pk: int, part: str, extension: str
) -> HttpResponseBase:
    found = find_study(member.project, pk)
    wanted = contents_of(found, part)
    return download_when_ready(request, member, wanted, f"{found} {part}", extension)


@page(Role.MANAGER)
def download_file(request: HttpRequest, member: Membership, pk: int) -> HttpResponseBase:
    return _download(request, member, pk, "study", "json")


@page(Role.MANAGER)
def download_scenarios(request: HttpRequest, member: Membership, pk: int) -> HttpResponseBase:
    return _download(request, member, pk, "scenarios", "jsonl")


@page(Role.MANAGER)
def download_outputs(request: HttpRequest, member: Membership, pk: int) -> HttpResponseBase:
    return _download(request, member, pk, "outputs", "jsonl")
