"""Every system's outputs side by side: a list, and one scenario with its dialogue and its world."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI, page, url
from annotator.accounts.models import Membership, Role
from annotator.errors import UserError
from annotator.jobs.result_pages import Showing, for_page
from annotator.searching import HOW_TO_SEARCH
from annotator.site.api import PAGING, Page, paginate
from annotator.site.forms import from_fields
from evaluation.protocol.sampling import STAGES
from evaluation.protocol.turn_fields import output_fields, turn_fields
from evaluation.reports.browsing import (
    Search,
    found_by,
    in_order,
    last_message,
    outputs_for,
    with_games,
)
from evaluation.reports.shown_outputs import acts_for_viewer, output_of
from evaluation.studies.models import Scenario, Study
from evaluation.studies.selectors import find_study

PAGE = 25


@dataclass(frozen=True)
class _Listing:
    search: Search
    keys: "Sequence[int] | QuerySet[Scenario, int]"
    result: Showing[list[int]] | None = None  # if the outputs had to be read
    fault: str = ""


def _search(study: Study, query: QueryDict) -> Search:
    search = from_fields(query, Search)
    if search.system and search.system not in [each.name for each in study.design.systems]:
        raise UserError(f"There is no system “{search.system}” here.")
    return search


def _listing(member: Membership, study: Study, query: QueryDict) -> _Listing:
    try:
        search, fault = _search(study, query), ""
    except UserError as error:
        search, fault = Search(), str(error)
    if not search.reads_outputs:
        return _Listing(search, in_order(study, search).values_list("pk", flat=True), None, fault)
    result = for_page(member, found_by(study, search))
    return _Listing(search, result.value or [], result)


@page(Role.REVIEWER)
def scenarios(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = find_study(member.project, pk)
    listing = _listing(member, study, request.GET)
    shown = Paginator(listing.keys, PAGE).get_page(request.GET.get("page"))
    found = with_games(study, list(shown))
    role = study.design.role
    rows = [
        {
            "scenario": scenario,
            "said": last_message(scenario),
            "outputs": [None if text is None else output_of(role, text) for text in own.values()],
        }
        for scenario, own in zip(found, outputs_for(study, found), strict=True)
    ]
    context = {
        "study": study,
        "search": listing.search,
        "result": listing.result,
        "is_ready": listing.result is None or listing.result.value is not None,
        "fault": listing.fault,
        "how": HOW_TO_SEARCH,
        "stages": STAGES,
        "page": shown,
        "rows": rows,
    }
    return render(request, "reports/browse.html", context)


def _place(listing: _Listing, scenario: Scenario) -> tuple[int | None, int]:
    """Where it is among those listed, from 0, and how many they are."""
    keys = listing.keys
    if not isinstance(keys, QuerySet):
        return keys.index(scenario.pk) if scenario.pk in keys else None, len(keys)
    before = keys.filter(item__position__lt=scenario.item.position)
    return before.count() if keys.filter(pk=scenario.pk).exists() else None, keys.count()


@page(Role.REVIEWER)
def scenario(request: HttpRequest, member: Membership, pk: int, scenario: int) -> HttpResponse:
    study = find_study(member.project, pk)
    listed_at = url("study-browse", member.project, pk)
    found = with_games(study, [scenario])
    if not found:
        messages.info(request, "That scenario is not in the study. It may have been sampled again.")
        return redirect(listed_at)
    [shown] = found
    [outputs] = outputs_for(study, found)
    listing = _listing(member, study, request.GET)
    place, total = _place(listing, shown)
    query = request.GET.copy()
    query.pop("page", None)
    links = {}
    for name, step in (("previous", -1), ("next", 1)):
        if place is not None and 0 <= place + step < total:
            address = url("study-browse-scenario", member.project, pk, listing.keys[place + step])
            links[name] = f"{address}?{query.urlencode()}"
    query["page"] = str((place or 0) // PAGE + 1)
    design = study.design
    scene = shown.scene(design, whole=True)
    given = {system: text for system, text in outputs.items() if text is not None}
    acts = acts_for_viewer(given, scene) if design.role == "builder" and scene.arena else []
    effects = {act["title"]: act["summary"] for act in acts}
    context = {
        "study": study,
        "scenario": shown,
        "scene": msgspec.to_builtins(scene),
        "acts": acts,
        "no_world": scene.arena is None,
        "outputs": [
            (system, None if text is None else output_of(design.role, text), effects.get(system))
            for system, text in outputs.items()
        ],
        "place": None if place is None else place + 1,
        "total": total,
        "list": f"{listed_at}?{query.urlencode()}",
    }
    return render(request, "reports/browse_scenario.html", context | links)


class SideBySidePage(Page[dict[str, Any]]):
    pass


class SideBySide(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(
        summary="Each scenario of a study, with every system's output",
        description="A row has `game`, its `utterance`, `run` or `message`, `stage`, and `outputs` "
        "by system. An output has `text`, and a Builder's has `moves` too. A missing one is null.",
        parameters=[
            *PAGING,
            OpenApiParameter("q", str, description=HOW_TO_SEARCH),
            OpenApiParameter("system", str, description="Look for `q` only in its outputs."),
            OpenApiParameter("stage", str, enum=STAGES),
            OpenApiParameter("only", str, enum=["shared", "missing"]),
        ],
        responses=SideBySidePage,
    )
    def get(self, request: Request, pk: int) -> Response:
        study = find_study(self.project, pk)
        search = _search(study, request.query_params)
        every = in_order(study, search).values_list("pk", flat=True)
        response = paginate(
            request, found_by(study, search).value() if search.reads_outputs else every
        )
        found = with_games(study, response.data.results)
        role = study.design.role
        response.data.results = [
            {
                "game": each.item.game.name,
                **turn_fields(role, each.utterance),
                "stage": each.stage,
                "outputs": {
                    system: None if text is None else output_fields(role, text)
                    for system, text in own.items()
                },
            }
            for each, own in zip(found, outputs_for(study, found), strict=True)
        ]
        return response
