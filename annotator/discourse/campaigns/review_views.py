"""The forms of the editor's toolbar, and the button that starts a review."""

import msgspec
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.discourse.campaigns import reviewing
from annotator.discourse.campaigns.views import find_campaign
from annotator.errors import UserError


def _move(request: HttpRequest, revision: str = "revision") -> reviewing.Move:
    form = request.POST
    fields = {"key": form.get("key"), "revision": form.get(revision), "comment": form.get("comment", "")}
    try:
        return msgspec.convert(fields, reviewing.Move, strict=False)
    except msgspec.ValidationError as error:
        raise UserError(f"Nothing was done, because the form is not valid: {error}.") from None


@page(Role.ANNOTATOR, "POST")
def submit(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    item = reviewing.submit(member=member, pk=pk, move=_move(request)).item
    messages.success(request, f"You have submitted {item.game.dialogue_id}.")
    return redirect(url("campaign-work", member.project, item.pool_id))


@page(Role.REVIEWER, "POST")
def approve(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    item = reviewing.approve(member=member, pk=pk, move=_move(request)).item
    messages.success(request, f"You have approved {item.game.dialogue_id}.")
    return redirect(url("campaign", member.project, item.pool_id))


@page(Role.REVIEWER, "POST")
def send_back(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    # The editor keeps `revision` at that of the graph on screen, which need not be the one that is returned.
    handover = reviewing.send_back(member=member, pk=pk, move=_move(request, "seen"))
    messages.success(request, f"You have returned {handover.item.game.dialogue_id} to {handover.graph.owner}.")
    return redirect(url("campaign", member.project, handover.item.pool_id))


@page(Role.REVIEWER, "POST")
def start_review(request: HttpRequest, member: Membership, pk: int, dialogue: int) -> HttpResponse:
    item = get_object_or_404(find_campaign(member, pk).items, pk=dialogue)
    stored = reviewing.start_review(member=member, item=item, take_over="take_over" in request.POST)
    return redirect(url("graph", member.project, stored.pk))
