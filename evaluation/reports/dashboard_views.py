"""Watching a study run, and steering who takes part."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from annotator.accounts.access import page
from annotator.accounts.models import Membership, Role, User
from annotator.assignments.models import Pool
from annotator.errors import UserError
from evaluation.reports.dashboard import dashboard
from evaluation.studies.doors import crowd_link
from evaluation.studies.endings import set_codes
from evaluation.studies.evaluator_forms import EndingsForm
from evaluation.studies.models import Study
from evaluation.studies.order_views import go
from evaluation.studies.participants import exclude, reinstate
from evaluation.studies.selectors import find_study, nameable


def _members(study: Study) -> list[tuple[User, bool]]:
    named = set(study.people.values_list("pk", flat=True))
    return [(user, user.pk in named) for user in nameable(study)]


@page(Role.REVIEWER)
def study(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    found = find_study(member.project, pk)
    if found.state == Pool.State.DRAFT:
        if not member.manages:
            raise UserError("That study is still a draft.")
        return go("study-grow" if found.extends_id else "study-review", found)
    return _running(request, member, found, EndingsForm(found.design.crowd, None))


def _running(
    request: HttpRequest, member: Membership, found: Study, form: EndingsForm
) -> HttpResponse:
    board = dashboard(member, found)
    context = {"study": found, "design": found.design, "board": board, "form": form}
    if "live" in request.GET:
        return render(request, "studies/board.html", context)
    context["crowd_link"] = found.crowd_secret and crowd_link(request, found.crowd_secret)
    context["members"] = [] if found.everyone or found.crowd_secret else _members(found)
    return render(request, "studies/study.html", context)


@page(Role.MANAGER, "POST")
def change_codes(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    found = find_study(member.project, pk)
    if not found.crowd_secret:
        raise UserError("This study has no crowd link.")
    form = EndingsForm(found.design.crowd, request.POST)
    if not form.is_valid():
        messages.error(request, "The codes have not been saved. See “Completion codes”, below.")
        return _running(request, member, found, form)
    set_codes(study=found, crowd=form.crowd())
    messages.success(request, "The codes have been saved.")
    return go("study", found)


@page(Role.MANAGER, "POST")
def name_people(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    found = find_study(member.project, pk)
    ticked = set(request.POST.getlist("people"))
    members = [user.pk for user in nameable(found)]
    with transaction.atomic():
        found.people.add(*(pk for pk in members if str(pk) in ticked))
        found.people.remove(*(pk for pk in members if str(pk) not in ticked))
    return go("study", found)


@page(Role.MANAGER, "POST")
def set_exclusion(request: HttpRequest, member: Membership, pk: int, number: int) -> HttpResponse:
    participant = get_object_or_404(find_study(member.project, pk).participants, number=number)
    if "reinstate" not in request.POST:
        exclude(participant=participant, reason=request.POST.get("reason", ""))
        freed = "their scenarios are free for others"
        messages.success(request, f"{participant.user} is excluded, and {freed}.")
    elif replaced := reinstate(participant=participant):
        messages.warning(
            request,
            f"{participant.user} counts again. {replaced} of their judgments stay aside, "
            "because others have since filled those scenarios.",
        )
    else:
        messages.success(request, f"{participant.user} counts again.")
    return go("study", participant.study)
