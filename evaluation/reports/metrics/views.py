from base64 import b64encode
from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.accounts.access import page
from annotator.accounts.models import Membership, Role
from annotator.errors import UserError
from annotator.jobs.result_pages import for_page
from annotator.world.turns import Player
from evaluation.protocol.output_files import OtherRoleError
from evaluation.reports.files.sheets import json_file
from evaluation.reports.metrics.figures import UtteranceMetrics
from evaluation.reports.metrics.stored import metrics_of, metrics_of_file
from evaluation.reports.metrics.tables import (
    NO_JUDGMENT,
    acceptance_tables,
    comparison_tables,
    heading,
    metrics_csv,
    tracking_tables,
)
from evaluation.reports.shown_tables import show
from evaluation.studies.selectors import find_study
from evaluation.studies.uploads import Upload

OUTPUTS: dict[Player, str] = {
    "architect": "an Architect's utterances",
    "builder": "a Builder's moves or questions",
}


def _downloads(metrics: UtteranceMetrics, name: str) -> Iterator[tuple[str, str, str]]:
    """They are part of the page, because an uploaded file is not kept."""
    stem = f"demo {name[:60]}" if metrics.demo else name[:60]
    for ending, kind, data in (
        ("csv", "text/csv", metrics_csv(metrics)),
        ("json", "application/json", json_file(metrics)),
    ):
        yield ending, f"{stem} metrics.{ending}", f"data:{kind};base64,{b64encode(data).decode()}"


def _context(metrics: UtteranceMetrics, name: str) -> dict[str, Any]:
    shown = [(heading(each), [*map(show, comparison_tables(each))]) for each in metrics.comparisons]
    return {
        "metrics": metrics,
        "disclaimer": NO_JUDGMENT,
        "comparisons": shown,
        "tracking": [*map(show, tracking_tables(metrics))],
        "acceptance": [*map(show, acceptance_tables(metrics))],
        "downloads": list(_downloads(metrics, name)),
    }


def sent_file(request: Any) -> Upload:
    if not (files := request.FILES.getlist("file")):
        raise UserError("Choose a file of outputs, and send it as the form field `file`.")
    return Upload.of(files[0])


def sent_role(fields: Any) -> Player:
    given = fields.get("role") or "architect"
    for role in OUTPUTS:
        if role == given:
            return role
    raise UserError("The field `role` must be `architect` or `builder`.")


@page(Role.REVIEWER)
def study_metrics(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = find_study(member.project, pk)
    found = for_page(member, metrics_of(study))
    context = {"study": study, "result": found}
    if found.value:
        context |= _context(found.value, study.name)
    return render(request, "reports/metrics/study.html", context)


@page(Role.REVIEWER, "GET", "HEAD", "POST")
def file_metrics(request: HttpRequest, member: Membership) -> HttpResponse:
    context: dict[str, Any] = {}
    role = request.POST.get("role", request.GET.get("role"))
    corpus = request.POST.get("corpus", "")
    if request.method == "POST":
        try:
            upload = sent_file(request)
            metrics = metrics_of_file(member.project, upload, corpus, sent_role(request.POST))
            context = {"file": upload.name, **_context(metrics, upload.name)}
        except OtherRoleError as error:
            role = error.role
            cure = "The form is now set to score those, so choose the file again."
            context = {"error": f"{upload.name} holds {OUTPUTS[role]}. {cure}"}
        except UserError as error:
            context = {"error": str(error)}
    status = 400 if "error" in context else 200
    corpora = member.project.corpora.filter(demo=None).order_by("name")
    context |= {"corpus": corpus, "corpora": corpora, "role": role, "roles": OUTPUTS}
    return render(request, "reports/metrics/file.html", context, status=status)
