"""Campaigns that ask for labels, for tests to work in."""

from msgspec.structs import replace

from annotator.rubrics.asking import asked_units
from annotator.rubrics.rubric import Criterion, Option
from annotator.rubrics.scheme import Scheme, builder_acts
from annotator.sdrt.graph import Label
from tests.annotator.discourse.campaigns.scenes import make_campaign, save

ACTS = Scheme(links=False, criteria=(builder_acts(),), speaker="builder")
MENTIONS = Criterion("mention", "Mention", "spans", options=(Option("Shape"), Option("Place")))
EVERYTHING = Scheme(criteria=(builder_acts(), MENTIONS), pointing=("mention",))


def make_labelling(manager, team, scheme=ACTS, **choices):
    return make_campaign(manager, team, scheme=scheme, **choices)


def asked_of(stored, scheme=ACTS):
    return asked_units(scheme, stored.graph.units, stored.game.version.events)


def label_all(member, stored, *values, scheme=ACTS, seconds=0):
    """Give the asked units these Builder acts in turn, as one edit. The last value serves for the rest."""
    stored.refresh_from_db()
    labels = tuple(
        Label(unit.id, "builder_act", values[min(place, len(values) - 1)], "drawn")
        for place, unit in enumerate(asked_of(stored, scheme))
    )
    save(member, stored, replace(stored.graph, labels=labels), seconds)
