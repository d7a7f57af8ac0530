"""Getting a study's report: at once if the study is small, and from a job if it is large."""

from functools import cached_property

from django.core.exceptions import PermissionDenied
from django.db.models import Count, Sum
from django.http import HttpResponse

from annotator.accounts.models import Membership, Project
from annotator.assignments.models import Assignment
from annotator.jobs.catalogue import ObsoleteError
from annotator.jobs.results import Kind, Wanted
from annotator.progress import Progress
from annotator.site.downloads import download
from evaluation.reports.files.catalogue import Source
from evaluation.reports.files.publication import Publication, make_file
from evaluation.reports.review import decisions_of, load_inputs
from evaluation.stats.study_report import Report, build_report
from evaluation.studies.models import Judgment, Study

LARGE = 3000  # judgments


def _judgments(study: Study) -> int:
    return Judgment.objects.filter(sheet__participant__study=study).count()


def stamp(study: Study) -> object:
    """Cheap, and different whenever the report would be. Work is only added, so counts will do."""
    done = Assignment.objects.filter(item__pool=study, state=Assignment.State.DONE)
    excluded = study.participants.filter(excluded=True).order_by("number")
    counts = (_judgments(study), decisions_of(study).count(), study.analyses.count())
    return (
        (study.name, study.overlap, *counts),
        done.exclude(slot=None).aggregate(Count("pk"), Sum("pk")),
        list(excluded.values_list("number", "reason")),
    )


def study_in(project: Project, pk: int) -> Study:
    if found := Study.objects.filter(project=project, pk=pk).first():
        return found
    raise ObsoleteError("The study has been removed.")


def _report(project: Project, progress: Progress, study: int) -> Report:
    progress("Reading the judgments")
    return build_report(load_inputs(study_in(project, study)), progress)


REPORT = Kind(
    "study-report",
    Report,
    _report,
    stamp=lambda project, study: stamp(study_in(project, study)),
    is_small=lambda project, study: _judgments(study_in(project, study)) <= LARGE,
)


def report_of(study: Study) -> Wanted[Report]:
    route = ["study-report", study.pk]
    return REPORT.of(study.project, f"Compute the report of {study}", route, study=study.pk)


class StudySource(Source):
    """Exports are always up to date. They use a stored report only while it is."""

    def __init__(self, study: Study, *, names: bool = False) -> None:
        self._study = study
        self._stamp = stamp(study)
        inputs = load_inputs(study)
        people = study.participants.select_related("user")
        super().__init__(inputs, {str(each): each.user.label for each in people} if names else None)

    @cached_property
    def report(self) -> Report:
        stored = report_of(self._study).current()
        if stored and self._stamp == stamp(self._study):
            return stored
        return build_report(self.inputs)


def source_for(member: Membership, study: Study, *, names: bool) -> StudySource:
    if names and not member.manages:
        raise PermissionDenied("Only a manager can export evaluators' names.")
    return StudySource(study, names=names)


def download_file(source: Publication, file: str) -> HttpResponse:
    stem, _, extension = file.rpartition(".")
    name = f"demo {source.name}" if source.demo else source.name
    return download(make_file(source, file), f"{name} {stem}", extension)
