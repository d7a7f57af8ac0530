"""Pages for comparing parsers, and for uploading another's predictions."""

import msgspec
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import urlencode

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.discourse.models import UploadedParser
from annotator.errors import UserError
from annotator.jobs.views import job_list
from annotator.site.downloads import download
from annotator.site.forms import posted
from evaluation.reports.discourse.parser_page import parser_charts, reliability_lines, shown_tables
from evaluation.reports.discourse.parser_report import CONVENTIONS, ParserReport
from evaluation.reports.files.svg import chart_svg
from parser_worker.comparing.forms import ComparisonForm, PredictionsForm
from parser_worker.comparing.predictions import upload_predictions
from parser_worker.models import Comparison, TrainedWeights
from parser_worker.tasks import queue_comparison

_LISTED = 50
_HEADLINES = ("scores", "unseen", "predicted", "differences")


@page(Role.MANAGER, "GET", "POST")
def comparisons(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    form = ComparisonForm(project, posted(request), request.GET.getlist("parser"))
    if form.is_valid():
        try:
            return redirect(url("comparison", project, queue_comparison(member=member, plan=form.plan()).pk))
        except UserError as error:
            form.add_error(None, str(error))
    earlier = Comparison.objects.filter(project=project).select_related("job").defer("data").order_by("-pk")
    return render(request, "models/comparisons.html", {"form": form, "earlier": earlier[:_LISTED]})


def _download(wanted: str, name: str, report: ParserReport, convention: str) -> HttpResponse:
    if wanted == "json":
        return download(msgspec.json.format(msgspec.json.encode(report)), name, "json")
    if table := next((table for table in report.tables if table.name == wanted), None):
        return download(table.csv(), f"{name} {wanted}", "csv")
    if chart := next((chart for chart in parser_charts(report, convention) if chart.key == wanted), None):
        return download(chart_svg(chart, demo=False), f"{name} {wanted} {convention}", "svg")
    raise Http404


@page(Role.MANAGER)
def comparison(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    shown = get_object_or_404(Comparison, project=member.project, pk=pk)
    report, convention = shown.report, request.GET.get("convention", CONVENTIONS[0])
    if convention not in CONVENTIONS:
        raise Http404
    if report is None:
        jobs = job_list([shown.job] if shown.job else [])
        return render(request, "models/comparison.html", {"comparison": shown, "jobs": jobs})
    if wanted := request.GET.get("download"):
        return _download(wanted, f"comparison {pk}", report, convention)
    tables, charts = shown_tables(report, convention), parser_charts(report, convention)
    context = {
        "comparison": shown,
        "report": report,
        "convention": convention,
        "weights": TrainedWeights.objects.filter(comparison=shown).first(),
        "headlines": [tables[name] for name in _HEADLINES if name in tables],
        "details": list(zip(charts, (tables["by-type"], tables["by-distance"]), strict=True)),
        "reliability": tables["reliability"],
        "charts": msgspec.to_builtins(charts),
        "lines": reliability_lines(report, convention),
    }
    return render(request, "models/comparison.html", context)


@page(Role.MANAGER, "GET", "POST")
def upload(request: HttpRequest, member: Membership) -> HttpResponse:
    form = PredictionsForm(member.project, posted(request))
    if form.is_valid():
        try:
            report = upload_predictions(member=member, files=request.FILES.getlist("files"), **form.cleaned_data)
        except UserError as error:
            form.add_error(None, str(error))
        else:
            messages.add_message(request, messages.WARNING if report.left_out else messages.SUCCESS, str(report))
            return redirect(f"{url('comparisons', member.project)}?{urlencode({'parser': report.name})}")
    return render(request, "models/upload.html", {"form": form})


@page(Role.MANAGER, "POST")
def delete_upload(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    parser = get_object_or_404(UploadedParser, project=member.project, pk=pk)
    parser.delete()
    messages.success(request, f"{parser}’s predictions are deleted. Graphs and comparisons made from them stay.")
    return redirect(url("models", member.project))
