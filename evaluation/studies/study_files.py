"""Making a draft from a study file, in this process."""

from annotator.accounts.models import Project, User
from annotator.errors import InputError
from annotator.progress import Progress, silent
from evaluation.studies.changes import changing
from evaluation.studies.drafts import making
from evaluation.studies.models import Study
from evaluation.studies.opening import open_study
from evaluation.studies.ordering import carry_out
from evaluation.studies.orders import Load
from evaluation.studies.tallies import Tallies
from evaluation.studies.uploads import Upload


def load_study(
    *, project: Project, data: bytes, name: str, by: User | None, progress: Progress = silent
) -> Study:
    with making(project, name) as study:
        carry_out(study, Load(Upload(name, data)), by, lambda work: work(progress))
    return study


def unfinished_generators(study: Study) -> str:
    """Their names. Empty if no job has to run."""
    missing = Tallies(study).missing()
    generators = (system.name for system in study.design.systems if system.generator)
    return ", ".join(name for name in generators if missing[name])


def load_and_open(*, project: Project, data: bytes, name: str, progress: Progress) -> Study:
    """Nobody sees the study until it is open."""
    with making(project, name) as study:
        with changing(study, progress) as change:
            Load(Upload(name, data)).fill(change)
        if waiting := unfinished_generators(study):
            advice = "Load it without --open, and open it from its page afterwards."
            raise InputError(name, f"a job has yet to run {waiting}. {advice}")
        open_study(study=study, progress=progress)
    return study
