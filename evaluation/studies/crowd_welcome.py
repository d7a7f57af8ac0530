"""What an evaluator meets before the first scenario."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.accounts.access import url
from evaluation.studies.marking import qualifies
from evaluation.studies.models import Participant, Study
from evaluation.studies.pictures import as_html
from evaluation.studies.screening import attempts_of


def welcome_page(request: HttpRequest, study: Study) -> HttpResponse:
    design = study.design
    context = {
        "name": study.name,
        "asks_consent": bool(design.consent),
        "consent": as_html(study, design.consent),
        "instructions": as_html(study, design.instructions),
        "practice": len(design.practice),
        "pass_mark": qualifies(design) and design.screening.pass_mark,
        "questions": design.questionnaires.before,
    }
    return render(request, "studies/welcome.html", context)


def rehearsal_for(
    participant: Participant, practice: list[dict[str, object]]
) -> list[dict[str, object]]:
    """A qualification leaves out the expected answers, and the scenarios that are done."""
    study = participant.study
    if not qualifies(study.design):
        return practice
    marking = {
        "url": url("api-qualification", study.project, study.pk),
        "of": len(practice),
        "pass_mark": study.design.screening.pass_mark,
    }
    sheets = [
        each | {"expected": None, "marking": marking | {"number": number}}
        for number, each in enumerate(practice, 1)
    ]
    return sheets[len(attempts_of(participant)) :]
