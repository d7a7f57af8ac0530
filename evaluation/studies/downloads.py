"""The files of a study's own contents. A large study's are made in another process."""

from collections.abc import Callable, Iterable, Iterator

import msgspec

from annotator.accounts.models import Project
from annotator.jobs.results import Kind, Wanted
from annotator.progress import Progress
from evaluation.studies.models import Study
from evaluation.studies.records import export_candidates, study_file
from evaluation.studies.scenarios import export_scenarios
from evaluation.studies.selectors import study_for_job
from evaluation.studies.uploads import SMALL


def _study_file(study: Study) -> Iterator[bytes]:
    yield msgspec.json.format(msgspec.json.encode(study_file(study)))
    yield b"\n"


_WRITERS: dict[str, Callable[[Study], Iterable[bytes]]] = {
    "study": _study_file,
    "scenarios": export_scenarios,
    "outputs": export_candidates,
}


def _write(project: Project, progress: Progress, study: int, part: str) -> Iterable[bytes]:
    progress("Writing the file")
    return _WRITERS[part](study_for_job(project, study))


def _stamp(project: Project, study: int, part: str) -> object:
    """An import can rename a game, and a manager a corpus."""
    found = study_for_job(project, study)
    settings = (found.name, found.seed, found.overlap, found.design_data)
    return settings, found.contents_stamp(), project.games.stamp(), found.corpus_names()


def _is_small(project: Project, study: int, part: str) -> bool:
    return study_for_job(project, study).rows_up_to(SMALL + 1) <= SMALL


CONTENTS = Kind("study-contents", bytes, _write, _stamp, _is_small)


def contents_of(study: Study, part: str) -> Wanted[bytes]:
    """`part` is `study`, `scenarios` or `outputs`."""
    title = f"Write the {part} file of “{study}”"
    return CONTENTS.of(study.project, title, ["study", study.pk], study=study.pk, part=part)
