from typing import Any

from django.core.paginator import Paginator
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
from evaluation.reports.discourse.link_search import csv_of, found_links, search_of
from evaluation.reports.discourse.report_page import shown_report
from evaluation.reports.discourse.reporting import tables_of
from evaluation.reports.discourse.table_files import published, table_file
from evaluation.reports.reporting import download_file
from evaluation.reports.shown_tables import downloads, on_this_page, show
from evaluation.stats.campaign_record import model_words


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
        found = find_cases(member, result.value, **form.cell())
        context["page"] = Paginator(found, 50).get_page(request.GET.get("page"))
    return render(request, "reports/discourse/cases.html", context)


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


@page(Role.REVIEWER)
def link_search(request: HttpRequest, member: Membership) -> HttpResponseBase:
    form = LinkForm(member, request.GET)
    context: dict[str, Any] = {"form": form, "how_to_search": HOW_TO_SEARCH}
    if not form.is_valid():
        return render(request, "reports/discourse/links.html", context)
    asked = (member.project, form.choice(), form.query())
    if "download" in request.GET:
        return download_when_ready(request, member, csv_of(*asked), "links", "csv")
    context["result"] = result = for_page(member, search_of(*asked))
    if hits := result.value:
        form.offer_types(hits.types)
        found = found_links(member, hits, form.query())
        context |= {
            "page": Paginator(found, 50).get_page(request.GET.get("page")),
            "graphs": len(hits.counts),
            "searched": hits.searched,
            "unfinished": unfinished(form.graphs()).count(),
        }
    return render(request, "reports/discourse/links.html", context)
