"""The page and the API route that plan a study's size."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI, page
from annotator.accounts.models import Membership, Role
from annotator.errors import UserError
from annotator.jobs.result_pages import for_page
from annotator.site.schema import form_parameters
from evaluation.reports.planning.forms import WishForm
from evaluation.reports.planning.plans import Plan, sizes_table
from evaluation.reports.planning.stored import plan_of
from evaluation.reports.shown_tables import show
from evaluation.studies.selectors import find_study


@page(Role.MANAGER)
def plan(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = find_study(member.project, pk)
    form = WishForm(study, request.GET)
    context: dict[str, Any] = {"study": study, "form": form}
    if form.is_valid():
        try:
            context["result"] = for_page(member, plan_of(study, form.wish()))
        except UserError as error:
            context["error"] = str(error)
    if found := context.get("result") and context["result"].value:
        context |= {"plan": found, "shown": found.sizes and show(sizes_table(found))}
        form["difference"].help_text = f"In {found.unit}."
    return render(request, "reports/planning.html", context)


class StudyPlan(ProjectAPI):
    role = Role.MANAGER

    @extend_schema(
        summary="The difference that a study can find, and the size and cost for another",
        parameters=form_parameters(WishForm),
        responses=Plan,
    )
    def get(self, request: Request, pk: int) -> Response:
        study = find_study(self.project, pk)
        return Response(plan_of(study, WishForm(study, request.query_params).wish()).value())
