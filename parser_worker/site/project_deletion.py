"""Deleting a project that holds nothing, such as one that was started by mistake."""

from django.contrib import messages
from django.db import transaction
from django.db.models import ForeignObjectRel
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.accounts.access import page
from annotator.accounts.audit import record
from annotator.accounts.deeds import quoted
from annotator.accounts.models import (
    AuditEntry,
    Invitation,
    Membership,
    PasswordLink,
    Project,
    Role,
)
from annotator.accounts.projects import change_of_roles, managed_by
from annotator.assignments.models import Pool
from annotator.corpus.models import Demo, Lexicon
from annotator.discourse.models import RelationSet
from annotator.errors import UserError
from annotator.jobs.models import Job, Result
from annotator.wording import counted

# Any other table that hangs from a project counts as its content, so a new one is safe by default.
# Keyword lists are all that a deleted corpus leaves, and nothing else removes them.
_NOT_CONTENT = (AuditEntry, Invitation, Job, Lexicon, Membership, PasswordLink, RelationSet, Result)
_NAMED = (Demo, Pool)


def _contents(project: Project) -> list[str]:
    found = []
    for relation in Project._meta.get_fields(include_hidden=True):
        model = relation.related_model
        if not isinstance(relation, ForeignObjectRel) or not isinstance(model, type):
            continue
        if model in (*_NOT_CONTENT, *_NAMED) or model._meta.auto_created or relation.many_to_many:
            continue
        if number := model._base_manager.filter(**{relation.field.name: project}).count():
            noun = model._meta.verbose_name if number == 1 else model._meta.verbose_name_plural
            found.append(f"{number:,} {noun}")
    if number := project.pools.exclude(kind=Pool.Kind.ROOM).count():
        found.append("1 study or campaign" if number == 1 else f"{number:,} studies or campaigns")
    if number := project.pools.filter(kind=Pool.Kind.ROOM).count():
        found.append(counted(number, "room"))
    return found


def obstacles(member: Membership) -> list[str]:
    """Why this manager cannot delete their project."""
    project = member.project
    found = []
    if contents := _contents(project):
        found.append(f"It holds {', '.join(contents)}.")
    if Demo.objects.filter(project=project).exists():
        found.append("It holds the demo, which you can remove on the home page.")
    if project.jobs.filter(state__in=Job.ACTIVE).exists():
        found.append("One of its jobs has not ended.")
    if others := project.members.exclude(pk=member.pk).count():
        found.append(f"It has {counted(others, 'other member')}, whom you must remove first.")
    if not managed_by(member.user).exclude(pk=project.pk).exists():
        found.append(
            "It is the only project that you manage, and only a manager can start another."
        )
    return found


@transaction.atomic
def delete_project(*, member: Membership) -> None:
    # All of them, or deleting two at once could leave the manager with none.
    list(managed_by(member.user).select_for_update().order_by("pk"))
    project = get_object_or_404(Project, pk=member.project_id)
    if reasons := obstacles(member):
        raise UserError(f"The project was not deleted. {' '.join(reasons)}")
    project.delete()
    change_of_roles(member.user)


@page(Role.MANAGER, "GET", "POST")
def deletion_page(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "GET":
        return render(request, "accounts/delete_project.html", {"obstacles": obstacles(member)})
    delete_project(member=member)
    action = f"Deleted the empty project {quoted(member.project)}"
    record(action, actor=member.user, project=managed_by(member.user), request=request)
    messages.success(request, f"“{member.project}” has been deleted.")
    return redirect("projects")
