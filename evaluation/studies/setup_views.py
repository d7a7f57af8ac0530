"""The guided set-up of a draft: scenarios, systems, rubric, evaluators, then preview and open."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from msgspec.structs import asdict, replace

from annotator.accounts.access import View, page, url
from annotator.accounts.models import Membership, Project, Role
from annotator.assignments.models import Pool
from annotator.errors import InputError, UserError
from annotator.jobs.models import Job
from annotator.jobs.views import job_list
from annotator.predictors import MODELS
from annotator.rubrics.rubric import Rubric, default_rubric, full_rubric
from annotator.site.forms import posted
from evaluation.protocol.design import System
from evaluation.protocol.practice import standard_practice
from evaluation.protocol.sampling import Turn
from evaluation.studies import drafts, opening
from evaluation.studies.chats.exchanges import chat_use
from evaluation.studies.drawing import real_text
from evaluation.studies.forms import EvaluatorsForm, OutputsForm, ResampleForm, SampleForm
from evaluation.studies.models import Study
from evaluation.studies.previews import preview_of
from evaluation.studies.rubric_forms import PracticeForm, read_rubric, rubric_formset
from evaluation.studies.selectors import find_study
from evaluation.studies.tasks import queue_generators
from evaluation.studies.uploads import Upload, put_aside, waiting_upload

_PRESETS: dict[str, Callable[[], Rubric]] = {"default": default_rubric, "full": full_rubric}


def step(view: Callable[[HttpRequest, Membership, Study], HttpResponse]) -> View:
    @page(Role.MANAGER, "GET", "POST")
    @wraps(view)
    def of_draft(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
        study = find_study(member.project, pk)
        if study.state != Pool.State.DRAFT and request.method == "GET":
            return go("study", study)
        return view(request, member, study)

    return of_draft


def go(name: str, study: Study) -> HttpResponse:
    return redirect(url(name, study.project, study.pk))


def _show(request: HttpRequest, study: Study, template: str, **context: Any) -> HttpResponse:
    context |= {"study": study, "design": study.design}
    return render(request, f"studies/setup/{template}.html", context)


def _open_jobs(study: Study) -> list[Any]:
    """The latest job of each system that still lacks outputs."""
    missing = drafts.missing_outputs(study)
    jobs = study.project.jobs.filter(route=["study", study.pk])
    latest = {job.arguments.get("system", ""): job for job in jobs.order_by("pk")}
    needed = (job for name, job in latest.items() if missing.get(name))
    return job_list(job for job in needed if job.state != Job.State.DONE)


def listed_turns(
    request: HttpRequest, project: Project, form: SampleForm
) -> tuple[set[Turn] | None, Upload | None]:
    """The scenarios of the form's file, and the file itself if it holds outputs too."""
    if not form.cleaned_data["listing"]:
        return None, None
    upload = Upload.of(form.cleaned_data["listing"])
    matched = upload.match(project, form.sampling().split)
    # Outputs get a preview that names their unmatched rows. A bare list does not, so it must match.
    if matched.unmatched and not (matched.has_text and matched.turns):
        fault = f"{len(matched.unmatched):,} of its rows match nothing. {matched.unmatched[0]}"
        raise InputError(upload.name, fault)
    if not matched.has_text:
        finding = f"{upload.name} has no “text” column, so it only chooses scenarios."
        advice = "If it holds outputs, call their column “text” and upload it under Systems."
        messages.info(request, f"{finding} {advice}")
    return matched.turns, upload if matched.has_text else None


