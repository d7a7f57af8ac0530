"""Filling a draft study with a generator's utterances. This module registers its tasks and its outside models."""

import time
from typing import Any

from django.template.defaultfilters import pluralize

from annotator.accounts.models import Project
from annotator.assignments.models import Pool
from annotator.errors import UserError
from annotator.jobs.catalogue import MODELS, ModelEntry, task
from annotator.jobs.models import Queue
from annotator.progress import Progress, silent
from evaluation.protocol.design import System
from evaluation.studies.drafts import editing, missing_outputs, scenario_keys
from evaluation.studies.models import Candidate, Study
from evaluation.studies.scenarios import scenarios_with_games
from parser_worker.chat.endpoint import NOT_SET_UP, UnusableReplyError, is_set_up
from parser_worker.plugins import package_of
from parser_worker.speakers import CHAT, PLUGINS, speaker_for

PART = 250  # scenarios in one part of a large job
SAVE_SECONDS = 1  # so that a job that is run again goes on where it stopped
MAX_UNUSABLE = 5  # replies in a row, after which the settings must be at fault

_CHAT_CARD = {"summary": "Asks an OpenAI-compatible chat endpoint, with a prompt that you edit in each study."}
MODELS[CHAT] = ModelEntry(CHAT, "generator", "chat", _CHAT_CARD, "" if is_set_up() else NOT_SET_UP)
for _name, _point in PLUGINS.items():
    MODELS[_name] = ModelEntry(_name, "generator", "generate", {"summary": f"From the package {package_of(_point)}."})


def _save(study: Study, system: System, made: list[Candidate]) -> bool:
    """False if the system has been changed or removed meanwhile."""
    with editing(study):
        if wanted := system in study.design.systems:
            Candidate.objects.bulk_create(made, ignore_conflicts=True)
    made.clear()
    return wanted


def fill_study(*, study: Study, name: str, start: int = 0, end: int | None = None, progress: Progress = silent) -> None:
    """Generate what a system lacks, among the scenarios from `start` to `end`."""
    system = next((each for each in study.design.systems if each.name == name and each.generator), None)
    if system is None or study.state != Pool.State.DRAFT:
        return
    missing = set(missing_outputs(study)[name]) & set(scenario_keys(study)[start:end])
    if not missing:
        return
    done, in_a_row, saved = 0, 0, time.monotonic()
    made: list[Candidate] = []
    unusable: list[str] = []

    def report() -> None:
        progress(f"Generating with {name}", done, len(missing))

    speaker = speaker_for(study.project, system, report)
    for scenario in (each for each in scenarios_with_games(study) if each.key in missing):
        report()
        (game, utterance), done = scenario.key, done + 1
        try:
            text, how = speaker.say(scenario.moment())
        except UnusableReplyError as error:
            unusable.append(f"For {scenario}, {error}.")
            if (in_a_row := in_a_row + 1) == MAX_UNUSABLE:
                break
            continue
        in_a_row = 0
        made.append(Candidate(study=study, system=name, game_id=game, utterance=utterance, text=text, provenance=how))
        if system.chat or time.monotonic() - saved > SAVE_SECONDS:  # a reply that was paid for is kept at once
            if not _save(study, system, made):
                return
            saved = time.monotonic()
    _save(study, system, made)
    if unusable:
        raise UserError(f"The chat model gave no utterance {len(unusable)} time{pluralize(unusable)}. {unusable[0]}")


def _parts(project: Project, study: int, system: str) -> list[dict[str, Any]]:
    found = Study.objects.filter(project=project, pk=study).first()
    size = found.scenarios.count() if found and len(missing_outputs(found).get(system, ())) > PART else 0
    return [{"start": start, "end": start + PART} for start in range(0, size, PART)]


@task("chat", Queue.SLOW)  # not split, so that one worker keeps the endpoint's pace
@task("generate", split=_parts)
def run_generate(project: Project, progress: Progress, study: int, system: str, **part: int) -> str:
    found = Study.objects.filter(project=project, pk=study).first()
    if found is None:
        return "The study has been deleted."
    fill_study(study=found, name=system, progress=progress, **part)
    count = found.candidates.filter(system=system).count()
    return f"{system} has {count:,} utterance{pluralize(count)}."
