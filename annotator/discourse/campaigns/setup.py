"""Making a campaign, and discarding one that has not opened."""

from django.db import transaction

from annotator.accounts.models import Membership
from annotator.accounts.projects import lock_project
from annotator.assignments.models import Pool
from annotator.assignments.slots import lock_pool
from annotator.corpus.models import Game
from annotator.discourse.campaigns.assigning import open_campaign
from annotator.discourse.campaigns.plans import CampaignPlan, choose_games, has_imported_graph
from annotator.discourse.campaigns.selectors import find_annotators
from annotator.discourse.graphs import imported_graph
from annotator.discourse.models import Campaign, Entry
from annotator.discourse.parser_choices import find_parser
from annotator.discourse.tasks import run_open_campaign
from annotator.errors import ConflictError, UserError
from annotator.jobs.queueing import enqueue

# Assignments; with more, a job opens the campaign so that the request stays quick.
_OPENED_AT_ONCE = 200


def _needs_segmenter(campaign: Campaign) -> bool:
    games = Game.objects.filter(pk__in=campaign.entries.values("game"))
    return games.filter(~has_imported_graph()).exists()


@transaction.atomic
def create_campaign(*, member: Membership, plan: CampaignPlan) -> Campaign:
    """It opens at once, or when its job has run.

    A repeated key gives the campaign that it first made.
    """
    project = member.project
    lock_project(project)
    if made := Campaign.objects.filter(project=project, key=plan.key).first():
        return made
    if not plan.name.strip():
        raise UserError("A campaign needs a name.")
    people = find_annotators(project, plan.annotators)
    if len(people) < plan.overlap:
        chosen = f"you chose {len(people)}"
        raise UserError(f"An overlap of {plan.overlap} needs as many annotators, and {chosen}.")
    parser = find_parser(project, plan.parser) if plan.start == "parser" else None
    games = choose_games(project, plan, parser.uploaded if parser else None)
    campaign = Campaign.objects.create(
        project=project,
        demo_id=games[0].demo_id,
        kind=Pool.Kind.CAMPAIGN,
        name=plan.name.strip(),
        parser=parser.name if parser else "",
        blank_share=1 if plan.start == "blank" else plan.blank_share,
        **{name: getattr(plan, name) for name in ("key", "overlap", "seed", "start", "rounds")},
    )
    campaign.annotators.set(people)
    for position, game in enumerate(games):
        start = imported_graph(game) if plan.start == "import" else None
        Entry.objects.create(pool=campaign, position=position, game=game, start_graph=start)
    if parser or len(games) * plan.overlap > _OPENED_AT_ONCE or _needs_segmenter(campaign):
        campaign.job = enqueue(
            run_open_campaign,
            {"campaign": campaign.pk},
            project=project,
            title=f"Prepare {campaign}",
            by=member.user,
            route=["campaign", campaign.pk],
        )
        campaign.save(update_fields=["job"])
    else:
        open_campaign(campaign=campaign)
    return campaign


@transaction.atomic
def discard_draft(*, campaign: Campaign) -> None:
    lock_pool(campaign)
    if campaign.state != Pool.State.DRAFT:
        raise ConflictError("This campaign has opened, so it can be closed but not deleted.")
    campaign.delete()
