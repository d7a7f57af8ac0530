import json

import msgspec
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.discourse.comments import comment_rows
from annotator.discourse.editing import copy_graph, find_graph, live_origin
from annotator.discourse.editor_api import graph_state
from annotator.discourse.graphs import parsed_origin
from annotator.discourse.models import Alternatives, RelationSet
from annotator.discourse.schemes import scheme_of
from annotator.rubrics.asking import speaker_roles
from annotator.world.game import Message

_ROUTES = {
    "graph": "api-graph",
    "scene": "api-graph-scene",
    "revisions": "api-graph-revisions",
    "comments": "api-graph-comments",
}


@page(Role.ANNOTATOR)
def editor(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    """The page holds all that editing needs, so editing can start before the 3D view has loaded."""
    stored = find_graph(member, pk)
    state = graph_state(member, stored)
    parsed = parsed_origin(stored)
    alternatives = Alternatives.objects.filter(graph=parsed).first() if parsed else None
    events = stored.game.version.events
    said = (event for event in events if isinstance(event, Message))
    suggestions_url = url("api-graph-suggestions", member.project, pk)
    scheme = scheme_of(stored)
    data = {
        "state": state,
        "relations": RelationSet.of(member.project),
        "scheme": scheme,
        "roles": speaker_roles(events),
        "alternatives": alternatives.links if alternatives else [],
        "messages": [event.text if isinstance(event, Message) else "" for event in events],
        "architects": sorted({message.speaker for message in said if message.part == "architect"}),
        "arena": stored.game.corpus.arena,
        "comments": comment_rows(stored),
        "user": str(member.user),
        "storage": f"graph:{member.user_id}:{stored.pk}:{stored.created.timestamp()}",
        "urls": {name: url(route, member.project, pk) for name, route in _ROUTES.items()},
        "suggestionsUrl": suggestions_url if live_origin(stored) else None,
        "relationsUrl": url("relations", member.project) if member.manages else None,
    }
    context = {
        "stored": stored,
        "game": stored.game,
        "parsed": parsed,
        "scheme": scheme,
        "read_only": state.read_only,
        "data": json.loads(msgspec.json.encode(data)),
    }
    return render(request, "discourse/editor.html", context)


@page(Role.REVIEWER, "POST")
def copy(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    own = copy_graph(member=member, original=find_graph(member, pk))
    return redirect(url("graph", member.project, own.pk))
