"""Finding a project's studies, and who could take part in one."""

from django.db.models import OuterRef, QuerySet, Subquery
from django.shortcuts import get_object_or_404

from annotator.accounts.models import Project, User
from annotator.assignments.pools import with_progress
from evaluation.studies.models import Edition, Study


def find_study(project: Project, pk: int) -> Study:
    return get_object_or_404(Study, project=project, pk=pk)


def studies_with_progress(project: Project, user: User) -> QuerySet[Study]:
    """A draft's items may include hidden ones, so its size is that of its live sample."""
    sample = Edition.objects.filter(study=OuterRef("pk"), system="", live=True)
    size = Subquery(sample.filter(study__state=Study.State.DRAFT).values("size"))
    return with_progress(Study.objects.filter(project=project).defer("listed"), user, size)


def nameable(study: Study) -> QuerySet[User]:
    """The members whom a manager can name as evaluators. Guests come by the crowd link alone."""
    return User.objects.filter(memberships__project=study.project, crowd_id="").order_by("username")
