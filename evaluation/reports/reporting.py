"""Getting a study's report: at once if the study is small, and from a job if it is large."""

import hashlib
import zlib
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path

import msgspec
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Sum
from django.http import HttpResponse

from annotator.accounts.models import Membership
from annotator.assignments.models import Assignment
from annotator.progress import Progress
from annotator.site.downloads import download
from evaluation import stats
from evaluation.reports.files.catalogue import Source
from evaluation.reports.files.publication import Publication, make_file
from evaluation.reports.models import StoredReport
from evaluation.reports.review import decisions_of, load_inputs
from evaluation.stats.study_report import Report, build_report
from evaluation.studies.models import Judgment, Study

LARGE = 3000  # judgments


def _judgments(study: Study) -> int:
    return Judgment.objects.filter(sheet__participant__study=study).count()


@cache
def _definitions() -> str:
    """Changes with the statistics' code, so that no figure is shown under an old definition."""
    modules = sorted(Path(stats.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(module.read_bytes() for module in modules)).hexdigest()[:24]


def stamp(study: Study) -> str:
    """Cheap, and different whenever the report would be. Work is only added, so counts will do."""
    done = Assignment.objects.filter(item__pool=study, state=Assignment.State.DONE)
    excluded = study.participants.filter(excluded=True).order_by("number")
    counts = (_judgments(study), decisions_of(study).count(), study.analyses.count())
    state = (
        (study.name, study.overlap, *counts),
        done.exclude(slot=None).aggregate(Count("pk"), Sum("pk")),
        list(excluded.values_list("number", "reason")),
    )
    return _definitions() + hashlib.sha256(msgspec.json.encode(state)).hexdigest()[:40]


def store_report(*, study: Study, progress: Progress) -> None:
    progress("Reading the judgments")
    # Taken first, so that a judgment that arrives meanwhile makes the report look old, never new.
    before = stamp(study)
    data = zlib.compress(msgspec.json.encode(build_report(load_inputs(study), progress)), 1)
    StoredReport.objects.update_or_create(study=study, defaults={"stamp": before, "data": data})


@dataclass(frozen=True)
class Found:
    report: Report | None  # None if a job has yet to compute it
    outdated: datetime | None = None  # when it was computed, if the study has changed since


def _stored(study: Study) -> Found:
    stored = StoredReport.objects.filter(study=study, stamp__startswith=_definitions()).first()
    if stored is None:
        return Found(None)
    report = msgspec.json.decode(zlib.decompress(stored.data), type=Report)
    return Found(report, None if stored.stamp == stamp(study) else stored.computed)


def find_report(study: Study) -> Found:
    return _stored(study) if _judgments(study) > LARGE else Found(build_report(load_inputs(study)))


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
        found = _stored(self._study)
        if found.report and not found.outdated and self._stamp == stamp(self._study):
            return found.report
        return build_report(self.inputs)


def source_for(member: Membership, study: Study, *, names: bool) -> StudySource:
    if names and not member.manages:
        raise PermissionDenied("Only a manager can export evaluators' names.")
    return StudySource(study, names=names)


def download_file(source: Publication, file: str) -> HttpResponse:
    stem, _, extension = file.rpartition(".")
    name = f"demo {source.name}" if source.demo else source.name
    return download(make_file(source, file), f"{name} {stem}", extension)
