from collections.abc import Sequence

from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.corpus.models import Game
from annotator.discourse.models import StoredGraph
from annotator.discourse.parser_choices import parser_choices
from annotator.discourse.permissions import visible_graphs
from annotator.discourse.standing import dealt, standing, unfinished
from annotator.formats.registry import READABLE
from annotator.jobs.models import Job
from annotator.jobs.queueing import enqueue
from annotator.jobs.views import job_list
from annotator.library.choosing import graphs_of_games
from annotator.library.forms import SearchForm
from annotator.library.questions import open_questions
from annotator.library.selectors import browse_games, corpus_stats, shared_roles
from annotator.library.snippets import find_snippets
from annotator.library.tasks import run_fetch, run_import, take_upload
from annotator.sdrt.gaps import Gap, find_gaps, unannotated_moves
from annotator.searching import HOW_TO_SEARCH
from annotator.world.game import Event

_MOST_SUGGESTED = 500  # targets, of which a corpus may have one for each game


@page(Role.REVIEWER)
def games(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    form = SearchForm(project, request.GET)
    found: QuerySet[Game] = Game.objects.none()
    if form.is_valid():
        found = browse_games(project, **form.cleaned_data)
    query = form.cleaned_data.get("q")
    rows = Paginator(found.defer(None) if query else found, 50).get_page(request.GET.get("page"))
    snippets = [find_snippets(game.version.events, query) if query else [] for game in rows]
    corpus = form.cleaned_data.get("corpus")
    split = form.cleaned_data.get("split", "")
    real = [each for each in form.corpora if corpus or not each.demo_id]
    has_world = any(each.arena for each in form.corpora)
    if not has_world and not form.cleaned_data.get("target"):
        del form.fields["target"]
    targets = project.targets.filter(pk__in=project.games.of_corpus(corpus).values("target"))
    context = {
        "form": form,
        "page": rows,
        "rows": list(zip(rows, snippets, strict=True)),
        "how_to_search": HOW_TO_SEARCH,
        "imported": project.games.real().exists(),
        "stats": corpus_stats(project, corpus, split),
        "roles": shared_roles(real),
        "several": len(real) > 1,
        "has_world": has_world,
        "has_labels": any(game.labels for game in rows),
        "targets": targets.order_by("name").values_list("name", flat=True)[:_MOST_SUGGESTED],
    }
    return render(request, "corpus/games.html", context)


def _differences(stored: StoredGraph, events: Sequence[Event]) -> tuple[list[Gap], int]:
    if stored.source != StoredGraph.Source.IMPORT:
        return [], 0
    graph = stored.graph
    return find_gaps(graph, events), unannotated_moves(graph, events)


@page(Role.REVIEWER)
def game(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    games = member.project.games.select_related("current", "target", "corpus")
    shown = get_object_or_404(games, pk=pk)
    parses = member.project.jobs.filter(route=["game", pk]).order_by("pk")
    just_failed = Q(state=Job.State.FAILED, pk__in=parses.reverse().values("pk")[:1])
    jobs = job_list(parses.filter(Q(state__in=Job.ACTIVE) | just_failed))
    events = shown.version.events
    visible = visible_graphs(member).filter(game=shown)
    imported = graphs_of_games([shown])[0].graphs
    rivals = {graph.id: graph for graph in imported if len(imported) > 1}
    graphs = [
        (stored, rivals.get(stored.pk), *_differences(stored, events))
        for stored in visible.select_related("owner").order_by("pk")
    ]
    predicted = set(shown.predictions.values_list("parser", flat=True))
    choices = parser_choices(member.project)
    parsers = [each for each in choices if not each.uploaded or each.uploaded.pk in predicted]
    context = {
        "game": shown,
        "graphs": graphs,
        "standing": set(standing(visible, by_file=True).values_list("pk", flat=True)),
        "unfinished": set(unfinished(visible).values_list("pk", flat=True)),
        "withheld": dealt(shown.graphs.all()).count() - len(graphs),
        "parsers": parsers,
        "jobs": jobs,
    }
    return render(request, "corpus/game.html", context)


@page(Role.MANAGER, "GET", "POST")
def import_page(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        if "fetch" in request.POST:
            title = "Fetch the MDC and the MSDC"
            enqueue(run_fetch, {}, project=project, title=title, by=member.user, route=["games"])
        elif "fetch-iglu" in request.POST:
            title = "Fetch IGLU"
            asked = {"iglu": True}
            enqueue(run_fetch, asked, project=project, title=title, by=member.user, route=["games"])
        else:
            files = request.FILES.getlist("files")
            if question := take_upload(member=member, files=files, strict="strict" in request.POST):
                return redirect(url("import-preview", project, question.key))
        return redirect(url("import", project))
    jobs = project.jobs.filter(task__in=[run_import.name, run_fetch.name]).order_by("-pk")[:5]
    context = {"jobs": job_list(jobs), "formats": READABLE, "questions": open_questions(project)}
    return render(request, "corpus/import.html", context)
