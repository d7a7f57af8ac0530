"""Campaigns for tests to work in."""

from secrets import token_hex

from annotator.discourse.campaigns.setup import CampaignPlan, create_campaign
from annotator.discourse.models import StoredGraph
from tests.factories import make_member, run_jobs


def make_team(project, *names):
    return [make_member(project, "annotator", name) for name in names]


def make_campaign(manager, team, **choices):
    """Open, with every annotator on every dialogue unless the choices say otherwise."""
    names = [member.user.username for member in team]
    plan = CampaignPlan(**{"key": token_hex(8), "name": "Pilot", "annotators": names, "overlap": len(team), **choices})
    campaign = create_campaign(member=manager, plan=plan)
    run_jobs()
    campaign.refresh_from_db()
    return campaign


def graphs_of(campaign, member=None):
    graphs = StoredGraph.objects.filter(assignment__item__pool=campaign).order_by("assignment__item__position", "pk")
    return list(graphs.filter(owner=member.user) if member else graphs)
