"""The page of likely mistakes."""

from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import urlencode

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.discourse.models import StoredGraph
from annotator.discourse.permissions import visible_graphs
from annotator.errors import UserError
from annotator.jobs.models import Job
from annotator.jobs.result_pages import download_when_ready
from annotator.jobs.views import job_list
from annotator.site.forms import posted
from parser_worker.mistakes.export import csv_of
from parser_worker.mistakes.forms import MistakesForm
from parser_worker.mistakes.listing import describe, doubts_of
from parser_worker.models import Doubt
from parser_worker.registry import DEFAULT_PARSER, REGISTRY
from parser_worker.retraining.runs import training_problem
from parser_worker.tasks import queue_search, run_search


@page(Role.REVIEWER, "GET", "POST")
def mistakes(request: HttpRequest, member: Membership) -> HttpResponseBase:
    project = member.project
    if request.method == "POST" and not member.manages:
        raise PermissionDenied("Only a manager can start a search.")
    form = MistakesForm(project, posted(request), request.GET.get("corpus", ""))
    if form.is_valid():
        try:
            queue_search(member=member, plan=form.plan())
            return redirect(url("mistakes", project))
        except UserError as error:
            form.add_error(None, str(error))
    dismissed = "dismissed" in request.GET
    if "download" in request.GET:
        name = "dismissed mistakes" if dismissed else "likely mistakes"
        wanted = csv_of(member, dismissed=dismissed)
        return download_when_ready(request, member, wanted, name, "csv")
    job = project.jobs.filter(task=run_search.name, parent=None).order_by("pk").last()
    found = doubts_of(member)
    listed = [each.pk for each in found if each.dismissed == dismissed]
    shown = Paginator(listed, 25).get_page(request.GET.get("page"))
    rows = describe(project, list(shown))
    graphs = (row.doubt.graph for row in rows)
    imported = {graph.game.name for graph in graphs if graph.source == StoredGraph.Source.IMPORT}
    context = {
        "form": form,
        "problem": training_problem(REGISTRY[DEFAULT_PARSER]),
        "page": shown,
        "rows": rows,
        "dismissed": dismissed,
        "open_count": sum(not each.dismissed for each in found),
        "dismissed_count": sum(each.dismissed for each in found),
        "to_correct": urlencode({"dialogue": sorted(imported)}, doseq=True),
        "last_job": job,
        "jobs": job_list([job] if job and job.state != Job.State.DONE else []),
    }
    return render(request, "models/mistakes.html", context)


@page(Role.REVIEWER, "POST")
def dismiss(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    """Or restore. The query string is that of the list, to which it returns."""
    doubt = get_object_or_404(Doubt, graph__in=visible_graphs(member), pk=pk)
    by = None if "restore" in request.POST else member.user
    Doubt.objects.filter(pk=doubt.pk).update(dismissed_by=by)
    row = request.POST.get("row", "")
    place = f"#row-{row}" if row.isdecimal() else ""
    return redirect(f"{url('mistakes', member.project)}?{request.GET.urlencode()}{place}")
