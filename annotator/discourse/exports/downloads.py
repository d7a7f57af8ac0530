"""What the pages and the API both send."""

import json

from django.http import StreamingHttpResponse

from annotator.accounts.models import Membership
from annotator.discourse.exports.forms import ExcerptForm, SetForm
from annotator.discourse.exports.selecting import select_graph
from annotator.discourse.models import StoredGraph
from annotator.formats.exporting import Selection
from annotator.site.downloads import download_pieces
from annotator.site.forms import cleaned

LEFT_OUT_HEADER = "Blocktalk-Left-Out"


def chosen_excerpt(stored: StoredGraph, form: ExcerptForm) -> Selection:
    chosen = cleaned(form)
    return select_graph(stored, chosen["first"], chosen["last"])


def set_name(member: Membership, form: SetForm) -> str:
    chosen = (str(value) for value in form.filters().values() if value)
    return " ".join([member.project.slug, *chosen, "graphs"])


def send(selection: Selection, to: str, name: str) -> StreamingHttpResponse:
    export = selection.export(to)
    pieces, extension = export.packed()
    response = download_pieces(pieces, name, extension)
    response[LEFT_OUT_HEADER] = json.dumps(export.left_out)
    return response
