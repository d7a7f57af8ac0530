"""The steps of the set-up that say what is asked, and of whom."""

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from annotator.accounts.access import page, url
from annotator.accounts.audit import record
from annotator.accounts.deeds import quoted
from annotator.accounts.models import Membership, Role
from annotator.errors import ConflictError, UserError
from annotator.site.forms import posted
from annotator.site.markdown import PICTURE
from annotator.site.rubric_form import editor_data, refused, require_version, version_of
from annotator.storage.pictures import MAX_BYTES, keep_picture
from annotator.wording import counted
from evaluation.protocol.crowd import Occasion
from evaluation.protocol.stock import PREFERENCE
from evaluation.studies import drafts, rubric_forms
from evaluation.studies.changes import editing
from evaluation.studies.evaluator_forms import EvaluatorsForm
from evaluation.studies.models import Study
from evaluation.studies.order_views import go
from evaluation.studies.pictures import as_html, folder_of, picture_fault
from evaluation.studies.practice_forms import RoundForm
from evaluation.studies.selectors import find_study
from evaluation.studies.setup_views import show, step

# Where a button of the Evaluators step can lead, once the step is saved.
_ONWARDS = ("study-practice", "study-ask-before", "study-ask-after")


def _saved(study: Study, route: str) -> HttpResponse:
    """The form is sent by a script, which then goes there."""
    return JsonResponse({"next": url(route, study.project, study.pk)}, status=201)


def _save_rubric(request: HttpRequest, study: Study) -> HttpResponse:
    try:
        lost = rubric_forms.save_rubric(study=study, fields=request.POST)
    except UserError as error:
        return refused(error)
    if lost:
        answers = counted(lost, "expected answer")
        messages.warning(request, f"The practice round has lost {answers}, which no longer fit.")
    if "next" in request.POST:
        return _saved(study, "study-evaluators")
    messages.success(request, "The rubric has been saved.")
    return _saved(study, "study-rubric")


@step
def rubric(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    presets = rubric_forms.presets_of(study)
    if (name := request.POST.get("preset", "")) in presets:
        rubric_forms.use_preset(study=study, name=name, version=request.POST.get("version"))
        return go("study-rubric", study)
    if request.method == "POST":
        return _save_rubric(request, study)
    design = study.design
    has_pairs = design.shown == 2 and any(each.ties for each in design.rubric.criteria)
    context = {
        "editor": editor_data(
            design.rubric.criteria,
            preference=PREFERENCE,
            samples=rubric_forms.samples_for(study),
        ),
        "version": rubric_forms.rubric_version(design),
        "presets": presets,
        "kind": next((name for name in presets if presets[name] == design.rubric), "custom"),
        "layout": "pairs" if has_pairs else "some" if design.shown else "all",
    }
    return show(request, study, "rubric", **context)


def _questionnaire(request: HttpRequest, study: Study, occasion: Occasion) -> HttpResponse:
    if request.method == "POST":
        try:
            rubric_forms.save_questionnaire(study=study, occasion=occasion, fields=request.POST)
        except UserError as error:
            return refused(error)
        messages.success(request, "The questionnaire has been saved.")
        return _saved(study, "study-evaluators")
    questions = study.design.questionnaires.of(occasion)
    editor = editor_data(questions, rubric_forms.QUESTION_KINDS)
    context = {"editor": editor, "version": version_of(questions), "occasion": occasion}
    return render(request, "studies/questionnaire_setup.html", context | {"study": study})


@step
def ask_before(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    return _questionnaire(request, study, "before")


@step
def ask_after(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    return _questionnaire(request, study, "after")


@step
def evaluators(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    form = EvaluatorsForm(study, posted(request))
    if not form.is_valid():
        return show(request, study, "evaluators", form=form)
    data = form.cleaned_data
    with editing(study):
        rounds = study.design.practice or rubric_forms.ready_practice(study, study.design.shown)
        drafts.change_design(
            study=study,
            crowd=form.crowd() if data["access"] == "crowd" else None,
            practice=rounds if data["practice"] else (),
            screening=form.screening(),
            **{name: data[name] for name in form.DESIGN_FIELDS},
        )
        study.name = data["name"]
        study.overlap = data["overlap"]
        study.everyone = data["access"] == "everyone"
        study.save()
        study.people.set(data["people"] if data["access"] == "named" else [])
    then = request.POST.get("then", "")
    return go(then if then in _ONWARDS else "study-review", study)


def _save_practice(study: Study, rounds: list[RoundForm]) -> None:
    seen = version_of(study.design.rubric, study.design.practice)
    with editing(study):
        require_version(seen, study.design.rubric, study.design.practice)
        edited = [practice for form in rounds if (practice := form.edited())]
        drafts.change_design(study=study, practice=edited)


@step
def practice(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    design = study.design
    rounds = [RoundForm(study, n, posted(request)) for n in range(len(design.practice))]
    version = request.POST.get("version") or version_of(design.rubric, design.practice)
    if request.method == "POST":
        try:
            require_version(version, design.rubric, design.practice)
            if not [form for form in rounds if not form.is_valid()]:
                _save_practice(study, rounds)
                return go("study-review", study)
            messages.error(request, "Nothing has been saved. Mend what is marked.")
        except ConflictError as error:
            messages.error(request, str(error))
    return show(request, study, "practice", rounds=rounds, version=version)


@page(Role.MANAGER, "POST")
def markdown(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    """For the box in which a text is written: its preview, or the name of an uploaded picture."""
    study = find_study(member.project, pk)
    file = request.FILES.get("picture")
    if not isinstance(file, UploadedFile):
        text = request.POST.get("text", "")[:20_000]
        return JsonResponse({"html": as_html(study, text), "fault": picture_fault(study, text)})
    try:
        name = keep_picture(folder_of(study), file.read(MAX_BYTES + 1), file.name or "The file")
    except UserError as error:
        return refused(error)
    action = f"Uploaded the picture {quoted(file.name)} for the study {quoted(study)}"
    record(action, actor=member.user, project=member.project, request=request)
    return JsonResponse({"source": PICTURE + name})
