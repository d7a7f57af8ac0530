"""Finding a project's studies, who could take part in one, and what they have judged."""

from django.db.models import F, OuterRef, QuerySet, Subquery
from django.shortcuts import get_object_or_404

from annotator.accounts.models import Project, User
from annotator.assignments.pools import with_progress
from annotator.jobs.catalogue import ObsoleteError
from evaluation.studies.changes import GONE
from evaluation.studies.models import Edition, Judgment, Participant, Study


def find_study(project: Project, pk: int) -> Study:
    return get_object_or_404(Study, project=project, pk=pk)


def study_for_job(project: Project, pk: int) -> Study:
    """It may have been deleted since the job or the result was asked for."""
    if found := Study.objects.filter(project=project, pk=pk).first():
        return found
    raise ObsoleteError(GONE)


def studies_with_progress(project: Project) -> QuerySet[Study]:
    """A draft's items may include hidden ones, so its size is that of its live sample."""
    sample = Edition.objects.filter(study=OuterRef("pk"), system="", live=True)
    size = Subquery(sample.filter(study__state=Study.State.DRAFT).values("size"))
    return with_progress(Study.objects.filter(project=project).defer("listed"), size)


def nameable(study: Study) -> QuerySet[User]:
    """The members whom a manager can name as evaluators. Guests come by the crowd link alone."""
    return User.objects.filter(memberships__project=study.project, crowd_id="").order_by("username")


def people_in(study: Study) -> QuerySet[Participant]:
    """Without those who turned out to be models."""
    return study.participants.filter(is_model=False).select_related("user").order_by("number")


def latest_judgments(study: Study) -> QuerySet[Judgment]:
    return Judgment.objects.filter(sheet__participant__study=study, revision=F("sheet__revision"))
