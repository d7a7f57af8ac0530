from base64 import b64encode
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.accounts.access import page
from annotator.accounts.models import Membership, Role
from annotator.errors import UserError
from evaluation.reports.files.sheets import json_file
from evaluation.reports.metrics.scoring import UtteranceMetrics, score_file, score_study
from evaluation.reports.metrics.tables import NO_JUDGMENT, comparison_tables, heading, metrics_csv, tracking_tables
from evaluation.reports.shown_tables import show
from evaluation.studies.selectors import find_study
from evaluation.studies.uploads import Upload


def _context(metrics: UtteranceMetrics, name: str) -> dict[str, Any]:
    """The downloads are part of the page, because an uploaded file is not kept."""
    files = {"csv": ("text/csv", metrics_csv(metrics)), "json": ("application/json", json_file(metrics))}
    shown = [(heading(each), [*map(show, comparison_tables(each))]) for each in metrics.comparisons]
    return {
        "metrics": metrics,
        "disclaimer": NO_JUDGMENT,
        "comparisons": shown,
        "tracking": [*map(show, tracking_tables(metrics))],
        "downloads": [
            (
                ending,
                f"{'demo ' * metrics.demo}{name[:60]} metrics.{ending}",
                f"data:{kind};base64,{b64encode(data).decode()}",
            )
            for ending, (kind, data) in files.items()
        ],
    }


def sent_file(request: Any) -> Upload:
    if not (files := request.FILES.getlist("file")):
        raise UserError("Choose a file of outputs, and send it as the form field `file`.")
    return Upload.of(files[0])


@page(Role.REVIEWER)
def study_metrics(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = find_study(member.project, pk)
    return render(request, "reports/metrics/study.html", {"study": study, **_context(score_study(study), study.name)})


@page(Role.REVIEWER, "GET", "HEAD", "POST")
def file_metrics(request: HttpRequest, member: Membership) -> HttpResponse:
    context: dict[str, Any] = {}
    if request.method == "POST":
        try:
            upload = sent_file(request)
            context = {"file": upload.name, **_context(score_file(member.project, upload), upload.name)}
        except UserError as error:
            context = {"error": str(error)}
    return render(request, "reports/metrics/file.html", context, status=400 if "error" in context else 200)
