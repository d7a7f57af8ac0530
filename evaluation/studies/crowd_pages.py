"""What an evaluator opens beside the judging screen: a questionnaire, and a text's pictures."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.assignments.models import Assignment, Pool
from annotator.site.forms import posted
from annotator.storage.pictures import TYPES, read_picture
from evaluation.protocol.crowd import Occasion
from evaluation.studies.judging_api import study_to_judge
from evaluation.studies.models import Participant
from evaluation.studies.participants import participant_of
from evaluation.studies.pictures import folder_of, shown_pictures
from evaluation.studies.questionnaires import (
    QuestionnaireForm,
    is_asked_after,
    is_asked_before,
    store_answers,
)
from evaluation.studies.selectors import find_study
from evaluation.studies.serving import count_sheets


def _is_due(participant: Participant, occasion: Occasion) -> bool:
    study = participant.study
    has_consented = participant.consented or not study.design.consent
    if participant.excluded or participant.declined or not has_consented:
        return False
    if occasion == "before":
        return is_asked_before(participant) and study.state != Pool.State.CLOSED
    # Whatever has happened to the study since their ending, what they typed is taken.
    return is_asked_after(participant, "done", count_sheets(participant, Assignment.State.DONE))


@page(Role.EVALUATOR, "GET", "POST")
def questionnaire(
    request: HttpRequest, member: Membership, pk: int, occasion: Occasion
) -> HttpResponse:
    study = study_to_judge(member, pk)
    participant = participant_of(study, member.user)
    onwards = redirect(url("study-work", member.project, pk))
    if not _is_due(participant, occasion):
        return onwards
    form = QuestionnaireForm(study.design.questionnaires.of(occasion), posted(request))
    skips = occasion == "after" and "skip" in request.POST
    if skips or form.is_valid():
        answers = {} if skips else form.answers
        store_answers(participant=participant, occasion=occasion, answers=answers)
        return onwards
    context = {"name": study.name, "form": form, "occasion": occasion}
    return render(request, "studies/questionnaire.html", context)


@page(Role.EVALUATOR)
def picture(request: HttpRequest, member: Membership, pk: int, file: str) -> HttpResponse:
    """For whoever may read a text that shows it. A manager's text may not be saved yet."""
    study = find_study(member.project, pk) if member.manages else study_to_judge(member, pk)
    may_see = member.manages or file in shown_pictures(study.design)
    data = read_picture(folder_of(study), file) if may_see else None
    if data is None:
        raise Http404
    return HttpResponse(data, content_type=TYPES[file.rpartition(".")[2]])
