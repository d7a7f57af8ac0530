"""Preparing a campaign that needs a parser or the segmenter, or is too large to open within a request."""

from django.template.defaultfilters import pluralize

from annotator.accounts.models import Project
from annotator.discourse.campaigns.setup import open_campaign
from annotator.discourse.models import Campaign
from annotator.jobs.catalogue import task
from annotator.progress import Progress
from parser_worker.parsing import parse_games, segment_games


@task("open_campaign")
def run_open_campaign(project: Project, progress: Progress, campaign: int) -> str:
    found = Campaign.objects.filter(project=project, pk=campaign)
    start, parser = found.values_list("start", "parser").first() or ("", "")
    games = list(found.values_list("items__game", flat=True))
    graphs = parse_games(project=project, games=games, model=parser, progress=progress) if parser else []
    units = segment_games(project=project, games=games, progress=progress) if start == Campaign.Start.BLANK else {}
    progress("Dealing the dialogues")
    if not (draft := found.first()):
        return "The campaign was deleted before it opened."
    open_campaign(campaign=draft, parsed={graph.game_id: graph for graph in graphs}, segmented=units)
    return f"Opened with {len(games):,} dialogue{pluralize(games)}."
