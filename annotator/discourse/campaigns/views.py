from collections import defaultdict

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.assignments.models import Pool
from annotator.discourse.campaigns.asking import what_it_asks
from annotator.discourse.campaigns.assigning import reassign
from annotator.discourse.campaigns.cautions import campaign_cautions, trained_on
from annotator.discourse.campaigns.drafts import discard_draft
from annotator.discourse.campaigns.forms import CampaignForm
from annotator.discourse.campaigns.passes import has_one_result
from annotator.discourse.campaigns.progress import count_stages, stages, statuses, tally_people
from annotator.discourse.campaigns.selectors import annotating_members, find_campaign
from annotator.discourse.campaigns.setup import create_campaign
from annotator.discourse.models import Campaign, Entry
from annotator.discourse.permissions import withheld_graphs
from annotator.errors import UserError
from annotator.jobs.views import job_list
from annotator.site.forms import posted
from annotator.site.rubric_form import refused


@page(Role.REVIEWER)
def campaigns(request: HttpRequest, member: Membership) -> HttpResponse:
    dialogues = defaultdict(list)
    for status in stages(Entry.objects.filter(pool__project=member.project)):
        dialogues[status.campaign].append(status)
    listed = Campaign.objects.filter(project=member.project).order_by("-pk")
    rows = [
        {
            "campaign": each,
            "size": len(dialogues[each.pk]),
            "stages": count_stages(dialogues[each.pk]),
            "waiting": sum(status.awaits(member.user.username) for status in dialogues[each.pk]),
        }
        for each in listed.select_related("follows")
    ]
    return render(request, "discourse/campaigns.html", {"rows": rows})


def _create_for_script(member: Membership, form: CampaignForm) -> HttpResponse:
    """The editor of questions sends the form itself, so that a refusal loses none of them."""
    try:
        if not form.is_valid():
            raise UserError(form.problems())
        made = create_campaign(member=member, plan=form.plan())
    except UserError as error:
        return refused(error)
    return JsonResponse({"next": url("campaign", member.project, made.pk)}, status=201)


@page(Role.MANAGER, "GET", "POST")
def new_campaign(request: HttpRequest, member: Membership) -> HttpResponse:
    to_correct = request.GET.getlist("dialogue")
    corpus, follows = (request.GET.get(name, "") for name in ("corpus", "follows"))
    form = CampaignForm(member.project, posted(request), to_correct, corpus, follows)
    if "rows" in request.POST:
        return _create_for_script(member, form)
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
    jobs = job_list([shown.job] if shown.job and shown.state == Pool.State.DRAFT else [])
    if jobs:
        # The job may have just ended, and a draft whose job is done would never reload.
        shown = find_campaign(member, pk)
    dialogues = stages(shown.entries)
    stage = request.GET.get("stage", "")
    listed = [each for each in dialogues if stage in ("", each.stage)]
    listed.sort(key=lambda each: not each.awaits(member.user.username))
    rows = Paginator([each.id for each in listed], 25).get_page(request.GET.get("page"))
    described = {each.id: each for each in statuses(shown.entries.filter(pk__in=list(rows)))}
    withheld = withheld_graphs(member.user_id)
    works = (work for each in described.values() for work in each.annotations)
    trainees = shown.trainees.select_related("user").order_by("user__username")
    context = {
        "pool": shown,
        "size": len(dialogues),
        "stages": count_stages(dialogues),
        "stage": stage,
        "page": rows,
        "dialogues": [described[pk] for pk in rows if pk in described],
        "people": [] if shown.state == Pool.State.DRAFT else tally_people(shown),
        "held_back": [each for each in trainees if each.is_held_back],
        "withheld": withheld & {work.graph for work in works},
        "members": annotating_members(member.project),
        "asks": what_it_asks(shown),
        "can_be_followed": has_one_result(shown),
        "cautions": campaign_cautions(shown),
        "trained_on": trained_on(shown),
        "jobs": jobs,
    }
    return render(request, "discourse/campaign.html", context)


@page(Role.MANAGER, "POST")
def discard(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    discard_draft(campaign=find_campaign(member, pk))
    return redirect(url("campaigns", member.project))


@page(Role.MANAGER, "POST")
def hand_on(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    source = request.POST.get("source", "")
    target = request.POST.get("target", "")
    moved = reassign(campaign=find_campaign(member, pk), source=source, target=target)
    messages.success(request, f"{target} now has {moved:,} of {source}’s dialogues.")
    return redirect(url("campaign", member.project, pk))
