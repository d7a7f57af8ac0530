from annotator.accounts.models import Project
from annotator.discourse.campaigns.assigning import open_campaign
from annotator.discourse.exports import sets  # noqa: F401  # its kinds of result
from annotator.discourse.models import Campaign
from annotator.discourse.parsing import parse_games, segment_games
from annotator.jobs.catalogue import ObsoleteError, task
from annotator.progress import Progress
from annotator.wording import counted

_CAMPAIGN_GONE = "The campaign was deleted before it opened."
_GRAPHS_KEPT = "Any graphs that it had parsed are kept."


def _no_games(project: Project, games: list[int], **_: str) -> str:
    remain = project.games.filter(pk__in=games).exists()
    return "" if remain else "What it was to parse has been removed."


@task("parse", obstacle=_no_games, keeps=_GRAPHS_KEPT)
def run_parse(project: Project, progress: Progress, games: list[int], model: str) -> str:
    if obstacle := _no_games(project, games):
        raise ObsoleteError(obstacle)
    graphs = parse_games(project=project, games=games, model=model, progress=progress)
    links = sum(graph.link_count for graph in graphs)
    return f"Suggested {links:,} links in {counted(len(graphs), 'dialogue')}."


def _no_campaign(project: Project, campaign: int) -> str:
    return "" if Campaign.objects.filter(project=project, pk=campaign).exists() else _CAMPAIGN_GONE


@task("open_campaign", obstacle=_no_campaign, keeps=_GRAPHS_KEPT)
def run_open_campaign(project: Project, progress: Progress, campaign: int) -> str:
    """For one that needs a parser or the segmenter, or is too large to open within a request."""
    found = Campaign.objects.filter(project=project, pk=campaign)
    start, parser = found.values_list("start", "parser").first() or ("", "")
    games = list(found.values_list("items__game", flat=True))
    parsed = {}
    segmented = {}
    if parser:
        graphs = parse_games(project=project, games=games, model=parser, progress=progress)
        parsed = {graph.game_id: graph for graph in graphs}
    if start == Campaign.Start.BLANK:
        segmented = segment_games(project=project, games=games, progress=progress)
    progress("Dealing the dialogues")
    if not (draft := found.first()):
        raise ObsoleteError(_CAMPAIGN_GONE)
    open_campaign(campaign=draft, parsed=parsed, segmented=segmented)
    return f"Opened with {counted(len(games), 'dialogue')}."
