"""The jobs of this app. Their names are stored in the job table, so they never change."""

from typing import Any

import msgspec
from django.core.exceptions import ObjectDoesNotExist

from annotator.accounts.models import Project
from annotator.discourse.campaigns.assigning import open_campaign
from annotator.discourse.models import Campaign
from annotator.jobs.catalogue import ObsoleteError, StoppedError, task
from annotator.jobs.models import Queue
from annotator.progress import Progress
from annotator.wording import counted
from evaluation.studies.drafts import missing_outputs
from evaluation.studies.models import Study
from parser_worker.applying.generating import fill_study, generating_system
from parser_worker.applying.parsing import parse_games, segment_games
from parser_worker.catalogue import fill_catalogue
from parser_worker.comparing.comparisons import ComparisonPlan, fill_comparison
from parser_worker.mistakes.search import SearchPlan, check_fold, make_folds
from parser_worker.models import Comparison, Doubt, TrainedWeights
from parser_worker.retraining.runs import TrainingPlan, outcome, retrain

PART = 250  # scenarios in one part of a large job

_STUDY_GONE = "The study has been deleted."
_CAMPAIGN_GONE = "The campaign was deleted before it opened."
_UTTERANCES_KEPT = "The utterances that it had saved are kept."
_GRAPHS_KEPT = "Any graphs that it had parsed are kept."

fill_catalogue()


def _parts(project: Project, study: int, system: str) -> list[dict[str, Any]]:
    found = Study.objects.filter(project=project, pk=study).first()
    size = found.scenarios.count() if found and len(missing_outputs(found).get(system, ())) > PART else 0
    return [{"start": start, "end": start + PART} for start in range(0, size, PART)]


def _no_system(project: Project, study: int, system: str, **_: int) -> str:
    try:
        generating_system(Study.objects.get(project=project, pk=study), system)
    except Study.DoesNotExist:
        return _STUDY_GONE
    except ObsoleteError as error:
        return str(error)
    return ""


# A chat model's job is not split, so that one worker keeps the endpoint's pace.
@task("chat", Queue.SLOW, obstacle=_no_system, keeps=_UTTERANCES_KEPT)
@task("generate", split=_parts, obstacle=_no_system, keeps=_UTTERANCES_KEPT)
def run_generate(project: Project, progress: Progress, study: int, system: str, **part: int) -> str:
    try:
        found = Study.objects.get(project=project, pk=study)
        fill_study(study=found, name=system, progress=progress, **part)
    except ObjectDoesNotExist:  # it can also go while it is being filled
        if Study.objects.filter(pk=study).exists():
            raise
        raise ObsoleteError(_STUDY_GONE) from None
    count = found.candidates.filter(system=system).count()
    return f"{system} has {counted(count, 'utterance')}."


def _no_games(project: Project, games: list[int], **_: str) -> str:
    return "" if project.games.filter(pk__in=games).exists() else "What it was to parse has been removed."


@task("parse", obstacle=_no_games, keeps=_GRAPHS_KEPT)
def run_parse(project: Project, progress: Progress, games: list[int], model: str) -> str:
    if obstacle := _no_games(project, games):
        raise ObsoleteError(obstacle)
    graphs = parse_games(project=project, games=games, model=model, progress=progress)
    return f"Suggested {sum(g.link_count for g in graphs):,} links in {counted(len(graphs), 'dialogue')}."


def _no_campaign(project: Project, campaign: int) -> str:
    return "" if Campaign.objects.filter(project=project, pk=campaign).exists() else _CAMPAIGN_GONE


@task("open_campaign", obstacle=_no_campaign, keeps=_GRAPHS_KEPT)
def run_open_campaign(project: Project, progress: Progress, campaign: int) -> str:
    """For one that needs a parser or the segmenter, or is too large to open within a request."""
    found = Campaign.objects.filter(project=project, pk=campaign)
    start, parser = found.values_list("start", "parser").first() or ("", "")
    games = list(found.values_list("items__game", flat=True))
    graphs = parse_games(project=project, games=games, model=parser, progress=progress) if parser else []
    units = segment_games(project=project, games=games, progress=progress) if start == Campaign.Start.BLANK else {}
    progress("Dealing the dialogues")
    if not (draft := found.first()):
        raise ObsoleteError(_CAMPAIGN_GONE)
    open_campaign(campaign=draft, parsed={graph.game_id: graph for graph in graphs}, segmented=units)
    return f"Opened with {counted(len(games), 'dialogue')}."


@task("train", Queue.SLOW)
def run_train(project: Project, progress: Progress, plan: dict[str, Any]) -> str:
    training = msgspec.convert(plan, TrainingPlan)
    try:
        return outcome(retrain(project=project, plan=training, progress=progress))
    except StoppedError:
        saved = TrainedWeights.objects.filter(project=project, key=training.key)
        if not (training.key and (weights := saved.first())):
            raise
    return f"{outcome(weights)}\nOnly its scoring on the held-out dialogues was stopped."


@task("compare")
@task("compare_many", Queue.SLOW)
def run_compare(project: Project, progress: Progress, comparison: int, plan: dict[str, Any]) -> str:
    found = Comparison.objects.get(project=project, pk=comparison)
    fill_comparison(comparison=found, plan=msgspec.convert(plan, ComparisonPlan), progress=progress)
    return f"Scored {found}."


def _folds(project: Project, plan: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"fold": number} for number in range(len(make_folds(project, msgspec.convert(plan, SearchPlan))))]


@task("find_mistakes", Queue.SLOW, split=_folds, keeps="The likely mistakes that it had found are kept.")
def run_find_mistakes(project: Project, progress: Progress, plan: dict[str, Any], fold: int | None = None) -> str:
    """There are always two folds or more, so the job itself runs only after its parts, to count what they found."""
    search = msgspec.convert(plan, SearchPlan)
    folds = make_folds(project, search)
    if fold is not None:
        folds = folds[fold : fold + 1]
        for each in folds:
            check_fold(project=project, fold=each, epochs=search.epochs, progress=progress)
    graphs = [stored for each in folds for stored in each.checked]
    disputed, links = Doubt.objects.filter(graph__in=graphs).count(), sum(stored.link_count for stored in graphs)
    return f"The parser disputed {disputed:,} of {links:,} links."
