"""An annotator's pages: their list of dialogues, and a graph's differences."""

from secrets import token_hex

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.discourse.campaigns.selectors import find_campaign
from annotator.discourse.editing import find_graph
from annotator.discourse.guidelines.reading import news_for
from annotator.discourse.models import Handover, StoredGraph
from annotator.discourse.posting import quoted_if_refused
from annotator.discourse.schemes import campaign_of
from annotator.discourse.training import differences
from annotator.discourse.training.blinding import corrected, why_no_replies
from annotator.discourse.training.overview import own_standing
from annotator.discourse.training.own_work import OwnWork, own_work
from annotator.discourse.training.replies import NewReply, unread_by
from annotator.errors import ConflictError
from annotator.site.forms import from_fields


def _order(work: OwnWork) -> tuple[bool, bool]:
    return not work.is_open, work.state != "returned"


@page(Role.ANNOTATOR)
def campaign_work(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    """The returned ones come first, then those still to do. Training stands alone until done."""
    campaign = find_campaign(member, pk)
    standing = own_standing(campaign, member)
    mine = own_work(campaign, member.user)
    held_back = standing is not None and standing.state in ("training", "failed")
    works = sorted((each for each in mine if each.training or not held_back), key=_order)
    if not held_back:
        works.sort(key=lambda each: each.training)
    listed = Paginator(works, 100).get_page(request.GET.get("page"))
    ids = [each.graph for each in listed]
    found = StoredGraph.objects.select_related("game").defer("data").in_bulk(ids)
    handovers = Handover.objects.filter(graph__in=ids).select_related("author").defer("data")
    last = {handover.graph_id: handover for handover in handovers.order_by("pk")}
    todo = sum(each.is_open for each in works if held_back or not each.training)
    context = {
        "pool": campaign,
        "page": listed,
        "rows": [(each, found[each.graph], last.get(each.graph)) for each in listed],
        "todo": todo,
        "submitted": sum(not each.is_open for each in works),
        "standing": standing,
        "held_back": held_back,
        "waiting": len(mine) - len(works),
        "corrected": set(corrected(campaign, member.user_id).values_list("pk", flat=True)),
        "answered": set(unread_by(member).filter(graph__in=ids).values_list("graph", flat=True)),
        "guidelines": news_for(member, campaign),
    }
    return render(request, "discourse/campaign_work.html", context)


@page(Role.ANNOTATOR)
def show_differences(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    stored = find_graph(member, pk)
    campaign = campaign_of(stored)
    is_own = stored.owner_id == member.user_id
    context = {"stored": stored, "game": stored.game, "pool": campaign, "is_own": is_own}
    try:
        found = differences.differences_of(member, stored)
    except ConflictError as error:
        return render(request, "discourse/no_differences.html", context | {"reason": str(error)})
    assert campaign is not None
    in_training = is_own and found.against == "gold"
    left = own_work(campaign, member.user) if in_training else []
    tallies = {"Links": found.links, "Labels": found.labels}
    more = {
        "tallies": [(name, tally) for name, tally in tallies.items() if tally],
        "found": found,
        "differing": sum(row.differs for row in found.units),
        "has_splits": any(row.own_split for row in found.units),
        "no_replies": why_no_replies(campaign, stored),
        "key": token_hex(12),
        "standing": own_standing(campaign, member) if in_training else None,
        "next": next((each for each in left if each.training and each.is_open), None),
        "guidelines": news_for(member, campaign),
    }
    return render(request, "discourse/differences.html", context | more)


@page(Role.ANNOTATOR, "POST")
def reply(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    stored = find_graph(member, pk)
    text = request.POST.get("text", "").replace("\r\n", "\n")
    with quoted_if_refused(text):
        sent = from_fields(request.POST, NewReply, text=text)
        differences.reply(member=member, stored=stored, reply=sent)
    row = request.POST.get("row", "")
    place = f"#unit-{row}" if row.isascii() and row.isdigit() else ""
    return redirect(url("graph-differences", member.project, pk) + place)
