"""Campaigns for tests to work in."""

from secrets import token_hex

from msgspec.structs import replace

from annotator.discourse.campaigns.plans import CampaignPlan
from annotator.discourse.campaigns.reviewing import Move, submit
from annotator.discourse.campaigns.setup import create_campaign
from annotator.discourse.editing import Edit, save_edit
from annotator.discourse.models import StoredGraph
from annotator.sdrt.graph import Link
from annotator.sdrt.patches import diff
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


def links(*triples):
    """Links drawn between the units of those numbers."""
    return tuple(Link(f"u{source}", f"u{target}", name, "drawn") for source, target, name in triples)


def save(member, stored, graph, seconds=0):
    stored.refresh_from_db()
    edit = Edit(token_hex(8), stored.revision, diff(stored.graph, graph), "Edited", seconds)
    save_edit(member=member, pk=stored.pk, edit=edit)
    stored.refresh_from_db()


def draw(member, stored, *triples, seconds=0):
    """Replace the graph's links, as one edit."""
    stored.refresh_from_db()
    save(member, stored, replace(stored.graph, links=links(*triples)), seconds)


def hand_over(action, member, stored, comment=""):
    stored.refresh_from_db()
    return action(member=member, pk=stored.pk, move=Move(token_hex(8), stored.revision, comment))


def annotate(member, stored, *triples, seconds=0):
    draw(member, stored, *triples, seconds=seconds)
    hand_over(submit, member, stored)
