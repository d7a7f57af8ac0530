"""The audit log. Judgments and graph edits are not in it, since they are their own record."""

from typing import Any

from django.contrib.auth.signals import user_logged_in, user_login_failed
from django.db.models import Q, QuerySet
from django.dispatch import receiver
from django.http import HttpRequest
from django.http.response import HttpResponseBase

from annotator.accounts.models import AuditEntry, Membership, Project, Role, User

_RECORDED = "blocktalk.audited"


def record(
    action: str,
    *,
    actor: User | None,
    project: Project | None = None,
    subject: User | None = None,
    request: HttpRequest | None = None,
) -> None:
    """Given the request, this entry takes the place of the general one that `record_request` would make."""
    AuditEntry.objects.create(project=project, actor=actor, action=action[:300], subject=subject)
    if request:
        request.META[_RECORDED] = True


def record_request(request: HttpRequest, response: HttpResponseBase, member: Membership, role: Role) -> None:
    """Every change and download through a reviewer's or manager's route, so that a new route cannot be forgotten."""
    if role not in (Role.REVIEWER, Role.MANAGER) or response.status_code >= 400 or _RECORDED in request.META:
        return
    if request.method not in ("GET", "HEAD"):
        verb = request.method
    elif response.get("Content-Disposition", "").startswith("attachment"):
        verb = "Downloaded"
    else:
        return
    place = request.path_info.partition(f"/{member.project.slug}/")[2]
    record(f"{verb} {place}{', with names' * ('names' in request.GET)}", actor=member.user, project=member.project)


def entries_for(project: Project) -> QuerySet[AuditEntry]:
    """The project's own, and what has happened to its members' accounts."""
    accounts = Q(project=None, subject__in=project.members.values("user"))
    return AuditEntry.objects.filter(Q(project=project) | accounts).select_related("actor", "subject").order_by("-pk")


@receiver(user_logged_in)
def _signed_in(user: User, **_: Any) -> None:
    record("Signed in", actor=user, subject=user)


@receiver(user_login_failed)
def _failed(credentials: dict[str, Any], request: HttpRequest | None = None, **_: Any) -> None:
    """A name that is nobody's may be a mistyped password, so it is not kept."""
    locked_out = getattr(request, "axes_locked_out", False)  # or anyone could fill the log
    if not locked_out and (user := User.objects.filter(username=credentials.get("username", "")).first()):
        record("Wrong password", actor=None, subject=user)
