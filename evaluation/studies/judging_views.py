"""The evaluator's pages: the welcome and the judging screen, which managers can preview."""

from typing import Any

import msgspec
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.assignments.models import Assignment, Pool
from annotator.assignments.slots import count_free
from annotator.errors import UserError
from evaluation.protocol.stock import instructions_of
from evaluation.studies.crowd_sessions import Link
from evaluation.studies.crowd_welcome import rehearsal_for, welcome_page
from evaluation.studies.judging_api import ending_view, study_to_judge, unfinished_view
from evaluation.studies.judging_rehearsal import practice_sheets, previewed_sheets
from evaluation.studies.models import Participant, Study
from evaluation.studies.participants import agree, decline, participant_of
from evaluation.studies.pictures import as_html
from evaluation.studies.questionnaires import is_asked_before
from evaluation.studies.selectors import find_study
from evaluation.studies.serving import Ending, ending_on_arrival


def _screen(request: HttpRequest, study: Study, **data: Any) -> HttpResponse:
    """Only the rubric and the instructions leave the design, which also names the systems."""
    design = study.design
    criteria = [msgspec.structs.replace(each, control=()) for each in design.rubric.criteria]
    setting = study.setting
    data |= {"criteria": criteria, "instructions": instructions_of(design, setting)}
    data["pairs"] = design.shown == 2
    data["instructions_html"] = as_html(study, data["instructions"])
    builds = design.role == "builder"
    context = {
        "name": study.name,
        "demo": study.demo_id,
        "data": msgspec.to_builtins(data),
        "speaker": setting.roles.builder if builds else setting.roles.architect,
        "builds": builds,
        "earlier_context": design.earlier_context,
        "no_world": setting.arena is None,
        "has_targets": setting.targets and (design.show_target or not builds),
    }
    return render(request, "studies/judge.html", context)


def _expected_scenarios(participant: Participant) -> int:
    """How many the evaluator would judge if nobody else took any."""
    study = participant.study
    own = participant.sheets.exclude(assignment__state=Assignment.State.SKIPPED).count()
    possible = own + count_free(study.pk, participant.user_id)
    return min(possible, study.design.limit or possible)


def _ending(request: HttpRequest, participant: Participant, ending: Ending) -> HttpResponse:
    """The page's data holds the fields of the API's `Next`."""
    study = participant.study
    reply = msgspec.structs.asdict(ending_view(participant, ending))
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
        return Link.of(participant.study, participant.user).address
    return f"{reverse('sign-in')}?{urlencode({'next': request.path})}&member"


@page(Role.EVALUATOR, "GET", "POST")
def judge(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = study_to_judge(member, pk)
    design = study.design
    participant = participant_of(study, member.user)
    if request.method == "POST":
        _answer_welcome(request, participant)
        return redirect(request.path)
    if participant.declined and not participant.excluded:
        if "consent" in request.GET:
            return welcome_page(request, study)
        return _ending(request, participant, "declined")
    needs_welcome = (design.consent or design.instructions) and not participant.consented
    needs_practice = design.practice and not participant.introduced
    needs_answers = is_asked_before(participant)
    is_arriving = needs_welcome or needs_practice or needs_answers
    if is_arriving and (ending := ending_on_arrival(participant)):
        return _ending(request, participant, ending)
    if needs_welcome:
        return welcome_page(request, study)
    if needs_answers and not participant.excluded:
        return redirect(url("study-questions-before", member.project, pk))
    return _screen(
        request,
        study,
        outbox=f"sheets-{participant.pk}-{study.created.timestamp()}",
        next_url=url("api-next", member.project, pk),
        leave_url=url("api-leave", member.project, pk),
        sign_in_url=_sign_in_url(request, participant),
        practised_url=url("api-practised", member.project, pk),
        exit_url=url("home", member.project),
        unfinished=unfinished_view(participant),
        expected=_expected_scenarios(participant),
        rehearsal=[]
        if participant.introduced
        else rehearsal_for(participant, practice_sheets(study)),
        unblinded=member.reviews,
        guest=member.user.is_guest,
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
        return welcome_page(request, study)
    sheets = previewed_sheets(study)
    if not sheets:
        raise UserError("There is nothing to preview until the study has a system with outputs.")
    return _screen(request, study, exit_url=back, rehearsal=[*practice_sheets(study), *sheets])
