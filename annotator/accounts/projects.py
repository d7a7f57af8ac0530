"""Projects and who belongs to them."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import slugify

from annotator.accounts.audit import record
from annotator.accounts.deeds import quoted
from annotator.accounts.models import Invitation, Membership, Project, Role, User
from annotator.accounts.password_links import drop_dead_links
from annotator.accounts.tokens import shut_out
from annotator.errors import UserError


def first_project() -> Project:
    """The project that a new installation has."""
    oldest = Project.objects.order_by("pk").first()
    return oldest or Project.objects.get_or_create(slug="main", name="My project")[0]


def find_project(slug: str | None) -> Project:
    """The project that a command's `--project` names."""
    first_project()
    projects = {project.slug: project for project in Project.objects.order_by("pk")}
    if slug is None and len(projects) == 1:
        return projects.popitem()[1]
    if slug not in projects:
        problem = "There are several projects" if slug is None else f"There is no project {slug!r}"
        raise UserError(f"{problem}. Name one with --project: {', '.join(projects)}.")
    return projects[slug]


def lock_project(project: Project) -> None:
    """Make other transactions that call this wait. On SQLite all writers already do."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)


def managed_by(user: User) -> QuerySet[Project]:
    managed = user.memberships.filter(role=Role.MANAGER).values("project")
    return Project.objects.filter(pk__in=managed)


def change_of_roles(user: User) -> None:
    """Links die with their maker's right to make them, and do not return with it."""
    Invitation.objects.filter(created_by=user).exclude(project__in=managed_by(user)).delete()
    drop_dead_links(user)


@transaction.atomic
def create_project(*, name: str, manager: User) -> Project:
    slug = stem = slugify(name)[:40] or "project"
    number = 1
    while Project.objects.filter(slug=slug).exists():
        number += 1
        slug = f"{stem}-{number}"
    project = Project.objects.create(slug=slug, name=name, demo_offered=True)
    project.members.create(user=manager, role=Role.MANAGER)
    change_of_roles(manager)
    # Also in the projects that gave them the right to start one.
    record(f"Started the project {quoted(project)}", actor=manager, project=managed_by(manager))
    return project


@transaction.atomic
def change_role(*, member: Membership, role: Role | None) -> None:
    """With no role the person leaves the project. Their work stays."""
    lock_project(member.project)
    other_managers = member.project.members.filter(role=Role.MANAGER).exclude(pk=member.pk)
    if role != Role.MANAGER and not other_managers.exists():
        raise UserError("A project needs a manager. Make someone else one first.")
    if member.user.is_guest and role not in (None, Role.EVALUATOR):
        raise UserError(
            "Someone who came by a crowd link has no password, so they can only be an evaluator."
        )
    if role is None:
        member.delete()
        shut_out(user=member.user, project=member.project)
    else:
        member.role = role
        member.save(update_fields=["role"])
    change_of_roles(member.user)
