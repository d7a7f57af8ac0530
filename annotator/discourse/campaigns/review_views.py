"""The forms of the editor's toolbar, and the button that starts a review."""

from collections.abc import Callable

import msgspec
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.discourse.campaigns import reviewing
from annotator.discourse.campaigns.selectors import find_campaign
from annotator.discourse.models import Handover
from annotator.discourse.posting import quoted_if_refused
from annotator.errors import UserError
from annotator.refusals import refusal


def _hand_over(
    action: Callable[..., Handover],
    request: HttpRequest,
    member: Membership,
    pk: int,
    revision: str = "revision",
) -> Handover:
    comment = request.POST.get("comment", "")
    fields = {"key": request.POST.get("key"), "revision": request.POST.get(revision)}
    with quoted_if_refused(comment):
        try:
            move = msgspec.convert({**fields, "comment": comment}, reviewing.Move, strict=False)
        except msgspec.ValidationError as error:
            cause = f"Nothing was done, as the form is not valid. {refusal(error)}"
            raise UserError(cause) from None
        return action(member=member, pk=pk, move=move)


@page(Role.ANNOTATOR, "POST")
def submit(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    item = _hand_over(reviewing.submit, request, member, pk).item
    if reviewing.is_training(item):
        return redirect(url("graph-differences", member.project, pk))
    messages.success(request, f"You have submitted {item.game.dialogue_id}.")
    return redirect(url("campaign-work", member.project, item.pool_id))


@page(Role.REVIEWER, "POST")
def approve(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    item = _hand_over(reviewing.approve, request, member, pk).item
    messages.success(request, f"You have approved {item.game.dialogue_id}.")
    return redirect(url("campaign", member.project, item.pool_id))


@page(Role.REVIEWER, "POST")
def send_back(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    # The editor keeps `revision` at that of the graph on screen, which may not be the one returned.
    handover = _hand_over(reviewing.send_back, request, member, pk, "seen")
    dialogue = handover.item.game.dialogue_id
    messages.success(request, f"You have returned {dialogue} to {handover.graph.owner}.")
    return redirect(url("campaign", member.project, handover.item.pool_id))


@page(Role.REVIEWER, "POST")
def start_review(request: HttpRequest, member: Membership, pk: int, dialogue: int) -> HttpResponse:
    item = get_object_or_404(find_campaign(member, pk).items, pk=dialogue)
    stored = reviewing.start_review(member=member, item=item, take_over="take_over" in request.POST)
    return redirect(url("graph", member.project, stored.pk))
