"""Warnings that a model which prepares a campaign was not trained on its corpus."""

from django.db.models import QuerySet

from annotator.corpus.fitting import Fit
from annotator.corpus.models import Game
from annotator.discourse.campaigns.plans import has_imported_graph
from annotator.discourse.familiarity import caution, segmenter_in_use
from annotator.discourse.models import Campaign
from annotator.predictors import MODELS, Version


def segmenter_cautions(project: int, games: QuerySet[Game]) -> list[str]:
    said = caution(segmenter_in_use(project), Fit(games.filter(~has_imported_graph())).corpora)
    return [said] if said else []


def _parser_of(campaign: Campaign) -> Version | None:
    """The weights that made its suggestions, or that are about to."""
    if campaign.parser not in MODELS.entries:
        return None
    started = campaign.entries.exclude(start_graph=None)
    if label := started.values_list("start_graph__label", flat=True).first():
        return MODELS.labelled(campaign.project_id, label)
    return MODELS.in_use(campaign.project_id, campaign.parser)


def trained_on(campaign: Campaign) -> dict[str, int]:
    """By kind, how many of its dialogues each model that pre-fills it has learned from."""
    found = {}
    if campaign.parser:
        found["parser"] = campaign.entries.filter(start_graph__trained_on=True).count()
    if campaign.tagger:
        found["tagger"] = campaign.entries.filter(label_graph__trained_on=True).count()
    return {kind: count for kind, count in found.items() if count}


def _tagger_cautions(campaign: Campaign, games: QuerySet[Game]) -> list[str]:
    if campaign.tagger not in MODELS.entries:
        return []
    said = caution(MODELS.in_use(campaign.project_id, campaign.tagger), Fit(games).corpora)
    return [said] if said else []


def campaign_cautions(campaign: Campaign) -> list[str]:
    games = Game.objects.filter(pk__in=campaign.items.values("game"))
    return _graph_cautions(campaign, games) + _tagger_cautions(campaign, games)


def _graph_cautions(campaign: Campaign, games: QuerySet[Game]) -> list[str]:
    if campaign.start == Campaign.Start.CAMPAIGN:  # its units and links are people's
        return []
    parser = _parser_of(campaign)
    if campaign.parser and parser is None:  # uploaded predictions bring their own units
        return []
    said = caution(parser, Fit(games).corpora) if parser else ""
    return ([said] if said else []) + segmenter_cautions(campaign.project_id, games)
