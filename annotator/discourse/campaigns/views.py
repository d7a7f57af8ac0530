from collections import Counter, defaultdict

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.assignments.models import Assignment, Pool
from annotator.discourse.campaigns.assigning import reassign
from annotator.discourse.campaigns.forms import CampaignForm
from annotator.discourse.campaigns.progress import awaits, count_stages, statuses
from annotator.discourse.campaigns.selectors import annotating_members, find_campaign
from annotator.discourse.campaigns.setup import create_campaign, discard_draft
from annotator.discourse.models import Campaign, Entry, Handover, StoredGraph
from annotator.discourse.permissions import visible_graphs
from annotator.discourse.standing import standing
from annotator.errors import UserError
from annotator.jobs.views import job_list
from annotator.site.forms import posted


@page(Role.REVIEWER)
def campaigns(request: HttpRequest, member: Membership) -> HttpResponse:
    dialogues = defaultdict(list)
    for status in statuses(Entry.objects.filter(pool__project=member.project)):
        dialogues[status.campaign].append(status)
    rows = [
        {
            "campaign": each,
            "size": len(dialogues[each.pk]),
            "stages": count_stages(dialogues[each.pk]),
            "waiting": sum(awaits(status, member.user.username) for status in dialogues[each.pk]),
        }
        for each in Campaign.objects.filter(project=member.project).order_by("-pk")
    ]
    return render(request, "discourse/campaigns.html", {"rows": rows})


@page(Role.MANAGER, "GET", "POST")
def new_campaign(request: HttpRequest, member: Membership) -> HttpResponse:
    form = CampaignForm(member.project, posted(request), request.GET.getlist("dialogue"))
    if form.is_valid():
        try:
            made = create_campaign(member=member, plan=form.plan())
            return redirect(url("campaign", member.project, made.pk))
        except UserError as error:
            form.add_error(None, str(error))
    context = {"form": form, "has_games": member.project.games.exists()}
    return render(request, "discourse/campaign_new.html", context)


@page(Role.REVIEWER)
def campaign(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    shown = find_campaign(member, pk)
    dialogues = statuses(shown.entries)
    people: dict[str, Counter[str]] = defaultdict(Counter)
    for work in (work for status in dialogues for work in status.annotations):
        people[work.person].update(["all", work.state])
        if work.blank:
            people[work.person]["blank"] += 1
    stage = request.GET.get("stage", "")
    listed = [status for status in dialogues if stage in ("", status.stage)]
    listed.sort(key=lambda status: not awaits(status, member.user.username))
    of_its_games = visible_graphs(member).filter(game__in=shown.entries.values("game"))
    visible = set(of_its_games.values_list("pk", flat=True))
    listed_graphs = {work.graph for status in listed for work in status.annotations}
    context = {
        "pool": shown,
        "size": len(dialogues),
        "stages": count_stages(dialogues),
        "stage": stage,
        "page": Paginator(listed, 25).get_page(request.GET.get("page")),
        "people": sorted(people.items()),
        "visible": visible,
        "withheld": not listed_graphs <= visible,
        "members": annotating_members(member.project),
        "trained_on": sum(status.trained_on for status in dialogues),
        "jobs": job_list([shown.job] if shown.job and shown.state == Pool.State.DRAFT else []),
    }
    return render(request, "discourse/campaign.html", context)


@page(Role.ANNOTATOR)
def campaign_work(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    """A person's own dialogues: the returned ones first, then those still to do."""
    shown = find_campaign(member, pk)
    graphs = standing(StoredGraph.objects.filter(assignment__item__pool=shown, owner=member.user))
    handovers = Handover.objects.filter(graph__in=graphs).select_related("author").defer("data")
    last = {handover.graph_id: handover for handover in handovers.order_by("pk")}
    todo = set(graphs.filter(assignment__state=Assignment.State.OPEN).values_list("pk", flat=True))
    ordered = graphs.select_related("game").defer("data").order_by("assignment__item__position")
    rows = [(stored, stored.pk in todo, last.get(stored.pk)) for stored in ordered]
    rows.sort(key=lambda row: (not row[1], row[2] is None))
    context = {"pool": shown, "rows": rows, "todo": len(todo), "submitted": len(rows) - len(todo)}
    return render(request, "discourse/campaign_work.html", context)


@page(Role.MANAGER, "POST")
def discard(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    discard_draft(campaign=find_campaign(member, pk))
    return redirect(url("campaigns", member.project))


@page(Role.MANAGER, "POST")
def hand_on(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    source, target = (request.POST.get(name, "").replace("\0", "") for name in ("source", "target"))
    moved = reassign(campaign=find_campaign(member, pk), source=source, target=target)
    messages.success(request, f"{target} now has {moved:,} of {source}’s dialogues.")
    return redirect(url("campaign", member.project, pk))
