"""Filling a draft study with a generator's utterances."""

import time

from annotator.assignments.models import Pool
from annotator.errors import UserError
from annotator.jobs.catalogue import ObsoleteError
from annotator.progress import Progress, silent
from annotator.wording import counted
from evaluation.protocol.design import System
from evaluation.studies.drafts import editing, missing_outputs, scenario_keys
from evaluation.studies.models import Candidate, Study
from evaluation.studies.scenarios import scenarios_with_games
from parser_worker.applying.speakers import speaker_for
from parser_worker.ml.chat.endpoint import UnusableReplyError

SAVE_SECONDS = 1  # so that a job that is run again goes on where it stopped
MAX_UNUSABLE = 5  # replies in a row, after which the settings must be at fault


def generating_system(study: Study, name: str) -> System:
    for system in study.design.systems:
        if system.name == name and system.generator:
            return system
    raise ObsoleteError(f"{name} has been removed from the study.")


def _save(study: Study, system: System, made: list[Candidate]) -> None:
    with editing(study):
        if generating_system(study, system.name) != system:
            raise ObsoleteError(f"The settings of {system.name} were changed while this job ran.")
        Candidate.objects.bulk_create(made, ignore_conflicts=True)
    made.clear()


def fill_study(*, study: Study, name: str, start: int = 0, end: int | None = None, progress: Progress = silent) -> None:
    """Generate what a system lacks, among the scenarios from `start` to `end`."""
    system = generating_system(study, name)
    if study.state != Pool.State.DRAFT:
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
            text, how = speaker.say(scenario.moment(), str(scenario))
        except UnusableReplyError as error:
            unusable.append(str(error))
            if (in_a_row := in_a_row + 1) == MAX_UNUSABLE:
                break
            continue
        in_a_row = 0
        made.append(Candidate(study=study, system=name, game_id=game, utterance=utterance, text=text, provenance=how))
        if system.chat or time.monotonic() - saved > SAVE_SECONDS:  # a reply that was paid for is kept at once
            _save(study, system, made)
            saved = time.monotonic()
    _save(study, system, made)
    if unusable:
        raise UserError(f"The chat model gave no utterance {counted(len(unusable), 'time')}. {unusable[0]}")
