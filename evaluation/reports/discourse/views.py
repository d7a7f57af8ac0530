"""The pages of a campaign's report and its cases, of Tables 1 to 3, and of the two searches."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from annotator.accounts.access import page
from annotator.accounts.models import Membership, Role
from annotator.discourse.campaigns.selectors import find_campaign
from annotator.discourse.exports.choices import GraphChoice
from annotator.discourse.standing import unfinished
from annotator.jobs.result_pages import download_when_ready, for_page
from annotator.searching import HOW_TO_SEARCH
from evaluation.reports.discourse.campaign_files import campaign_file
from evaluation.reports.discourse.cases import find_cases
from evaluation.reports.discourse.computing import report_of
from evaluation.reports.discourse.forms import CasesForm, GraphSetForm, LinkForm, ScopeForm
from evaluation.reports.discourse.found_labels import FoundLabel
from evaluation.reports.discourse.label_cases import LabelCase, find_criterion, find_label_cases
from evaluation.reports.discourse.label_forms import LabelCasesForm, LabelForm
from evaluation.reports.discourse.label_search import (
    LabelHits,
    criterion_titles,
    found_labels,
    label_csv_of,
    label_search_of,
)
from evaluation.reports.discourse.link_search import Hits, csv_of, found_links, search_of
from evaluation.reports.discourse.report_page import shown_report
from evaluation.reports.discourse.reporting import tables_of
from evaluation.reports.discourse.table_files import published, table_file
from evaluation.reports.reporting import download_file
from evaluation.reports.shown_tables import downloads, on_this_page, show
from evaluation.stats.campaign_record import model_words

T = TypeVar("T")
_A_PAGE = 50


def _page_of(request: HttpRequest, found: Sequence[T]) -> "Page[T]":
    return Paginator(found, _A_PAGE).get_page(request.GET.get("page"))


def _around(found: FoundLabel | LabelCase) -> tuple[str, str]:
    """The unit's text before and after the marked words."""
    text = found.unit.text
    return (text[: found.span.start], text[found.span.end :]) if found.span else (text, "")


@page(Role.REVIEWER)
def report(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    campaign = find_campaign(member, pk)
    form = ScopeForm(request.GET)
    result = for_page(member, report_of(campaign, form.scope()))
    form.name_model(model_words(campaign.parser, campaign.tagger))
    context = {"pool": campaign, "scheme": campaign.scheme, "form": form, "result": result}
    if result.value:
        context |= shown_report(request, member, pk, result.value)
    return render(request, "reports/discourse/report.html", context)


@page(Role.REVIEWER)
def export(request: HttpRequest, member: Membership, pk: int, file: str) -> HttpResponseBase:
    campaign = find_campaign(member, pk)
    scope = ScopeForm(request.GET).scope()
    names = request.GET.get("names") == "1"
    wanted = campaign_file(member, campaign, scope, file, names=names)
    return download_when_ready(request, member, *wanted)


@page(Role.REVIEWER)
def cases(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    campaign = find_campaign(member, pk)
    form = CasesForm(request.GET)
    result = for_page(member, report_of(campaign, form.scope()))
    context = {"pool": campaign, "result": result, **form.cell()}
    if result.value:
        context["page"] = _page_of(request, find_cases(member, result.value, **form.cell()))
    return render(request, "reports/discourse/cases.html", context)


@page(Role.REVIEWER)
def label_cases(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    campaign = find_campaign(member, pk)
    form = LabelCasesForm(request.GET)
    result = for_page(member, report_of(campaign, form.scope()))
    cell = form.cell()
    context: dict[str, Any] = {"pool": campaign, "result": result, **cell}
    if result.value:
        found = find_label_cases(member, result.value, **cell)
        context["page"] = shown = _page_of(request, found)
        context["rows"] = [(each, _around(each)) for each in shown]
        context["asked"] = find_criterion(result.value, cell["criterion"])
    return render(request, "reports/discourse/label_cases.html", context)


def _download_tables(
    request: HttpRequest, member: Membership, choice: GraphChoice, file: str
) -> HttpResponseBase:
    if "since" not in request.GET and (made := tables_of(member.project, choice).current()):
        return download_file(published(made), file)
    stem, _, extension = file.rpartition(".")
    name = f"demo graphs {stem}" if "demo" in choice.splits else f"graphs {stem}"
    wanted = table_file(member.project, choice, file)
    return download_when_ready(request, member, wanted, name, extension)


@page(Role.REVIEWER)
def graph_tables(request: HttpRequest, member: Membership) -> HttpResponseBase:
    form = GraphSetForm(member, request.GET)
    context: dict[str, Any] = {"form": form}
    if not form.is_valid():
        return render(request, "reports/discourse/tables.html", context)
    if file := request.GET.get("download"):
        return _download_tables(request, member, form.choice(), file)
    context["result"] = result = for_page(member, tables_of(member.project, form.choice()))
    if made := result.value:
        address = on_this_page(request)
        context["made"] = made
        context["tables"] = [show(table, address) for table in made.tables]
        context["downloads"] = downloads(published(made).files, address)
    return render(request, "reports/discourse/tables.html", context)


def _searched(form: GraphSetForm, hits: Hits | LabelHits) -> dict[str, int]:
    """For search_frame.html."""
    left = unfinished(form.graphs()).count()
    return {"graphs": len(hits.counts), "searched": hits.searched, "unfinished": left}


@page(Role.REVIEWER)
def link_search(request: HttpRequest, member: Membership) -> HttpResponseBase:
    form = LinkForm(member, request.GET)
    context: dict[str, Any] = {"form": form, "how_to_search": HOW_TO_SEARCH}
    if form.is_valid():
        asked = (member.project, form.choice(), form.query())
        if "download" in request.GET:
            return download_when_ready(request, member, csv_of(*asked), "links", "csv")
        context["result"] = result = for_page(member, search_of(*asked))
        if hits := result.value:
            form.offer_types(hits.types)
            context |= _searched(form, hits)
            context["page"] = _page_of(request, found_links(member, hits, form.query()))
    return render(request, "reports/discourse/links.html", context)


@page(Role.REVIEWER)
def label_search(request: HttpRequest, member: Membership) -> HttpResponseBase:
    form = LabelForm(member, request.GET)
    context: dict[str, Any] = {"form": form, "how_to_search": HOW_TO_SEARCH}
    if form.is_valid():
        asked = (member.project, form.choice(), form.query())
        if "download" in request.GET:
            return download_when_ready(request, member, label_csv_of(*asked), "labels", "csv")
        context["result"] = result = for_page(member, label_search_of(*asked))
        if hits := result.value:
            titles = criterion_titles(member.project)
            form.offer_found(hits, titles)
            context |= _searched(form, hits)
            context["page"] = shown = _page_of(request, found_labels(member, hits, form.query()))
            context["rows"] = [(n, _around(n), titles.get(n.criterion, n.criterion)) for n in shown]
            context["has_labels"] = bool(hits.values)
    return render(request, "reports/discourse/labels.html", context)
