"""The page and the API route on which a manager chooses among imported graphs."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI, page, url
from annotator.accounts.models import Membership, Role
from annotator.discourse.models import StoredGraph
from annotator.library.choosing import (
    ChoiceMade,
    GameGraphs,
    GraphChoice,
    choose_graphs,
    games_with_several,
    graphs_of_games,
    shared_files,
)
from annotator.site.api import PAGING, Page, body, paginate
from annotator.site.forms import from_fields
from annotator.wording import counted


def _choose(request: HttpRequest, member: Membership) -> HttpResponse:
    """The list of rules has values such as `imported:first` and `file:dev.json`."""
    field, _, value = request.POST.get("rule", "").partition(":")
    given = {field: value} if field else {"graphs": request.POST.getlist("graph")}
    choice = from_fields(request.POST, GraphChoice, **given)
    made = choose_graphs(member=member, choice=choice, request=request)
    if choice.graphs:
        graph = StoredGraph.objects.defer("data").get(pk=choice.graphs[0])
        which = f"The graph from {graph.label} counts now in {graph.game}"
        messages.success(request, f"{which}, and no import will displace it.")
        if "to_game" in request.POST:
            return redirect(url("game", member.project, graph.game_id))
    else:
        games = counted(made.games, "game")
        messages.success(request, f"You chose for {games}, which changed {made.changed:,} of them.")
    return redirect(request.get_full_path())


@page(Role.MANAGER, "GET", "POST")
def choice_page(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":
        return _choose(request, member)
    games = Paginator(games_with_several(member.project), 25).get_page(request.GET.get("page"))
    context = {
        "page": games,
        "games": graphs_of_games(games),
        "files": shared_files(member.project).items(),
    }
    return render(request, "corpus/choose_graphs.html", context)


class GameGraphsPage(Page[GameGraphs]):
    pass


class ImportedGraphs(ProjectAPI):
    role = Role.REVIEWER
    write_role = Role.MANAGER

    @extend_schema(
        summary="The games that have several imported graphs, and which one counts",
        parameters=PAGING,
        responses=GameGraphsPage,
    )
    def get(self, request: Request) -> Response:
        reply = paginate(request, games_with_several(self.project))
        reply.data.results = graphs_of_games(reply.data.results)
        return reply

    @extend_schema(
        summary="Choose which imported graphs count", request=GraphChoice, responses=ChoiceMade
    )
    def post(self, request: Request) -> Response:
        choice = body(request, GraphChoice)
        return Response(choose_graphs(member=self.member, choice=choice, request=request._request))
