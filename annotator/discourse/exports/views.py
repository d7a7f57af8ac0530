"""Each page lists the formats with what they would leave out. With `?to=`, it sends the file."""

from collections.abc import Mapping
from functools import partial

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from annotator.accounts.access import page
from annotator.accounts.models import Membership, Role
from annotator.discourse.editing import find_graph
from annotator.discourse.exports.downloads import chosen_excerpt, send, set_name
from annotator.discourse.exports.forms import ExcerptForm, SetForm
from annotator.discourse.exports.sets import Summary, file_of, send_set, summary_of
from annotator.discourse.standing import unfinished
from annotator.errors import UserError
from annotator.formats.registry import WRITERS
from annotator.jobs.result_pages import Showing, for_page, send_when_ready


def _formats(left_out: Mapping[str, list[str]], *, has_labels: bool) -> list[dict[str, object]]:
    return [
        {"to": to, "writer": writer, "left_out": left_out.get(to)}
        for to, writer in WRITERS.items()
        if has_labels or not writer.is_table
    ]


@page(Role.ANNOTATOR)
def export_graphs(request: HttpRequest, member: Membership) -> HttpResponseBase:
    form = SetForm(request.GET, member)
    try:
        choice = form.choice()
    except UserError as error:
        refusal = {"form": form, "problem": error}
        return render(request, "discourse/export_graphs.html", refusal, status=400)
    graphs = choice.graphs(member.project)
    count = graphs.count()
    if count and (to := form.cleaned_data["to"]):
        sent = partial(send_set, name=set_name(member, form))
        file = file_of(member.project, choice, to)
        # An annotator cannot follow a job, and waits instead. They have only their own graphs.
        return send_when_ready(request, member, file, sent) if member.reviews else sent(file.open())
    summary = summary_of(member.project, choice)
    result = for_page(member, summary) if member.reviews else Showing(summary.value())
    counted = result.value or Summary({}, {}, has_labels=True)
    context = {
        "form": form,
        "result": result,
        "parts": list(counted.parts.items()),
        "count": count,
        "unfinished": unfinished(graphs).count(),
        "formats": _formats(counted.left_out, has_labels=counted.has_labels),
    }
    return render(request, "discourse/export_graphs.html", context)


@page(Role.ANNOTATOR)
def export_graph(request: HttpRequest, member: Membership, pk: int) -> HttpResponseBase:
    stored = find_graph(member, pk)
    form = ExcerptForm(request.GET)
    context: dict[str, object] = {"stored": stored, "form": form}
    try:
        selection = chosen_excerpt(stored, form)
    except UserError as error:
        context["problem"] = error
        return render(request, "discourse/export_graph.html", context, status=400)
    if form.cleaned_data["to"]:
        return send(selection, form.cleaned_data["to"], stored.game.dialogue_id)
    left_out = selection.left_out_by_format(WRITERS)
    context["formats"] = _formats(left_out, has_labels=selection.has_labels)
    return render(request, "discourse/export_graph.html", context)
