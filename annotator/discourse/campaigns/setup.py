"""Making a campaign."""

from collections.abc import Sequence
from contextlib import suppress

import msgspec
from django.db import transaction
from msgspec.structs import replace

from annotator.accounts.models import Membership, Project
from annotator.accounts.projects import lock_project
from annotator.assignments.models import Pool
from annotator.corpus.models import Game
from annotator.discourse.campaigns.asking import check_games, settled_scheme
from annotator.discourse.campaigns.drafts import OpenedError, add_entries
from annotator.discourse.campaigns.opening import open_campaign
from annotator.discourse.campaigns.passes import find_followed
from annotator.discourse.campaigns.plans import CampaignPlan, choose_games, has_imported_graph
from annotator.discourse.campaigns.selectors import find_annotators
from annotator.discourse.campaigns.starts import takes_imported_labels
from annotator.discourse.models import Campaign
from annotator.discourse.parser_choices import find_parser
from annotator.discourse.tasks import run_open_campaign
from annotator.discourse.training.setup import begin, lay_out
from annotator.errors import UserError
from annotator.jobs.queueing import enqueue

# Assignments; with more, a job opens the campaign so that the transaction stays short.
_OPENED_AT_ONCE = 200
_PREPARED_AT_ONCE = 20  # dialogues, where each one's start takes queries of its own


def _opens_at_once(plan: CampaignPlan, games: Sequence[int]) -> bool:
    """It must need no model, not even the segmenter."""
    if plan.start == "parser" or plan.tagger or len(games) * plan.overlap > _OPENED_AT_ONCE:
        return False
    if (plan.follows or plan.scheme.criteria) and len(games) > _PREPARED_AT_ONCE:
        return False
    return not Game.objects.filter(~has_imported_graph(), pk__in=games).exists()


def _followed(project: Project, plan: CampaignPlan) -> Campaign | None:
    if plan.follows is None and plan.start == "campaign":
        raise UserError("Say in “follows” which campaign’s approved graphs to start from.")
    if plan.follows is not None and plan.start != "campaign":
        raise UserError("A campaign that follows another must have the start “campaign”.")
    return None if plan.follows is None else find_followed(project, plan.follows)


def _blank_share(plan: CampaignPlan) -> float:
    has_links = plan.start != "blank" and (plan.scheme.links or plan.follows)
    has_labels = plan.tagger or takes_imported_labels(plan.scheme, plan.start, plan.tagger)
    return plan.blank_share if has_links or has_labels else 1


def _queue_opening(member: Membership, campaign: Campaign, games: Sequence[int]) -> None:
    campaign.job = enqueue(
        run_open_campaign,
        {"campaign": campaign.pk, "games": games},
        project=member.project,
        title=f"Prepare {campaign}",
        by=member.user,
        route=["campaign", campaign.pk],
    )
    campaign.save(update_fields=["job"])


def create_campaign(*, member: Membership, plan: CampaignPlan) -> Campaign:
    """It opens at once, or when its job has run.

    A repeated key gives the campaign that it first made.
    """
    project = member.project
    earlier = Campaign.objects.filter(project=project, key=plan.key)
    if made := earlier.first():
        return made
    if not plan.name.strip():
        raise UserError("A campaign needs a name.")
    people = find_annotators(project, plan.annotators)
    if len(people) < plan.overlap:
        chosen = f"you chose {len(people)}"
        raise UserError(f"An overlap of {plan.overlap} needs as many annotators, and {chosen}.")
    followed = _followed(project, plan)
    plan = replace(plan, scheme=settled_scheme(project, plan, followed))
    parser = find_parser(project, plan.parser) if plan.start == "parser" else None
    games = choose_games(project, plan, parser.uploaded if parser else None, followed)
    layout = lay_out(project, plan, games, parser)
    games = layout.games
    check_games(plan.scheme, games)
    at_once = _opens_at_once(plan, games)
    with transaction.atomic():
        lock_project(project)
        if made := earlier.first():
            return made
        campaign = Campaign.objects.create(
            project=project,
            demo_id=project.games.get(pk=games[0]).demo_id,
            kind=Pool.Kind.CAMPAIGN,
            name=plan.name.strip(),
            parser=parser.name if parser else "",
            blank_share=_blank_share(plan),
            **{name: getattr(plan, name) for name in ("key", "overlap", "seed", "start", "rounds")},
            scheme_data=msgspec.to_builtins(plan.scheme),
            training_data=msgspec.to_builtins(plan.training),
            follows=followed,
            tagger=plan.tagger,
            feedback=plan.feedback,
        )
        campaign.annotators.set(people)
        begin(member, campaign, plan, layout)
        if at_once:
            add_entries(campaign, games)
            open_campaign(campaign=campaign)
            return campaign
        _queue_opening(member, campaign, games)
    with suppress(OpenedError):
        add_entries(campaign, games)  # so that its page can show them while the job waits
    return campaign
