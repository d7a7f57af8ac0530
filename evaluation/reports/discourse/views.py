from collections import Counter
from typing import Any

import msgspec
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.http import urlencode
from msgspec.structs import replace

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.discourse.campaigns.selectors import find_campaign
from annotator.discourse.exports.choices import GraphChoice
from annotator.discourse.standing import unfinished
from annotator.jobs.result_pages import download_when_ready, for_page
from annotator.searching import HOW_TO_SEARCH
from evaluation.reports.discourse.campaign_files import campaign_file
from evaluation.reports.discourse.cases import find_cases
from evaluation.reports.discourse.computing import Computed, report_of
from evaluation.reports.discourse.forms import CasesForm, GraphSetForm, LinkForm, ScopeForm
from evaluation.reports.discourse.link_search import csv_of, found_links, search_of
from evaluation.reports.discourse.reporting import tables_of
from evaluation.reports.discourse.table_files import published, table_file
from evaluation.reports.files.campaign_prose import campaign_methods
from evaluation.reports.files.catalogue import CAMPAIGN_FILES
from evaluation.reports.files.charts import Chart, campaign_charts
from evaluation.reports.files.wording import MOST_ROWS
from evaluation.reports.reporting import download_file
from evaluation.reports.shown_tables import Address, downloads, on_this_page, show
from evaluation.stats.campaign_agreement import NO_LINK
from evaluation.stats.campaign_report import CampaignResults, with_names
from evaluation.stats.tables import Table

_SHADES = 4
_OF_A_PAIR = ("by-type", "by-distance")
_PLACED = ("agreement", "prefilling", "confusion", *_OF_A_PAIR)  # the page lays these out itself


def _matrix(table: Table) -> dict[str, Any]:
    """The commonest types first, and no link last. Shades compare the disagreements."""
    counts = {}
    totals: Counter[str] = Counter()
    for row, count in zip(table.rows, map(int, table.values("count")), strict=True):
        first, second = ("" if label == NO_LINK else label for label in row.labels)
        counts[first, second] = count
        totals.update(dict.fromkeys(filter(None, (first, second)), count))
    names = [*(name for name, _ in totals.most_common()), ""]
    worst = max((count for (a, b), count in counts.items() if a != b), default=1)
    shades: dict[tuple[str, str], int | str] = {
        cell: min(_SHADES, 1 + _SHADES * count // worst) for cell, count in counts.items()
    }
    shades |= {(name, name): "same" for name in names}
    rows = [(a, [(b, counts.get((a, b)), shades.get((a, b), 0)) for b in names]) for a in names]
    return {"table": table, "names": names, "rows": rows}


def _exports(request: HttpRequest, member: Membership, pk: int, *, names: bool) -> Address:
    """Files of the same scope as the page."""
    query = {name: request.GET[name] for name in ScopeForm.base_fields if request.GET.get(name)}
    if names:
        query["names"] = "1"
    ending = f"?{urlencode(query)}" if query else ""
    return lambda file: url("campaign-export", member.project, pk, file) + ending


def _pairs(results: CampaignResults) -> list[str]:
    overall = next(table for table in results.tables if table.key == "agreement")
    return [row.labels[0] for row in overall.rows]


def _first_bars(chart: Chart) -> Chart:
    """As many as its table shows. Fifty annotators make over a thousand pairs."""
    if len(chart.categories) <= MOST_ROWS:
        return chart
    series = [replace(each, bars=each.bars[:MOST_ROWS]) for each in chart.series]
    title = f"{chart.title}, the first {MOST_ROWS} of {len(chart.categories):,} rows"
    return replace(chart, title=title, categories=chart.categories[:MOST_ROWS], series=series)


def _shown_report(
    request: HttpRequest, member: Membership, pk: int, computed: Computed
) -> dict[str, Any]:
    """The tables by pair have only the chosen pair's rows, and the pooled ones for the charts."""
    pairs = _pairs(with_names(computed.outline, computed.names))
    pair = request.GET["pair"] if request.GET.get("pair") in pairs else next(iter(pairs), "")
    pseudonymous = dict(zip(pairs, _pairs(computed.outline), strict=True))
    results = computed.results(pseudonymous[each] for each in pairs if each in (pairs[0], pair))
    named = with_names(results, computed.names)
    tables = {table.key: table for table in named.tables}
    names = request.GET.get("names") == "1"
    as_shown = _exports(request, member, pk, names=True)
    shown = {key: show(table, as_shown) for key, table in tables.items() if table.rows}
    charts = list(map(_first_bars, campaign_charts(named)))
    return {
        "report": named,
        "tables": shown,
        "pairs": pairs,
        "pair": pair,
        "details": [show(tables[key].part(pair), as_shown) for key in _OF_A_PAIR],
        "others": [each for key, each in shown.items() if key not in _PLACED],
        "matrix": _matrix(tables["confusion"].part(pair)),
        "drawn": [(chart, as_shown(f"{chart.key}.svg")) for chart in charts],
        "charts": msgspec.to_builtins(charts),
        "methods": campaign_methods(results),
        "downloads": downloads(CAMPAIGN_FILES, _exports(request, member, pk, names=names)),
        "names": names,
        "pseudonyms": ", ".join(f"{key} is {name}" for key, name in computed.names.items()),
    }


@page(Role.REVIEWER)
def report(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    campaign = find_campaign(member, pk)
    form = ScopeForm(request.GET)
    result = for_page(member, report_of(campaign, form.scope()))
    context = {"pool": campaign, "form": form, "result": result}
    if result.value:
        context |= _shown_report(request, member, pk, result.value)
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
