"""The steps of the set-up that say what is asked, and of whom."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from msgspec.structs import replace

from annotator.accounts.models import Membership
from annotator.errors import UserError
from annotator.site.forms import posted
from evaluation.protocol.stock import stock_practice, stock_rubrics
from evaluation.studies import drafts
from evaluation.studies.changes import editing
from evaluation.studies.evaluator_forms import EvaluatorsForm
from evaluation.studies.models import Study
from evaluation.studies.order_views import go
from evaluation.studies.rubric_forms import PracticeForm, read_rubric, rubric_formset
from evaluation.studies.setup_views import show, step


@step
def rubric(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    presets = stock_rubrics(study.setting)
    if preset := presets.get(request.POST.get("preset", "")):
        practice = stock_practice(study.setting) if study.design.practice else ()
        drafts.change_design(study=study, rubric=preset, practice=practice)
        return go("study-rubric", study)
    formset = rubric_formset(study.design.rubric, posted(request))
    if formset.is_valid():
        try:
            if formset.has_changed():
                drafts.change_design(study=study, rubric=read_rubric(formset))
            return go("study-evaluators" if "next" in request.POST else "study-rubric", study)
        except UserError as error:
            messages.error(request, str(error))
    kind = next((name for name in presets if presets[name] == study.design.rubric), "custom")
    return show(request, study, "rubric", formset=formset, kind=kind)


@step
def evaluators(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    form = EvaluatorsForm(study, posted(request))
    if not form.is_valid():
        return show(request, study, "evaluators", form=form)
    data = form.cleaned_data
    with editing(study):
        rounds = study.design.practice or stock_practice(study.setting)
        drafts.change_design(
            study=study,
            crowd=form.crowd() if data["access"] == "crowd" else None,
            practice=rounds if data["practice"] else (),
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
    return show(request, study, "practice", rounds=rounds)
