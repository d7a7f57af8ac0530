"""The page of a study's evaluators: their work, their pay, and their questionnaires."""

from statistics import median

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.accounts.access import page
from annotator.accounts.models import Membership, Role
from evaluation.studies.models import Study
from evaluation.studies.order_views import go
from evaluation.studies.questionnaire_results import summaries, written_answers
from evaluation.studies.roster import Rates, approval_list, bonus_list, roster
from evaluation.studies.roster_files import RatesForm, roster_download
from evaluation.studies.selectors import find_study

MOST_SHOWN = 500  # evaluators. The files have them all.


@page(Role.MANAGER)
def evaluator_table(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = find_study(member.project, pk)
    if study.state == Study.State.DRAFT:
        return go("study-evaluators", study)
    form = RatesForm(request.GET)
    if form.is_valid() and (file := request.GET.get("download")):
        return roster_download(study, file, form.rates())
    rates = form.rates() if form.is_valid() else Rates()
    entries = roster(study, rates)
    hourly = [each.pay_per_hour for each in entries if each.pay and each.pay_per_hour]
    asked = study.design.questionnaires
    context = {
        "study": study,
        "design": study.design,
        "form": form,
        "count": len(entries),
        "entries": entries[:MOST_SHOWN],
        "total": sum(each.pay for each in entries),
        "median_hourly": median(hourly) if hourly else None,
        "lists": [
            ("To approve", "approve.txt", approval_list(entries)),
            ("Bonuses", "bonuses.txt", bonus_list(entries)),
        ],
        "summaries": list(summaries(asked, entries)),
        "written": list(written_answers(asked, entries)),
    }
    return render(request, "studies/roster.html", context)
