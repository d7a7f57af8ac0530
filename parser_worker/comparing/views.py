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
from annotator.site.forms import posted
from evaluation.reports.discourse.keyed import keyed_comparison
from evaluation.reports.discourse.parser_page import (
    convention_notes,
    parser_charts,
    parser_document,
    reliability_lines,
    shown_tables,
)
from evaluation.reports.files.publication import Finished
from evaluation.reports.reporting import download_file
from evaluation.reports.shown_tables import downloads, on_this_page, show
from evaluation.stats.parser_report import CONVENTIONS
from parser_worker.comparing.forms import ComparisonForm, PredictionsForm
from parser_worker.comparing.predictions import upload_predictions
from parser_worker.models import Comparison, TrainedWeights
from parser_worker.tasks import queue_comparison

_LISTED = 50
_HEADLINES = ("scores", "unseen", "predicted", "differences")


@page(Role.MANAGER, "GET", "POST")
def comparisons(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    ticked = request.GET.getlist("parser")
    form = ComparisonForm(project, posted(request), ticked, request.GET.get("corpus", ""))
    if form.is_valid():
        try:
            made = queue_comparison(member=member, plan=form.plan())
            return redirect(url("comparison", project, made.pk))
        except UserError as error:
            form.add_error(None, str(error))
    newest = Comparison.objects.filter(project=project).order_by("-pk")
    earlier = newest.select_related("job").defer("data")[:_LISTED]
    return render(request, "models/comparisons.html", {"form": form, "earlier": earlier})


@page(Role.MANAGER)
def comparison(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    with_job = Comparison.objects.select_related("job")  # so that both are of one moment
    shown = get_object_or_404(with_job, project=member.project, pk=pk)
    report = shown.report
    convention = request.GET.get("convention", CONVENTIONS[0])
    if convention not in CONVENTIONS:
        raise Http404
    if report is None:
        jobs = job_list([shown.job] if shown.job else [])
        return render(request, "models/comparison.html", {"comparison": shown, "jobs": jobs})
    document = parser_document(report, shown.title, shown.about)
    source = Finished(f"comparison {pk}", keyed_comparison(report), document)
    if file := request.GET.get("download"):
        return download_file(source, file)
    address = on_this_page(request)
    tables = {table.key: show(table, address) for table in shown_tables(report, convention)}
    charts = parser_charts(report, convention)
    context = {
        "comparison": shown,
        "report": report,
        "convention": convention,
        "convention_note": convention_notes(report)[convention],
        "weights": TrainedWeights.objects.filter(comparison=shown).first(),
        "headlines": [tables[name] for name in _HEADLINES if name in tables],
        "details": [(c, address(f"{c.key}.svg"), tables[key]) for key, c in charts.items()],
        "reliability": tables["reliability"],
        "downloads": downloads(source.files, address),
        "charts": msgspec.to_builtins(list(charts.values())),
        "lines": reliability_lines(report, convention),
    }
    return render(request, "models/comparison.html", context)


@page(Role.MANAGER, "GET", "POST")
def upload(request: HttpRequest, member: Membership) -> HttpResponse:
    form = PredictionsForm(member.project, posted(request))
    if form.is_valid():
        files = request.FILES.getlist("files")
        try:
            report = upload_predictions(member=member, files=files, **form.cleaned_data)
        except UserError as error:
            form.add_error(None, str(error))
        else:
            level = messages.WARNING if report.left_out else messages.SUCCESS
            messages.add_message(request, level, str(report))
            query = urlencode({"parser": report.name})
            return redirect(f"{url('comparisons', member.project)}?{query}")
    return render(request, "models/upload.html", {"form": form})


@page(Role.MANAGER, "POST")
def delete_upload(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    parser = get_object_or_404(UploadedParser, project=member.project, pk=pk)
    parser.delete()
    kept = "Graphs and comparisons made from them stay."
    messages.success(request, f"{parser}’s predictions are deleted. {kept}")
    return redirect(url("models", member.project))
