from functools import partial

import msgspec
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.jobs.result_pages import download_when_ready, for_page
from evaluation.reports.files.catalogue import files_of
from evaluation.reports.files.charts import charts
from evaluation.reports.files.prose import methods
from evaluation.reports.paper_views import paper_form
from evaluation.reports.report_page import of_models_alone, sections, summary
from evaluation.reports.reporting import download_name, download_part, export_for, report_of
from evaluation.reports.shown_tables import downloads
from evaluation.studies.growth.looking import note_look
from evaluation.studies.records import study_outline
from evaluation.studies.selectors import find_study


@page(Role.REVIEWER)
def report(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = find_study(member.project, pk)
    found = for_page(member, report_of(study))
    names = member.manages and request.GET.get("names") == "1"
    address = partial(url, "study-export", member.project, pk)
    has_judges = bool(found.value and found.value.facts.judges)
    files = files_of(study.design, judged_by_models=has_judges)
    context: dict[str, object] = {
        "study": study,
        "report": found.value,
        "result": found,
        "downloads": downloads(files, lambda file: address(file) + ("?names=1" if names else "")),
        "names": names,
    }
    if found.value:
        note_look(study, of_models=any(judge.items for judge in found.value.facts.judges))
        items_url = url("study-items", member.project, pk)
        context |= {
            "summary": summary(found.value, address, items_url),
            "sections": list(sections(found.value, address, items_url)),
            "of_models": of_models_alone(found.value, address),
            "paper": paper_form(study, found.value),
            "charts": msgspec.to_builtins(charts(found.value)),
            "methods": methods(study_outline(study), found.value),
        }
    return render(request, "reports/report.html", context)


@page(Role.REVIEWER)
def export(request: HttpRequest, member: Membership, pk: int, file: str) -> HttpResponseBase:
    study = find_study(member.project, pk)
    wanted = export_for(member, study, file, names=request.GET.get("names") == "1")
    if "since" not in request.GET and (part := download_part(study, file)):
        return part
    return download_when_ready(request, member, wanted, *download_name(study, file))
