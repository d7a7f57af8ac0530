"""Getting a study's report and files: at once if it is small, and as stored results if not."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse

from annotator.accounts.models import Membership, Project
from annotator.assignments.models import Pool
from annotator.jobs.results import Kind, Wanted
from annotator.progress import Progress, silent
from annotator.site.downloads import download
from evaluation.reports.files.catalogue import POSSIBLE_FILES, Source, files_of, study_document
from evaluation.reports.files.paper import check_tables
from evaluation.reports.files.publication import Finished, Publication, make_file
from evaluation.reports.review import load_inputs
from evaluation.reports.stamps import files_stamp, is_within, stamp, study_in
from evaluation.stats.study_report import Report, build_report
from evaluation.studies.growth.looking import note_look
from evaluation.studies.models import Study

SMALL = 400  # judgments, which holds the study of the 2019 paper
LARGE = 3000  # judgments, beyond which the API answers with a job, as release 0.1.0 did


def is_small(project: Project, study: int, **_: object) -> bool:
    return is_within(study_in(project, study), scenarios=2 * SMALL, judgments=SMALL)


def _stamp(project: Project, study: int, **_: object) -> object:
    return stamp(study_in(project, study))


def _report(project: Project, progress: Progress, study: int) -> Report:
    progress("Reading the judgments")
    return build_report(load_inputs(study_in(project, study)), progress)


REPORT = Kind("study-report", Report, _report, _stamp, is_small)


def report_of(study: Study) -> Wanted[Report]:
    route = ("study-report", study.pk)
    return REPORT.of(study.project, f"Compute the report of {study}", route, study=study.pk)


def check_paper(study: Study, keys: Sequence[str]) -> None:
    """An outdated report will do for knowing its tables, so that nobody waits for a new one."""
    if not keys:
        return
    wanted = report_of(study)
    stored = None if wanted.is_small else wanted.latest()
    report = wanted.read(stored) if stored else wanted.value()
    check_tables(keys, [table.key for table in study_document(report).tables])


class StudySource(Source):
    """Exports are always up to date. They use a stored report only while it is."""

    def __init__(self, study: Study, *, names: bool = False, progress: Progress = silent) -> None:
        self._study = study
        self._stamp = stamp(study)
        self._progress = progress
        inputs = load_inputs(study)
        people = study.participants.select_related("user")
        super().__init__(inputs, {str(each): each.user.label for each in people} if names else None)

    @cached_property
    def report(self) -> Report:
        stored = report_of(self._study).current()
        if stored and self._stamp == stamp(study_in(self._study.project, self._study.pk)):
            return stored
        return build_report(self.inputs, self._progress)


def _export(
    project: Project, progress: Progress, study: int, file: str, names: bool
) -> Iterator[bytes]:
    progress("Reading the judgments")
    source = StudySource(study_in(project, study), names=names, progress=progress)
    progress("Making the file")
    yield make_file(source, file)


def _files_stamp(project: Project, study: int, **_: object) -> object:
    return files_stamp(study_in(project, study))


EXPORT = Kind("study-export", bytes, _export, _files_stamp, is_small)


def export_of(study: Study, file: str, *, names: bool = False) -> Wanted[bytes]:
    title = f"Make {file} of {study}"
    route = ("study-report", study.pk)
    return EXPORT.of(study.project, title, route, study=study.pk, file=file, names=names)


def note_download(study: Study, file: str) -> None:
    if file != "study.json":  # the one file that holds no result
        note_look(study)


def export_for(member: Membership, study: Study, file: str, *, names: bool) -> Wanted[bytes]:
    if names and not member.manages:
        raise PermissionDenied("Only a manager can export evaluators' names.")
    note_download(study, file)
    return export_of(study, file, names=names)


def _naming(name: str, file: str, *, demo: bool) -> tuple[str, str]:
    stem, _, extension = file.rpartition(".")
    return f"demo {name} {stem}" if demo else f"{name} {stem}", extension


def download_name(pool: Pool, file: str) -> tuple[str, str]:
    """With its extension."""
    return _naming(pool.name[:60], file, demo=pool.demo_id is not None)


def download_part(study: Study, file: str) -> HttpResponse | None:
    """One table or chart, if the stored report is current. That takes no process of its own."""
    if file in POSSIBLE_FILES or not (report := report_of(study).current()):
        return None
    source = Finished(study.name[:60], report, study_document(report))
    # For the message about a name that is none of them.
    source.files = files_of(study.design, judged_by_models=bool(report.facts.judges))
    return download_file(source, file)


def download_file(source: Publication, file: str) -> HttpResponse:
    return download(make_file(source, file), *_naming(source.name, file, demo=source.demo))
