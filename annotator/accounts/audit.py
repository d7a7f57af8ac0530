"""The audit log. Judgments and graph edits are not in it, since they are their own record."""

from typing import Any

from django.contrib.auth.signals import user_logged_in, user_login_failed
from django.dispatch import receiver
from django.http import HttpRequest
from django.http.response import HttpResponseBase

from annotator.accounts.models import AuditEntry, Membership, Project, Role, User

_RECORDED = "blocktalk.audited"
_CHOICES = ("add", "remove", "delete", "drop", "preset", "state", "model", "use")  # buttons, which hold no one's name


def record(
    action: str,
    *,
    actor: User | None,
    project: Project | None = None,
    subject: User | None = None,
    request: HttpRequest | None = None,
) -> None:
    """With no project it is about the subject's account, and goes to each of their projects.

    Given the request, this entry takes the place of the general one that `record_request` would make.
    """
    projects = [project.pk] if project else Membership.objects.filter(user=subject).values_list("project", flat=True)
    entry = {"actor": actor, "action": action[:300], "subject": subject}
    AuditEntry.objects.bulk_create(AuditEntry(project_id=pk, **entry) for pk in projects)
    if request:
        request.META[_RECORDED] = True


def record_request(request: HttpRequest, response: HttpResponseBase, member: Membership, role: Role) -> None:
    """Every change and download through a reviewer's or manager's route, so that a new route cannot be forgotten."""
    if role not in (Role.REVIEWER, Role.MANAGER) or response.status_code >= 400 or _RECORDED in request.META:
        return
    place = request.path_info.partition(f"/{member.project.slug}/")[2]
    form_came_back = response.status_code == 200 and not request.path_info.startswith("/api/")
    if response.get("Content-Disposition", "").startswith("attachment"):
        action = f"Downloaded {place}{', with names' * ('names' in request.GET)}"
    elif request.method in ("GET", "HEAD") or form_came_back:
        return
    else:
        name = (request.resolver_match and request.resolver_match.url_name) or ""
        form = {} if name.startswith("api-") else request.POST
        choices = "".join(f", {key} {form[key]}".rstrip() for key in _CHOICES if key in form)
        action = f"{name.replace('api-', 'API: ').replace('-', ' ')}{choices} ({place})"
    record(action[0].upper() + action[1:], actor=member.user, project=member.project)


@receiver(user_logged_in)
def _signed_in(user: User, **_: Any) -> None:
    record("Signed in", actor=user, subject=user)


@receiver(user_login_failed)
def _failed(credentials: dict[str, Any], request: HttpRequest | None = None, **_: Any) -> None:
    """A name that is nobody's may be a mistyped password, so it is not kept."""
    locked_out = getattr(request, "axes_locked_out", False)  # or anyone could fill the log
    if not locked_out and (user := User.objects.filter(username=credentials.get("username", "")).first()):
        record("Wrong password", actor=None, subject=user)
