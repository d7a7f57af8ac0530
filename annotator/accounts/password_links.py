"""Links that set a new password. One lives only while its maker could make it again."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from annotator.accounts.models import (
    Membership,
    PasswordLink,
    Project,
    Role,
    User,
    hash_secret,
    new_secret,
)
from annotator.errors import UserError


def has_charge_of(user: User, manager: User) -> bool:
    """An account spans projects, and one project's manager must not get into another through it."""
    managed = manager.memberships.filter(role=Role.MANAGER).values("project")
    return user == manager or not user.memberships.exclude(project__in=managed).exists()


def require_charge_of(user: User, manager: User) -> None:
    if not has_charge_of(user, manager):
        raise UserError(
            f"{user} is also in a project that you do not manage. Ask whoever runs this Blocktalk."
        )


@transaction.atomic
def make_link(*, member: Membership, by: User) -> str:
    """The path of a link that works once, within a day. It takes the place of the person's last."""
    user = member.user
    if user.is_guest:
        raise UserError("Someone who came by a crowd link has no password.")
    require_charge_of(user, by)
    secret, secret_hash = new_secret()
    user.password_links.all().delete()
    user.password_links.create(
        project=member.project,
        secret_hash=secret_hash,
        password_stamp=hash_secret(user.password),
        created_by=by,
        expires=timezone.now() + timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT),
    )
    return reverse("reset", args=[urlsafe_base64_encode(str(user.pk).encode()), secret])


def _is_live(link: PasswordLink) -> bool:
    members = link.project.members
    return (
        link.expires > timezone.now()
        and link.password_stamp == hash_secret(link.user.password)
        and members.filter(user=link.user).exists()
        and members.filter(user=link.created_by, role=Role.MANAGER).exists()
        and has_charge_of(link.user, link.created_by)
    )


def _live(links: QuerySet[PasswordLink]) -> list[PasswordLink]:
    rows = links.select_related("project", "user", "created_by").order_by("pk")
    return [link for link in rows if _is_live(link)]


def links_into(project: Project) -> QuerySet[PasswordLink]:
    """Those that open a member's account, from whichever project they were made."""
    return PasswordLink.objects.filter(user__memberships__project=project)


def live_links(project: Project) -> list[PasswordLink]:
    return _live(links_into(project))


def drop_dead_links(user: User) -> None:
    """After a change to someone's roles, so that undoing it does not revive a link."""
    links = PasswordLink.objects.filter(Q(user=user) | Q(created_by=user))
    links.exclude(pk__in=[link.pk for link in _live(links)]).delete()


class StoredLinks:
    """Stands in for Django's token generator, whose links are not stored and cannot be revoked."""

    def check_token(self, user: User, token: str | None) -> bool:
        return bool(_live(user.password_links.filter(secret_hash=hash_secret(token or ""))))
