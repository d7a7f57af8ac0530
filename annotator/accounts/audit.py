"""The audit log. Judgments and graph edits are not in it, since they are their own record."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.signals import user_logged_in, user_login_failed
from django.db.models import Q, QuerySet
from django.dispatch import receiver
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.utils import timezone

from annotator.accounts.deeds import Deed, downloaded_file, is_polled, sentence, thing_at
from annotator.accounts.models import AuditEntry, Membership, Project, Role, User
from annotator.site.resending import was_refused

_RECORDED = "blocktalk.audited"
_THING = "blocktalk.audited_thing"
_READS = ("GET", "HEAD", "OPTIONS")
_ONE_READING = timedelta(hours=1)


def record(
    action: str,
    *,
    actor: User | None,
    project: Project | QuerySet[Project] | None = None,
    subject: User | None = None,
    request: HttpRequest | None = None,
) -> None:
    """With no project it is about the subject's account, and goes to each of their projects.

    Given the request, this entry takes the place of the general one from `record_request`.
    """
    if project is None:
        joined = Membership.objects.filter(user=subject).values("project")
        project = Project.objects.filter(pk__in=joined)
    projects = [project] if isinstance(project, Project) else project
    entry = {"actor": actor, "action": action.replace("\0", "")[:300], "subject": subject}
    AuditEntry.objects.bulk_create(AuditEntry(project=each, **entry) for each in projects)
    if request:
        request.META[_RECORDED] = True


def projects_that_knew(user: User) -> QuerySet[Project]:
    """Those that the person is in, and those that they have left."""
    left = AuditEntry.objects.filter(subject=user).values("project")
    return Project.objects.filter(Q(pk__in=user.memberships.values("project")) | Q(pk__in=left))


def _is_audited_change(request: HttpRequest, role: Role) -> bool:
    return request.method not in _READS and role in (Role.REVIEWER, Role.MANAGER)


def note_request(request: HttpRequest, member: Membership, role: Role) -> None:
    """Before the view, which may rename or delete what the address names."""
    if _is_audited_change(request, role):
        request.META[_THING] = thing_at(request.path_info, member.project)


def _was_just_recorded(action: str, member: Membership) -> bool:
    recent = member.project.audit_log.filter(created__gt=timezone.now() - _ONE_READING)
    return recent.filter(actor=member.user, action=action).exists()


def record_request(
    request: HttpRequest, response: HttpResponseBase, member: Membership, role: Role
) -> None:
    """Every download, and every change through a reviewer's or manager's route."""
    if response.status_code >= 400 or request.method == "HEAD" or _RECORDED in request.META:
        return
    deed = Deed(request, response, member.project, request.META.get(_THING))
    if downloaded_file(deed) is None:
        form_came_back = response.status_code == 200 and not deed.by_api
        if not _is_audited_change(request, role) or form_came_back or was_refused(request):
            return
    words = sentence(deed)
    if words and not (is_polled(deed) and _was_just_recorded(words, member)):
        record(words, actor=member.user, project=member.project)


@receiver(user_logged_in)
def _signed_in(user: User, **_: Any) -> None:
    record("Signed in", actor=user, subject=user)


@receiver(user_login_failed)
def _failed(credentials: dict[str, Any], request: HttpRequest | None = None, **_: Any) -> None:
    """A name that is nobody's may be a mistyped password, so it is not kept."""
    if getattr(request, "axes_locked_out", False):  # or anyone could fill the log
        return
    if user := User.objects.filter(username=credentials.get("username", "")).first():
        record("Wrong password", actor=None, subject=user)
