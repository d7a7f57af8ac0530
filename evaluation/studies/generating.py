"""Filling a draft study with a generator's utterances."""

import time
from collections.abc import Callable
from typing import Any

from annotator.accounts.models import Project
from annotator.assignments.models import Pool
from annotator.errors import UserError
from annotator.jobs.catalogue import ObsoleteError
from annotator.predictors import MODELS, Generator, Run, UnusableReplyError
from annotator.progress import Progress, silent
from annotator.wording import counted
from annotator.world.game import Moment
from evaluation.protocol.design import System
from evaluation.studies.drafts import editing, missing_outputs, scenario_keys
from evaluation.studies.models import Candidate, Study
from evaluation.studies.scenarios import scenarios_with_games

SAVE_SECONDS = 1  # so that a job that is run again goes on where it stopped
MAX_UNUSABLE = 5  # replies in a row, after which the settings must be at fault


class Speaker:
    """A system's generator, loaded."""

    def __init__(self, project: Project, system: System, tick: Callable[[], None]) -> None:
        self.model = MODELS.find(system.generator or "", "generator")
        self._run = Run(system.chat, tick)
        self._generator: Generator = MODELS.in_use(project.pk, self.model.name).load(self._run)
        self.settings = dict(self._run.provenance)  # what every one of its utterances records

    def say(self, moment: Moment, place: str) -> tuple[str, dict[str, Any]]:
        """The utterance and its provenance. `place` names the moment in an error."""
        try:
            text = self._generator.generate(moment)
        except UnusableReplyError as error:
            raise UnusableReplyError(f"For {place}, {error}.") from None
        except UserError as error:
            raise UserError(f"{error} It stopped at {place}.") from None
        return text, dict(self._run.provenance)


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


def fill_study(
    *, study: Study, name: str, start: int = 0, end: int | None = None, progress: Progress = silent
) -> None:
    """Generate what a system lacks, among the scenarios from `start` to `end`."""
    system = generating_system(study, name)
    if study.state != Pool.State.DRAFT:
        return
    missing = set(missing_outputs(study)[name]) & set(scenario_keys(study)[start:end])
    if not missing:
        return
    done = 0
    in_a_row = 0
    saved = time.monotonic()
    made: list[Candidate] = []
    unusable: list[str] = []

    def report() -> None:
        progress(f"Generating with {name}", done, len(missing))

    speaker = Speaker(study.project, system, report)
    for scenario in (each for each in scenarios_with_games(study) if each.key in missing):
        report()
        done += 1
        candidate = Candidate(study=study, system=name)
        candidate.game_id, candidate.utterance = scenario.key
        try:
            candidate.text, candidate.provenance = speaker.say(scenario.moment(), str(scenario))
        except UnusableReplyError as error:
            unusable.append(str(error))
            in_a_row += 1
            if in_a_row == MAX_UNUSABLE:
                break
            continue
        in_a_row = 0
        made.append(candidate)
        if speaker.model.metered or time.monotonic() - saved > SAVE_SECONDS:
            _save(study, system, made)
            saved = time.monotonic()
    _save(study, system, made)
    if unusable:
        times = counted(len(unusable), "time")
        raise UserError(f"The chat model gave no utterance {times}. {unusable[0]}")
