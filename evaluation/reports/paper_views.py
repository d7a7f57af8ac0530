"""Choosing the tables that go into the paper."""

from typing import Any
from uuid import uuid4

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from msgspec.structs import replace

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.errors import UserError
from annotator.site.forms import from_fields
from annotator.wording import counted
from evaluation.reports.files.catalogue import study_document
from evaluation.reports.files.paper import usual_tables
from evaluation.reports.report_page import SECTIONS
from evaluation.reports.reporting import check_paper
from evaluation.reports.review import AnalysisWrite, Write, latest_analysis, save_analysis
from evaluation.stats.study_report import Report
from evaluation.studies.models import Study
from evaluation.studies.selectors import find_study


def paper_form(study: Study, report: Report) -> dict[str, Any]:
    revision, analysis = latest_analysis(study)
    tables = study_document(report).tables
    wanted = analysis.paper or usual_tables(report)
    groups = [
        (title, own)
        for section, title in SECTIONS.items()
        if (own := [table for table in tables if table.section == section])
    ]
    return {
        "groups": groups,
        "chosen": [table.key for table in tables if table.key in wanted],
        "total": len(tables),
        "is_own": bool(analysis.paper),
        "revision": revision,
        "key": uuid4().hex,
    }


@page(Role.MANAGER, "POST")
def choose_tables(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = find_study(member.project, pk)
    keys = () if "usual" in request.POST else tuple(request.POST.getlist("table"))
    if not keys and "usual" not in request.POST:
        raise UserError("Tick at least one table for the paper.")
    check_paper(study, keys)
    sent = from_fields(request.POST, Write)
    analysis = replace(latest_analysis(study)[1], paper=keys)
    write = AnalysisWrite(sent.key, sent.revision, analysis)
    save_analysis(study=study, author=member.user, write=write)
    chosen = counted(len(keys), "table") if keys else "the usual tables"
    messages.success(request, f"The LaTeX for the paper now has {chosen}.")
    return redirect(url("study-report", member.project, pk) + "#paper")
