"""A player's pages, before and after the game screen."""

from typing import cast

import msgspec
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.errors import UserError
from annotator.site.forms import posted
from annotator.site.markdown import render_markdown
from evaluation.play.live.api import seat_of
from evaluation.play.lobby.questions import answer, unanswered
from evaluation.play.lobby.stages import standing_of
from evaluation.play.lobby.visitors import visit
from evaluation.play.lobby.waiting import Action, act
from evaluation.play.models import Room
from evaluation.protocol.game_rules import Outcome, ending_in_words
from evaluation.studies.questionnaires import QuestionnaireForm

_BUTTONS: tuple[Action, ...] = ("warmed", "start", "stop")


def _welcome(request: HttpRequest, room: Room) -> HttpResponse:
    design = room.design
    context = {
        "name": room.name,
        "asks_consent": bool(design.consent),
        "consent": render_markdown(design.consent),
        "instructions": render_markdown(design.instructions),
        "start": "Go on",
    }
    return render(request, "studies/welcome.html", context)


def _action(request: HttpRequest, room: Room) -> Action:
    """The welcome page's form names none."""
    if pressed := [each for each in _BUTTONS if each == request.POST.get("action")]:
        return pressed[0]
    if room.design.consent and "decline" in request.POST:
        return "decline"
    if room.design.consent and "consent" not in request.POST:
        raise UserError("You can take part only if you agree.")
    return "agree"


@page(Role.EVALUATOR, "GET", "POST")
def work(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    visitor = visit(member, pk)
    room = visitor.room
    if request.method == "POST":
        return redirect(act(visitor=visitor, action=_action(request, room)).page)
    standing = standing_of(visitor)
    if standing.match:
        if room.matches.filter(pk=standing.match).exists():
            return redirect(standing.page)
        # Led straight there, they would take another room's game for this room's.
        return render(request, "play/lobby/elsewhere.html", {"room": room, "standing": standing})
    if standing.stage == "welcome" or (standing.ending == "declined" and "consent" in request.GET):
        return _welcome(request, room)
    context = {
        "room": room,
        "design": room.design,
        "arena": msgspec.to_builtins(room.arena),
        "roles": msgspec.to_builtins(room.source.roles),
        "standing": standing,
        "has_seats": visitor.seats.exists(),
        # The home page's link to the demo leads straight into a game.
        "starts": standing.stage == "ready" and "start" in request.GET,
    }
    return render(request, f"play/lobby/{standing.stage}.html", context)


@page(Role.EVALUATOR, "GET", "POST")
def questions(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    seat = seat_of(member, pk)
    match = seat.match
    room = match.room
    onwards = redirect(url("room-work", member.project, room.pk))
    if not unanswered(visit(member, room.pk)).filter(pk=seat.pk).exists():
        return onwards
    form = QuestionnaireForm(room.design.questions, posted(request))
    skips = "skip" in request.POST
    if skips or form.is_valid():
        answer(seat=seat, answers={} if skips else form.answers)
        return onwards
    is_own_doing = match.ended_by == seat.role
    words = ending_in_words(cast(Outcome, match.outcome), is_own_doing=is_own_doing)
    context = {"room": room, "form": form, "words": words}
    return render(request, "play/lobby/questions.html", context)
