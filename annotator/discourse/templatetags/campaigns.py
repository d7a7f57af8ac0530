"""What the editor's toolbar shows of a graph's campaign, and what pages say of parsers."""

from secrets import token_hex
from typing import Any

from django import template

from annotator.accounts.models import Membership
from annotator.assignments.models import Assignment, Pool
from annotator.corpus.models import Game
from annotator.discourse.campaigns.cautions import segmenter_cautions
from annotator.discourse.campaigns.progress import DialogueStatus, awaits, status_of
from annotator.discourse.campaigns.review_graphs import sides_of
from annotator.discourse.campaigns.reviewing import is_training, item_of
from annotator.discourse.familiarity import caution, parser_cautions
from annotator.discourse.guidelines.reading import news_for
from annotator.discourse.models import Campaign, Handover, StoredGraph
from annotator.discourse.permissions import visible_graphs, why_read_only
from annotator.discourse.schemes import campaign_of
from annotator.discourse.training.blinding import shown_to
from annotator.predictors import MODELS

register = template.Library()


def _has_differences(
    member: Membership, stored: StoredGraph, campaign: Campaign, status: DialogueStatus
) -> bool:
    if not stored.assignment or stored.assignment.state != Assignment.State.DONE:
        return False
    if stored.owner_id == member.user_id:
        return shown_to(campaign, member.user_id).filter(pk=stored.pk).exists()
    return not stored.assignment.item.offered or bool(status.reviews and status.stage == "finished")


@register.simple_tag
def campaign_bar(member: Membership, stored: StoredGraph) -> dict[str, Any] | None:
    item = item_of(stored)
    if item is None:
        return None
    status = status_of(item.pk)
    editable = why_read_only(member, stored) is None
    own_work = stored.assignment is not None and stored.owner_id == member.user_id
    may_review = member.reviews and item.pool.state == Pool.State.OPEN
    under_way = editable and not own_work
    works = (*status.annotations, *status.reviews)
    handed_in = [work for work in works if work.state in ("submitted", "approved")]
    # From a review under way, anything that it builds on; from any other graph, that graph.
    returnable = [work for work in handed_in if under_way or work.graph == stored.pk]
    about = [stored] if stored.assignment else visible_graphs(member).filter(handovers__item=item)
    handovers = Handover.objects.filter(graph__in=about).select_related("author", "graph__owner")
    notes = list(handovers.exclude(comment="").defer("data", "graph__data").order_by("-pk"))
    returned = any(note.graph_id == stored.pk and note.kind == "returned" for note in notes)
    campaign = item.pool.campaign
    last = stored.handovers.exclude(kind=Handover.Kind.RETURNED).order_by("-pk")
    return {
        "training": is_training(item),
        "guidelines": news_for(member, campaign),
        "made_under": None if editable else last.values_list("guidelines", flat=True).first(),
        "differences": not editable and _has_differences(member, stored, campaign, status),
        "shown_to_annotators": campaign.feedback and under_way and status.round == campaign.rounds,
        "campaign": item.pool,
        "status": status,
        "key": token_hex(16),
        "own_work": own_work,
        "editable": editable,
        "review": None if stored.assignment else stored.review,
        "annotators": None if stored.assignment else sides_of(stored.review, status),
        "notes": notes,
        "returned": editable and returned,
        "returnable": returnable if may_review else [],
        "reviewable": may_review and not editable and awaits(status, member.user.username),
    }


@register.simple_tag
def parser_caution(member: Membership, parsed: StoredGraph | None, game: Game) -> str:
    """Of the parser that made this graph of the game."""
    version = MODELS.labelled(member.project_id, parsed.label) if parsed else None
    return caution(version, [game.corpus])


@register.simple_tag
def parsing_cautions(member: Membership, game: Game) -> list[str]:
    """Of the models that would parse the game now."""
    project = member.project_id
    itself = Game.objects.filter(pk=game.pk)
    return parser_cautions(project, [game.corpus]) + segmenter_cautions(project, itself)


@register.filter
def hides_checks(stored: StoredGraph, member: Membership) -> bool:
    """That a model was trained on a dialogue would tell its annotator that it has gold."""
    campaign = campaign_of(stored) if stored.assignment else None
    return bool(campaign and campaign.training.mixed_in and stored.owner_id == member.user_id)