@step
def scenarios(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    before = study.design.sampling
    initial = asdict(before) | {"seed": study.seed}
    form = ResampleForm(posted(request), request.FILES or None, initial=initial)
    if form.is_valid():
        try:
            among, outputs = listed_turns(request, member.project, form)
            sampling = form.sampling()
            if among is None and study.list_name and not form.cleaned_data["from_split"]:
                among = set(drafts.turns_of_its_file(study))
                sampling = replace(sampling, split=before.split, listed_in=study.list_name)
            seed = form.cleaned_data["seed"]
            drafts.resample(study=study, sampling=sampling, seed=seed, among=among)
        except UserError as error:
            form.add_error(None, str(error))
        else:
            queue_generators(study, member.user)
            if form.cleaned_data["listing"]:  # otherwise outputs that wait for their preview stay
                put_aside(study, outputs)
            return go("study-outputs" if waiting_upload(study) else "study-scenarios", study)
    rows = study.scenarios.all()
    counts = {
        name: rows.values(path).distinct().count()
        for name, path in (("games", "item__game"), ("targets", "item__game__target"))
    }
    return _show(request, study, "scenarios", form=form, size=rows.count(), **counts)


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
            system = System(MODELS.find(name, "generator").name, "generator")
        drafts.add_systems(study=study, systems=[system])
        queue_generators(study, member.user)
    elif name := request.POST.get("remove"):
        kept = [each for each in study.design.systems if each.name != name]
        drafts.change_design(study=study, systems=kept)
    elif "drop" in request.POST:
        messages.success(request, f"Left out {drafts.drop_unanswered(study=study):,} scenarios.")
    if request.method == "POST" and not form.is_bound:
        return go("study-systems", study)
    size = study.scenarios.count()
    missing = drafts.missing_outputs(study)
    chosen = study.design.systems
    names = {"chat", *(system.name for system in chosen)}  # a chat model has a page of its own
    generators = [model.name for model in MODELS.of_kind("generator")]
    context = {
        "form": form,
        "size": size,
        "rows": [(system, size - len(missing[system.name])) for system in chosen],
        "offered": [name for name in (real.name, *generators) if name not in names],
        "chats": chat_use(study),
        "can_drop": any(missing[system.name] for system in chosen if system.source == "upload"),
    }
    return _show(request, study, "systems", jobs=_open_jobs(study), **context)


@step
def outputs(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    upload = waiting_upload(study)
    if upload is None or "discard" in request.POST:
        put_aside(study, None)
        return go("study-systems", study)
    upload.system = request.POST.get("system", upload.system)
    try:
        matched = upload.match(member.project, study.design.sampling.split)
        if not matched.has_text:
            raise InputError(upload.name, "it has no text column.")
    except InputError as error:
        messages.error(request, str(error))
        return go("study-systems", study)
    if request.method == "POST":
        drafts.add_outputs(study=study, matched=matched)
        put_aside(study, None)
        return go("study-systems", study)
    found = preview_of(study, matched)
    problems = [
        (
            "Repeated with another text",
            "Fix these, or name their systems in a “system” column.",
            found.conflicting,
        ),
        (
            "Kept for the real utterances",
            "Those come from the corpus. Rename the system, or drop it.",
            found.reserved,
        ),
        (
            "Unmatched",
            "These rows name no scenario of the corpus, and are left out.",
            found.unmatched,
        ),
        ("Empty", "These rows are left out.", found.empty),
        (
            "Missing",
            "Upload these later, or leave their scenarios out of the study.",
            found.missing,
        ),
        ("Repeated", "These say the same again, and count once.", found.repeated),
    ]
    samples = [
        (name, replace(turn, text=real_text(member.project, turn)), text)
        for name, texts in matched.outputs.items()
        for turn, text in list(texts.items())[:3]
    ]
    context = {
        "upload": upload,
        "found": found,
        "problems": problems,
        "samples": samples,
        "matched": matched,
    }
    return _show(request, study, "outputs", **context)


@step
def rubric(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    if preset := _PRESETS.get(request.POST.get("preset", "")):
        practice = standard_practice() if study.design.practice else ()
        drafts.change_design(study=study, rubric=preset(), practice=practice)
        return go("study-rubric", study)
    formset = rubric_formset(study.design.rubric, posted(request))
    if formset.is_valid():
        try:
            if formset.has_changed():
                drafts.change_design(study=study, rubric=read_rubric(formset))
            return go("study-evaluators" if "next" in request.POST else "study-rubric", study)
        except UserError as error:
            messages.error(request, str(error))
    presets = (name for name, make in _PRESETS.items() if make() == study.design.rubric)
    kind = next(presets, "custom")
    return _show(request, study, "rubric", formset=formset, kind=kind)


@step
def evaluators(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    form = EvaluatorsForm(study, posted(request))
    if not form.is_valid():
        return _show(request, study, "evaluators", form=form)
    data = form.cleaned_data
    with drafts.editing(study):
        drafts.change_design(
            study=study,
            crowd=form.crowd() if data["access"] == "crowd" else None,
            practice=(study.design.practice or standard_practice()) if data["practice"] else (),
            **{name: data[name] for name in form.DESIGN_FIELDS},
        )
        study.name = data["name"]
        study.overlap = data["overlap"]
        study.everyone = data["access"] == "everyone"
        study.save()
        study.people.set(data["people"] if data["access"] == "named" else [])
    return go("study-review", study)


@step
def practice(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    design = study.design
    rounds = []
    for n, each in enumerate(design.practice):
        forms = [
            PracticeForm(candidate, design.rubric, posted(request), f"{n}-{m}")
            for m, candidate in enumerate(each.candidates)
        ]
        rounds.append((each, forms))
    if request.method == "POST" and all(form.is_valid() for _, forms in rounds for form in forms):
        edited = [
            replace(each, candidates=tuple(form.candidate() for form in forms))
            for each, forms in rounds
        ]
        drafts.change_design(study=study, practice=edited)
        return go("study-review", study)
    return _show(request, study, "practice", rounds=rounds)


@step
def review(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    if "delete" in request.POST:
        put_aside(study, None)
        drafts.delete_draft(study=study)
        return redirect(url("studies", member.project))
    if request.method == "POST":
        opening.open_study(study=study)
        put_aside(study, None)
        return go("study", study)
    context = {
        "problems": opening.problems(study),
        "warnings": opening.warnings(study),
        "load": opening.workload(study),
    }
    return _show(request, study, "review", jobs=_open_jobs(study), **context)
