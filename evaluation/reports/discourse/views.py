from collections import Counter
from collections.abc import Sequence
from typing import Any

import msgspec
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from msgspec.structs import replace

from annotator.accounts.access import page
from annotator.accounts.models import Membership, Role
from annotator.discourse.campaigns.selectors import find_campaign
from annotator.discourse.models import Campaign, StoredGraph
from annotator.discourse.permissions import visible_graphs
from annotator.discourse.standing import unfinished
from annotator.searching import HOW_TO_SEARCH
from annotator.site.downloads import download
from annotator.site.forms import cleaned
from evaluation.reports.discourse.forms import CasesForm, GraphSetForm, LinkForm, ScopeForm
from evaluation.reports.discourse.links import links_csv, search_links
from evaluation.reports.discourse.paper_tables import paper_tables
from evaluation.reports.discourse.report import Disagreement, campaign_report, find_cases
from evaluation.reports.discourse.tables import GraphColumn, GraphTable, Labels, cell_text

_SHADES = 4
_PLACED = ("agreement", "prefilling", "confusion", "by-type", "by-distance")  # the page lays these out itself


def _download(wanted: str, name: str, whole: object, tables: Sequence[GraphTable]) -> HttpResponse:
    """`json` is everything, and a table's name is that table as CSV."""
    if wanted == "json":
        return download(msgspec.json.format(msgspec.json.encode(whole)), name, "json")
    for table in tables:
        if table.name == wanted:
            return download(table.csv(), f"{name} {table.name}", "csv")
    raise Http404


def _of_pair(table: GraphTable, pair: str) -> GraphTable:
    return replace(table, columns=table.columns[1:], rows=[row for row in table.rows if row["pair"] == pair])


def _with_intervals(table: GraphTable) -> GraphTable:
    """Each interval in one cell, so that the table fits the page."""
    columns = [column for column in table.columns if not column.key.endswith("_high")]
    rows = [dict(row) for row in table.rows]
    for index, low in enumerate(columns):
        if low.key.endswith("_low"):
            high, columns[index] = (
                replace(low, key=low.key.replace("_low", "_high")),
                GraphColumn(low.key, "95% interval"),
            )
            for row in (row for row in rows if row[low.key] is not None):
                row[low.key] = f"{cell_text(row, low)}–{cell_text(row, high)}"
    return replace(table, columns=columns, rows=rows)


def _matrix(table: GraphTable) -> dict[str, Any]:
    """The commonest types first, and no link last. Shades compare the disagreements with one another."""
    counts = {(row["first_type"] or "", row["second_type"] or ""): row["count"] for row in table.rows}
    totals: Counter[str] = Counter()
    for cell, count in counts.items():
        totals.update(dict.fromkeys(filter(None, cell), count))
    names = [*(name for name, _ in totals.most_common()), ""]
    worst = max((count for (first, second), count in counts.items() if first != second), default=1)
    shades = {cell: min(_SHADES, 1 + _SHADES * count // worst) for cell, count in counts.items()}
    rows = [(a, [(b, counts.get((a, b)), "same" if a == b else shades.get((a, b), 0)) for b in names]) for a in names]
    return {"table": table, "names": names, "rows": rows}


def visible_cases(member: Membership, campaign: Campaign, choices: dict[str, Any]) -> list[Disagreement]:
    visible = visible_graphs(member).filter(assignment__item__pool=campaign).values_list("pk", flat=True)
    return find_cases(campaign, visible=set(visible), **choices)


@page(Role.REVIEWER)
def report(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    campaign, form = find_campaign(member, pk), ScopeForm(request.GET)
    made = campaign_report(campaign, **cleaned(form))
    if wanted := request.GET.get("download"):
        scope = [made.start, {None: "", True: "trained on", False: "new"}[made.trained_on]]
        return _download(wanted, " ".join([campaign.name[:80], *scope]), made, made.tables)
    tables = {table.name: table for table in made.tables}
    pairs = [row["pair"] for row in tables["agreement"].rows]
    pair = request.GET["pair"] if request.GET.get("pair") in pairs else next(iter(pairs), "")
    context = {
        "pool": campaign,
        "report": made,
        "form": form,
        "tables": tables,
        "pairs": pairs,
        "pair": pair,
        "agreement": _with_intervals(tables["agreement"]),
        "details": [_of_pair(tables[name], pair) for name in ("by-type", "by-distance")],
        "others": [table for table in made.tables if table.name not in _PLACED and table.rows],
        "matrix": _matrix(_of_pair(tables["confusion"], pair)),
    }
    return render(request, "reports/discourse/report.html", context)


@page(Role.REVIEWER)
def cases(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    campaign, choices = find_campaign(member, pk), cleaned(CasesForm(request.GET))
    found = Paginator(visible_cases(member, campaign, choices), 50).get_page(request.GET.get("page"))
    return render(request, "reports/discourse/cases.html", {"pool": campaign, "page": found, **choices})


@page(Role.REVIEWER)
def graph_tables(request: HttpRequest, member: Membership) -> HttpResponse:
    form = GraphSetForm(member, request.GET)
    made = paper_tables(form.graphs(), Labels(member.project)) if form.is_valid() else None
    if made and (wanted := request.GET.get("download")):
        return _download(wanted, "graphs", made, made.tables)
    return render(request, "reports/discourse/tables.html", {"form": form, "made": made})


@page(Role.REVIEWER)
def link_search(request: HttpRequest, member: Membership) -> HttpResponse:
    form = LinkForm(member, request.GET)
    graphs = form.graphs() if form.is_valid() else StoredGraph.objects.none()
    found = list(search_links(graphs, form.query(), form.labels)) if form.is_valid() else []
    if form.is_valid() and "download" in request.GET:
        return download(links_csv(found), "links", "csv")
    context = {
        "form": form,
        "page": Paginator(found, 50).get_page(request.GET.get("page")),
        "graphs": len({link.graph for link in found}),
        "searched": graphs.count(),
        "unfinished": unfinished(graphs).count(),
        "how_to_search": HOW_TO_SEARCH,
    }
    return render(request, "reports/discourse/links.html", context)
