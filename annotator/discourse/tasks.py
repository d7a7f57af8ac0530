from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from annotator.accounts.models import Project
from annotator.discourse.campaigns.drafts import CAMPAIGN_GONE, OpenedError, add_entries
from annotator.discourse.campaigns.opening import open_campaign
from annotator.discourse.exports import sets  # noqa: F401  # its kinds of result
from annotator.discourse.guidelines.pictures import forget_unused_pictures
from annotator.discourse.models import Campaign
from annotator.discourse.parsing import parse_games
from annotator.jobs.catalogue import ObsoleteError, task
from annotator.jobs.chores import chore
from annotator.progress import Progress
from annotator.wording import counted

_GRAPHS_KEPT = "Any graphs that it had parsed are kept."

chore(forget_unused_pictures)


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


def _no_campaign(project: Project, campaign: int, **_: Any) -> str:
    kept = Campaign.objects.filter(project=project, pk=campaign, discarded=False)
    return "" if kept.exists() else CAMPAIGN_GONE


@task("open_campaign", obstacle=_no_campaign, keeps=_GRAPHS_KEPT)
def run_open_campaign(
    project: Project, progress: Progress, campaign: int, games: Sequence[int] = ()
) -> str:
    """For one that needs a parser or the segmenter, or is too large to open within a request.

    Release 0.1.0 gave no `games`, and added all the entries itself.
    """
    draft = Campaign.objects.filter(project=project, pk=campaign, discarded=False).first()
    if draft is None:
        raise ObsoleteError(CAMPAIGN_GONE)
    with suppress(OpenedError):
        add_entries(draft, games)
        games = list(dict.fromkeys(draft.items.values_list("game", flat=True)))
        parsed = {}
        if draft.parser:
            graphs = parse_games(
                project=project, games=games, model=draft.parser, progress=progress
            )
            parsed = {graph.game_id: graph.pk for graph in graphs}
        open_campaign(campaign=draft, parsed=parsed, progress=progress)
    return f"Opened with {counted(draft.entries.count(), 'dialogue')}."
