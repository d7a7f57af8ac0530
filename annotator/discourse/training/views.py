"""The Training tab of a campaign."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.discourse.campaigns.selectors import find_campaign
from annotator.discourse.models import Reply
from annotator.discourse.permissions import visible_graphs
from annotator.discourse.training import rounds
from annotator.discourse.training.overview import overview, show_feedback
from annotator.site.forms import from_fields


@page(Role.REVIEWER)
def training(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    campaign = find_campaign(member, pk)
    graphs = visible_graphs(member).filter(assignment__item__pool=campaign)
    replies = Reply.objects.filter(graph__in=graphs, author=F("graph__owner"))
    listed = replies.select_related("author", "graph__game").defer("graph__data")
    spare = campaign.golds.filter(round__gt=1).values("round")
    unseen = campaign.trainees.filter(round__lt=spare.order_by("-round")[:1])
    context = {
        "pool": campaign,
        "training": overview(campaign, member),
        "with_new_dialogues": set(unseen.values_list("user__username", flat=True)),
        "page": Paginator(listed.order_by("read", "-pk"), 25).get_page(request.GET.get("page")),
    }
    return render(request, "discourse/training.html", context)


@page(Role.MANAGER, "POST")
def decide(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    campaign = find_campaign(member, pk)
    decision = from_fields(request.POST, rounds.Decision)
    rounds.decide(member=member, campaign=campaign, decision=decision)
    outcome = "has another try" if decision.decision == "retry" else "can now do the real work"
    messages.success(request, f"{decision.annotator} {outcome}.")
    return redirect(url("campaign-training", member.project, pk))


@page(Role.MANAGER, "POST")
def feedback(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    show_feedback(find_campaign(member, pk), shown="show" in request.POST)
    return redirect(url("campaign-training", member.project, pk))
