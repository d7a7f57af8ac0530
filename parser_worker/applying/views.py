"""Parsing one game, from its page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.discourse.parser_choices import find_parser
from annotator.discourse.tasks import run_parse
from annotator.jobs.queueing import enqueue


@page(Role.MANAGER, "POST")
def parse_game(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    project = member.project
    game = get_object_or_404(project.games, pk=pk)
    arguments = {"games": [pk], "model": find_parser(project, request.POST.get("model", "")).name}
    title = f"Parse {game}"
    enqueue(run_parse, arguments, project=project, title=title, by=member.user, route=["game", pk])
    return redirect(url("game", project, pk))
