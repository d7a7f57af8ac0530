"""Filling a draft study with what a generator says, or with what a Builder does."""

import time
from itertools import chain

from annotator.accounts.models import Project
from annotator.assignments.models import Pool
from annotator.errors import UserError
from annotator.jobs.catalogue import ObsoleteError
from annotator.predictors import MODELS, Run
from annotator.progress import Progress, silent
from annotator.site.batches import write_in_batches
from annotator.wording import counted
from annotator.world.game import Moment
from annotator.world.turns import Player
from evaluation.protocol.acts import spell_act
from evaluation.protocol.design import System
from evaluation.studies.changes import as_draft
from evaluation.studies.drafts import store_generated
from evaluation.studies.knowing import KINDS, require_player
from evaluation.studies.models import Candidate, Study
from evaluation.studies.scenarios import in_chunks
from evaluation.studies.tallies import Tallies

SAVE_SECONDS = 1  # so that a job that is run again goes on where it stopped


class Speaker:
    """A system's model, loaded."""

    def __init__(self, project: Project, system: System, role: Player = "architect") -> None:
        require_player(system.name, role)
        self.model = MODELS.find(system.generator or "", KINDS[role])
        run = Run()
        self._loaded = MODELS.in_use(project.pk, self.model.name).load(run)
        self.provenance = run.provenance

    def say(self, moment: Moment, place: str) -> str:
        """Its output, as a study stores it. `place` names the moment in an error."""
        try:
            if self.model.kind == "builder":
                return spell_act(self._loaded.act(moment))
            return str(self._loaded.generate(moment))
        except UserError as error:
            raise UserError(f"{error} It stopped at {place}.") from None


def output_word(role: Player) -> str:
    return "output" if role == "builder" else "utterance"


def count_in_words(study: Study, name: str) -> str:
    count = study.outputs_of(name).count()
    return f"{name} has {counted(count, output_word(study.design.role))}."


def generating_system(study: Study, name: str) -> System:
    for system in study.design.systems:
        if system.name == name and system.generator:
            return system
    raise ObsoleteError(f"{name} has been removed from the study.")


def _save(study: Study, system: System, made: list[Candidate]) -> None:
    def write(batch: list[Candidate]) -> None:
        with as_draft(study):
            if generating_system(study, system.name) != system:
                changed = f"The settings of {system.name} were changed while this job ran."
                raise ObsoleteError(changed)
            store_generated(study, system.name, batch)

    if not made:
        write([])  # the job must still hear if its study or its system has gone
    write_in_batches(made, write)
    made.clear()


def fill_study(
    *, study: Study, name: str, start: int = 0, end: int | None = None, progress: Progress = silent
) -> None:
    """Generate what a system lacks, among the scenarios from `start` to `end`."""
    system = generating_system(study, name)
    if study.state != Pool.State.DRAFT:
        return
    unanswered = Tallies(study).unanswered(name, start, end).order_by("item__position")
    if not (missing := unanswered.count()):
        return
    saved = time.monotonic()
    made: list[Candidate] = []
    speaker = Speaker(study.project, system, study.design.role)
    for done, scenario in enumerate(chain.from_iterable(in_chunks(unanswered))):
        progress(f"Generating with {name}", done, missing)
        candidate = Candidate(study=study, system=name, provenance=speaker.provenance)
        candidate.game_id, candidate.utterance = scenario.key
        candidate.text = speaker.say(scenario.moment(), str(scenario))
        made.append(candidate)
        if time.monotonic() - saved > SAVE_SECONDS:
            _save(study, system, made)
            saved = time.monotonic()
    _save(study, system, made)
