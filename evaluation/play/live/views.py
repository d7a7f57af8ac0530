"""The game screen."""

import msgspec
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.accounts.access import page
from annotator.accounts.models import Membership, Role
from evaluation.play.live.api import match_view, seat_of
from evaluation.protocol.game_rules import MAX_MESSAGE


@page(Role.EVALUATOR)
def game(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    seat = seat_of(member, pk)
    context = {
        "name": seat.match.room.name,
        "match": msgspec.to_builtins(match_view(seat)),
        "longest_message": MAX_MESSAGE,
    }
    return render(request, "play/game.html", context)
