"""Invitation links are the only way to get an account."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import reverse, set_script_prefix
from django.utils import timezone

from annotator.accounts.models import (
    Invitation,
    Membership,
    Project,
    Role,
    User,
    hash_secret,
    new_secret,
)
from annotator.accounts.projects import change_of_roles, first_project, lock_project
from annotator.errors import UserError

LIFETIME = timedelta(days=14)


@transaction.atomic
def invite(*, project: Project, role: Role, by: User | None) -> str:
    """The path of a new link. It cannot be shown again."""
    lock_project(project)  # or a link made as its maker is removed would outlast the removal
    if by and not project.members.filter(user=by, role=Role.MANAGER).exists():
        raise UserError("Only a manager can invite people.")
    secret, secret_hash = new_secret()
    expires = timezone.now() + LIFETIME
    project.invitations.create(role=role, secret_hash=secret_hash, created_by=by, expires=expires)
    return reverse("join", args=[secret])


@transaction.atomic
def first_manager_path() -> str | None:
    """A link for the first manager, while nobody has an account. Each web process makes its own."""
    if User.objects.exists():
        return None
    set_script_prefix(settings.FORCE_SCRIPT_NAME or "/")
    return invite(project=first_project(), role=Role.MANAGER, by=None)


def live_invitations() -> QuerySet[Invitation]:
    managers = Membership.objects.filter(project=OuterRef("project"), role=Role.MANAGER)
    maker_manages = Q(Exists(managers.filter(user=OuterRef("created_by"))))
    return Invitation.objects.filter(Q(created_by=None) | maker_manages, expires__gt=timezone.now())


def find_invitation(secret: str) -> Invitation | None:
    return live_invitations().filter(secret_hash=hash_secret(secret)).first()


@transaction.atomic
def accept(*, invitation: Invitation, user: User) -> None:
    """Use up the link, and save the user if they are new. Of two people who race, one gets in."""
    deleted, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not deleted:
        raise UserError("This invitation has just been used. Ask for a new one.")
    if invitation.created_by_id is None:
        Invitation.objects.filter(created_by=None).delete()  # there is only one first manager
    if user.pk is None:
        user.save()
    invitation.project.members.get_or_create(user=user, defaults={"role": invitation.role})
    change_of_roles(user)
