"""Each page lists the formats with what they would leave out. With `?to=`, it sends the file."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from annotator.accounts.access import page
from annotator.accounts.models import Membership, Role
from annotator.discourse.exports.downloads import (
    chosen_excerpt,
    chosen_graphs,
    find_graph,
    send,
    set_name,
)
from annotator.discourse.exports.forms import ExcerptForm, SetForm
from annotator.discourse.exports.selecting import select_graphs
from annotator.discourse.standing import unfinished
from annotator.errors import UserError
from annotator.formats.exporting import Selection
from annotator.formats.registry import WRITERS


def _formats(selection: Selection) -> list[dict[str, object]]:
    return [
        {"to": to, "writer": writer, "left_out": selection.left_out(to)}
        for to, writer in WRITERS.items()
    ]


@page(Role.ANNOTATOR)
def export_graphs(request: HttpRequest, member: Membership) -> HttpResponseBase:
    form = SetForm(request.GET, member)
    try:
        graphs = chosen_graphs(member, form)
    except UserError as error:
        refusal = {"form": form, "problem": error}
        return render(request, "discourse/export_graphs.html", refusal, status=400)
    selection = select_graphs(member.project, graphs)
    if selection.parts and form.cleaned_data["to"]:
        return send(selection, form.cleaned_data["to"], set_name(member, form))
    context = {
        "form": form,
        "parts": selection.parts,
        "count": selection.count,
        "unfinished": unfinished(graphs).count(),
        "formats": _formats(selection),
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
    context["formats"] = _formats(selection)
    return render(request, "discourse/export_graph.html", context)
