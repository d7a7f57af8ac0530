"""The evaluator's pages: the crowd link, the welcome and the judging screen, which managers can preview."""

import random
from typing import Any

import msgspec
from django import forms
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from annotator.accounts.access import page, url
from annotator.accounts.backends import BACKEND
from annotator.accounts.models import Membership, Role
from annotator.assignments.models import Assignment, Pool
from annotator.assignments.slots import eligible_items
from annotator.errors import UserError
from annotator.site.forms import posted
from evaluation.protocol.design import Design
from evaluation.protocol.practice import practice_scene
from evaluation.studies.judging_api import ending_view, study_to_judge
from evaluation.studies.models import Participant, Study
from evaluation.studies.opening import candidates_by_text
from evaluation.studies.participants import agree, decline, join_crowd, participant_of
from evaluation.studies.scenarios import scenarios_with_games
from evaluation.studies.selectors import find_study
from evaluation.studies.serving import Ending, ending_on_arrival

PREVIEWED = 5  # scenarios
_ID_PARAMETERS = ("PROLIFIC_PID", "participant", "workerId")


class CrowdForm(forms.Form):
    participant = forms.RegexField(
        r"^[\w.@+-]+\Z",
        label="Your participant id",
        max_length=100,
        strip=True,
        error_messages={"invalid": "An id has only letters, digits and . @ + - _"},
    )


def _practice(design: Design) -> list[dict[str, object]]:
    return [
        {
            "scene": practice_scene(each, design.context),
            "candidates": [candidate.text for candidate in each.candidates],
            "expected": each.candidates,
        }
        for each in design.practice
    ]


def _screen(request: HttpRequest, study: Study, **data: Any) -> HttpResponse:
    """Only the rubric and the instructions leave the design, which also names the systems."""
    design = study.design
    criteria = [msgspec.structs.replace(criterion, control=()) for criterion in design.rubric.criteria]
    data = msgspec.to_builtins(data | {"criteria": criteria, "instructions": design.instructions})
    return render(request, "studies/judge.html", {"name": study.name, "demo": study.demo_id, "data": data})


def _welcome(request: HttpRequest, study: Study) -> HttpResponse:
    design = study.design
    context = {"name": study.name, "consent": design.consent, "instructions": design.instructions}
    return render(request, "studies/welcome.html", context | {"practice": len(design.practice)})


def _expected_scenarios(participant: Participant) -> int:
    """How many the evaluator would judge if nobody else took any."""
    study = participant.study
    own = participant.sheets.exclude(assignment__state=Assignment.State.SKIPPED).count()
    possible = own + eligible_items(study.pk, participant.user_id).filter(full=False)[: study.design.limit].count()
    return min(possible, study.design.limit or possible)


def _ending(request: HttpRequest, participant: Participant, ending: Ending) -> HttpResponse:
    """The page's data holds the fields of the API's `Next`."""
    study, reply = participant.study, msgspec.structs.asdict(ending_view(participant, ending))
    return _screen(request, study, exit_url=url("home", study.project), rehearsal=[], **reply)


def _answer_welcome(request: HttpRequest, participant: Participant) -> None:
    asked = participant.study.design.consent
    if asked and "decline" in request.POST:
        decline(participant=participant)
    elif asked and "consent" not in request.POST:
        raise UserError("You can take part only if you agree.")
    else:
        agree(participant=participant)


def _sign_in_url(request: HttpRequest, participant: Participant) -> str:
    if participant.user.is_guest:
        link = reverse("crowd", args=[participant.study.crowd_secret])
        return f"{link}?{urlencode({'participant': participant.user.crowd_id})}"
    return f"{reverse('sign-in')}?{urlencode({'next': request.path})}"


@page(Role.EVALUATOR, "GET", "POST")
def judge(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = study_to_judge(member, pk)
    design, participant = study.design, participant_of(study, member.user)
    if request.method == "POST":
        _answer_welcome(request, participant)
        return redirect(request.path)
    if participant.declined and not participant.excluded:
        if "consent" in request.GET:
            return _welcome(request, study)
        return _ending(request, participant, "declined")
    needs_welcome = (design.consent or design.instructions) and not participant.consented
    needs_practice = design.practice and not participant.introduced
    if (needs_welcome or needs_practice) and (ending := ending_on_arrival(participant)):
        return _ending(request, participant, ending)
    if needs_welcome:
        return _welcome(request, study)
    return _screen(
        request,
        study,
        outbox=f"sheets-{participant.pk}-{study.created.timestamp()}",
        next_url=url("api-next", member.project, pk),
        leave_url=url("api-leave", member.project, pk),
        sign_in_url=_sign_in_url(request, participant),
        practised_url=url("api-practised", member.project, pk),
        exit_url=url("home", member.project),
        expected=_expected_scenarios(participant),
        rehearsal=[] if participant.introduced else _practice(design),
        unblinded=member.reviews,
    )


@page(Role.MANAGER, "GET", "POST")
def preview(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    """The study as an evaluator meets it. Nothing is claimed or stored."""
    study = find_study(member.project, pk)
    design = study.design
    back = url("study-review" if study.state == Pool.State.DRAFT else "study", member.project, pk)
    if request.method == "POST":
        return redirect(f"{request.path}?{'declined' if 'decline' in request.POST else 'welcomed'}")
    if "declined" in request.GET:
        return _screen(request, study, exit_url=back, rehearsal=[], ending="declined")
    if (design.consent or design.instructions) and "welcomed" not in request.GET:
        return _welcome(request, study)
    scenarios, rng = scenarios_with_games(study)[:PREVIEWED], random.Random(study.seed)
    sheets = [
        {"scene": scenario.scene(design.context), "candidates": rng.sample(list(texts), len(texts))}
        for scenario, texts in zip(scenarios, candidates_by_text(study, scenarios), strict=True)
        if texts
    ]
    if not sheets:
        raise UserError("There is nothing to preview until the study has a system with outputs.")
    return _screen(request, study, exit_url=back, rehearsal=[*_practice(design), *sheets])


@login_not_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def crowd(request: HttpRequest, secret: str) -> HttpResponse:
    """A link's preview must not sign anyone in, so the id is confirmed with a POST."""
    study = get_object_or_404(Study, crowd_secret=secret)
    given = next((request.GET[name] for name in _ID_PARAMETERS if name in request.GET), "")
    form = CrowdForm(posted(request), initial={"participant": given})
    if form.is_valid():
        try:
            user = join_crowd(study=study, crowd_id=form.cleaned_data["participant"])
        except UserError as error:
            form.add_error(None, str(error))
        else:
            login(request, user, BACKEND)
            return redirect(url("study-work", study.project, study.pk))
    return render(request, "studies/crowd.html", {"name": study.name, "form": form})
