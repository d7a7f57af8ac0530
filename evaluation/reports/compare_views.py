"""Two studies side by side, on a page and in the API."""

from typing import Any

import msgspec
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI, page
from annotator.accounts.models import Membership, Role
from annotator.errors import UserError
from annotator.jobs.result_pages import for_page
from evaluation.reports.comparing import comparable_with, comparison_files, comparison_of
from evaluation.reports.reporting import download_file
from evaluation.reports.shown_tables import downloads, on_this_page, show
from evaluation.stats.study_comparison import Comparison
from evaluation.studies.selectors import find_study


def _laid_out(request: HttpRequest, comparison: Comparison) -> dict[str, Any]:
    files = comparison_files(comparison)
    address = on_this_page(request)
    charts = {chart.key: chart for chart in files.document.charts}
    return {
        "comparison": comparison,
        "tables": [
            (show(each, address, folded=each.section == "differences"), charts.get(each.key))
            for each in comparison.tables
        ],
        "charts": msgspec.to_builtins(files.document.charts),
        "downloads": downloads(files.files, address),
    }


@page(Role.REVIEWER)
def compare(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = find_study(member.project, pk)
    other = request.GET.get("with", "")
    context: dict[str, Any] = {"study": study, "others": comparable_with(study), "chosen": other}
    try:
        if other:
            wanted = comparison_of(study, other)
            if file := request.GET.get("download"):
                return download_file(comparison_files(wanted.value()), file)
            context["result"] = result = for_page(member, wanted)
            if result.value:
                context |= _laid_out(request, result.value)
    except UserError as error:
        context["fault"] = str(error)
    return render(request, "reports/compare.html", context)


class StudyComparison(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(
        summary="This study beside another, and what differs between their designs",
        parameters=[
            OpenApiParameter("with", int, required=True, description="The other study's id."),
            OpenApiParameter(
                "download",
                str,
                description="A file in place of the JSON: statistics.csv, statistics.xlsx, "
                "tables.tex, charts.zip, or a table's key with `.csv` or `.svg`.",
            ),
        ],
        responses=Comparison,
    )
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        study = find_study(self.project, pk)
        comparison = comparison_of(study, request.query_params.get("with", "")).value()
        if file := request.query_params.get("download"):
            return download_file(comparison_files(comparison), file)
        return Response(comparison)
