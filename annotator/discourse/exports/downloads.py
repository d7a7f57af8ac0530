"""What the pages and the API both send."""

import json

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404

from annotator.accounts.models import Membership
from annotator.discourse.exports.forms import ExcerptForm, SetForm
from annotator.discourse.exports.selecting import select_graph
from annotator.discourse.models import StoredGraph
from annotator.discourse.permissions import visible_graphs
from annotator.errors import UserError
from annotator.formats.exporting import Selection
from annotator.site.downloads import download_pieces

LEFT_OUT_HEADER = "Blocktalk-Left-Out"


def find_graph(member: Membership, pk: int) -> StoredGraph:
    return get_object_or_404(visible_graphs(member).select_related("game__project", "owner"), pk=pk)


def chosen_excerpt(stored: StoredGraph, form: ExcerptForm) -> Selection:
    if not form.is_valid():
        raise UserError(form.problem())
    return select_graph(stored, form.cleaned_data["first"], form.cleaned_data["last"])


def set_name(member: Membership, form: SetForm) -> str:
    chosen = (str(value) for value in form.filters().values() if value)
    return " ".join([member.project.slug, *chosen, "graphs"])


def send(selection: Selection, to: str, name: str) -> StreamingHttpResponse:
    export = selection.export(to)
    pieces, extension = export.packed()
    response = download_pieces(pieces, name, extension)
    response[LEFT_OUT_HEADER] = json.dumps(export.left_out)
    return response
