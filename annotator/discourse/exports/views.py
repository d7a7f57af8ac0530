"""Each page lists the formats with what they would leave out. With `?to=`, it sends the file."""

from collections.abc import Mapping
from functools import partial

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from annotator.accounts.access import page
from annotator.accounts.models import Membership, Role
from annotator.discourse.exports.downloads import (
    chosen_excerpt,
    find_graph,
    send,
    set_name,
)
from annotator.discourse.exports.forms import ExcerptForm, SetForm
from annotator.discourse.exports.sets import file_of, send_set, summary_of
from annotator.discourse.standing import unfinished
from annotator.errors import UserError
from annotator.formats.registry import WRITERS
from annotator.jobs.result_pages import Showing, for_page, send_when_ready


def _formats(left_out: Mapping[str, list[str]]) -> list[dict[str, object]]:
    return [
        {"to": to, "writer": writer, "left_out": left_out.get(to)} for to, writer in WRITERS.items()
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
    context = {
        "form": form,
        "result": result,
        "parts": list(result.value.parts.items()) if result.value else [],
        "count": count,
        "unfinished": unfinished(graphs).count(),
        "formats": _formats(result.value.left_out if result.value else {}),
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
    context["formats"] = _formats(selection.left_out_by_format(WRITERS))
    return render(request, "discourse/export_graph.html", context)
