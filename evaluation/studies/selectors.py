"""Finding a project's studies, and who could take part in one."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from annotator.accounts.models import Project, User
from evaluation.studies.models import Study


def find_study(project: Project, pk: int) -> Study:
    return get_object_or_404(Study, project=project, pk=pk)


def nameable(study: Study) -> QuerySet[User]:
    """The members whom a manager can name as evaluators. Guests come by the crowd link alone."""
    return User.objects.filter(memberships__project=study.project, crowd_id="").order_by("username")
