"""The page on which a study grows."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from annotator.accounts.access import page
from annotator.accounts.models import Membership, Role
from annotator.assignments.models import Pool
from annotator.errors import UserError
from annotator.wording import counted
from evaluation.studies.growth import checking
from evaluation.studies.growth.actions import discard_addition, idle_addition
from evaluation.studies.growth.forms import EvaluatorsForm, ScenariosForm, SystemForm
from evaluation.studies.growth.gathering import starting
from evaluation.studies.growth.merging import reminder
from evaluation.studies.growth.orders import Extend, Merge
from evaluation.studies.growth.plans import pending_addition, plan_of, set_evaluators
from evaluation.studies.models import Study
from evaluation.studies.order_views import go, place
from evaluation.studies.ordering import job_under_way
from evaluation.studies.selectors import find_study
from evaluation.studies.setup_views import open_jobs
from evaluation.studies.tallies import Tallies

_Form = ScenariosForm | EvaluatorsForm | SystemForm
_FORMS: dict[str, type[_Form]] = {  # by the field that tells which was sent
    "scenarios": ScenariosForm,
    "evaluators": EvaluatorsForm,
    "source": SystemForm,
}


def _add(request: HttpRequest, member: Membership, study: Study, form: _Form) -> HttpResponse:
    if isinstance(form, EvaluatorsForm):
        set_evaluators(study=study, evaluators=form.cleaned_data["evaluators"])
        news = f"Each scenario now takes {counted(study.overlap, 'evaluator')}."
        messages.success(request, news + reminder(study))
        return go("study-grow", study)
    plan = form.plan()
    then = form.next_page if isinstance(form, SystemForm) else "study-grow"
    with starting(study, plan) as addition:
        title = f"Prepare an addition to “{study}”"
        return place(request, member, addition, Extend(study.pk, plan), title, then)


def _settle(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    shown = request.POST.get("addition", "")
    addition = idle_addition(study, int(shown) if shown.isdecimal() else 0)
    if "discard" in request.POST:
        discard_addition(addition=addition, by=member.user)
        return go("study-grow", study)
    checking.require_ready(study, addition)
    return place(request, member, addition, Merge(), f"Add a wave to “{study}”", "study-grow")


def _pending(study: Study, addition: Study) -> dict[str, Any]:
    jobs = open_jobs(addition)
    cost = checking.cost_of(study, addition)
    missing = Tallies(addition).missing()
    systems = addition.design.systems
    return {
        "addition": addition,
        "plan": plan_of(addition),
        "cost": cost,
        "rows": [(each, cost.scenarios - missing.get(each.name, 0)) for each in systems],
        "problems": checking.problems(study, addition),
        "warnings": checking.warnings(study, addition),
        "jobs": jobs,
    }


def _show(request: HttpRequest, study: Study, forms: dict[str, _Form]) -> HttpResponse:
    latest = Study._base_manager.filter(extends=study).order_by("pk").last()
    if latest and job_under_way(latest):
        return go("study-change", latest)
    context = {"study": study, "forms": forms, "looked": checking.LOOKED}
    if addition := pending_addition(study):
        context |= _pending(study, addition)
        for form in forms.values():  # a second tab's, which this page does not show again
            for refusal in form.non_field_errors():
                messages.error(request, str(refusal))
    return render(request, "studies/growth/grow.html", context)


@page(Role.MANAGER, "GET", "POST")
def grow(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    named = get_object_or_404(Study._base_manager, project=member.project, pk=pk)
    if named.extends:
        return go("study-grow", named.extends)
    study = find_study(member.project, pk)
    if study.state == Pool.State.DRAFT:
        return go("study", study)
    if "addition" in request.POST:
        return _settle(request, member, study)
    forms: dict[str, _Form] = {}
    for field, kind in _FORMS.items():
        form = forms[field] = kind(study, request.POST if field in request.POST else None)
        if form.is_valid():
            try:
                return _add(request, member, study, form)
            except UserError as error:
                form.add_error(None, str(error))
    return _show(request, study, forms)
