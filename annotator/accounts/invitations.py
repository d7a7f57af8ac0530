"""Invitation links are the only way to get an account."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.urls import reverse, set_script_prefix
from django.utils import timezone

from annotator.accounts.models import Invitation, Project, Role, User, hash_secret, new_secret
from annotator.accounts.projects import first_project
from annotator.errors import UserError

LIFETIME = timedelta(days=14)


def invite(*, project: Project, role: Role, by: User | None) -> str:
    """The path of a new link. It cannot be shown again."""
    secret, secret_hash = new_secret()
    project.invitations.create(role=role, secret_hash=secret_hash, created_by=by, expires=timezone.now() + LIFETIME)
    return reverse("join", args=[secret])


@transaction.atomic
def first_manager_path() -> str | None:
    """A link for the first manager while nobody has an account. Several web processes each print their own."""
    if User.objects.exists():
        return None
    set_script_prefix(settings.FORCE_SCRIPT_NAME or "/")
    return invite(project=first_project(), role=Role.MANAGER, by=None)


def find_invitation(secret: str) -> Invitation | None:
    return Invitation.objects.filter(secret_hash=hash_secret(secret), expires__gt=timezone.now()).first()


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
