from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from annotator.accounts.access import page
from annotator.accounts.models import Membership, Role
from annotator.discourse.campaigns.selectors import find_campaign
from annotator.discourse.standing import unfinished
from annotator.jobs.result_pages import download_when_ready, for_page
from annotator.searching import HOW_TO_SEARCH
from evaluation.reports.discourse.computing import report_of
from evaluation.reports.discourse.found_labels import FoundLabel
from evaluation.reports.discourse.label_cases import LabelCase, find_criterion, find_label_cases
from evaluation.reports.discourse.label_forms import LabelCasesForm, LabelForm
from evaluation.reports.discourse.label_search import (
    criterion_titles,
    found_labels,
    label_csv_of,
    label_search_of,
)


def _around(found: FoundLabel | LabelCase) -> tuple[str, str]:
    """The unit's text before and after the marked words."""
    text = found.unit.text
    return (text[: found.span.start], text[found.span.end :]) if found.span else (text, "")


@page(Role.REVIEWER)
def label_cases(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    campaign = find_campaign(member, pk)
    form = LabelCasesForm(request.GET)
    result = for_page(member, report_of(campaign, form.scope()))
    cell = form.cell()
    context: dict[str, Any] = {"pool": campaign, "result": result, **cell}
    if result.value:
        found = find_label_cases(member, result.value, **cell)
        context["page"] = shown = Paginator(found, 50).get_page(request.GET.get("page"))
        context["rows"] = [(each, _around(each)) for each in shown]
        context["asked"] = find_criterion(result.value, cell["criterion"])
    return render(request, "reports/discourse/label_cases.html", context)


@page(Role.REVIEWER)
def label_search(request: HttpRequest, member: Membership) -> HttpResponseBase:
    form = LabelForm(member, request.GET)
    context: dict[str, Any] = {"form": form, "how_to_search": HOW_TO_SEARCH}
    if not form.is_valid():
        return render(request, "reports/discourse/labels.html", context)
    asked = (member.project, form.choice(), form.query())
    if "download" in request.GET:
        return download_when_ready(request, member, label_csv_of(*asked), "labels", "csv")
    context["result"] = result = for_page(member, label_search_of(*asked))
    if hits := result.value:
        titles = criterion_titles(member.project)
        form.offer_found(hits, titles)
        found = found_labels(member, hits, form.query())
        shown = Paginator(found, 50).get_page(request.GET.get("page"))
        context |= {
            "page": shown,
            "rows": [(n, _around(n), titles.get(n.criterion, n.criterion)) for n in shown],
            "graphs": len(hits.counts),
            "searched": hits.searched,
            "has_labels": bool(hits.values),
            "unfinished": unfinished(form.graphs()).count(),
        }
    return render(request, "reports/discourse/labels.html", context)
