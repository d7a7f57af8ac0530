"""Erasing who someone is."""

from axes.utils import reset as forget_attempts
from django.db import transaction
from django.db.models import Q
from django.dispatch import Signal

from annotator.accounts.audit import projects_that_knew, record
from annotator.accounts.models import AuditEntry, Project, User
from annotator.accounts.password_links import require_charge_of
from annotator.accounts.projects import change_role
from annotator.errors import UserError

# Sent with `user` and their `old_name`, for apps that hold names as text.
erased = Signal()


def find_person(project: Project, name: str) -> User:
    """A member, a guest or a former member, by their name or participant id."""
    left = AuditEntry.objects.filter(project=project).values("subject")
    known = User.objects.filter(Q(pk__in=project.members.values("user")) | Q(pk__in=left), is_active=True)
    found = list(known.filter(Q(crowd_id="", username=name) | Q(crowd_id=name))[:2]) if name else []
    if len(found) != 1:
        problem = "Both a member and a participant go" if found else "Nobody in this project goes"
        raise UserError(f"{problem} by “{name}”.")
    return found[0]


@transaction.atomic
def erase(*, user: User, by: User) -> None:
    """Their work stays, under a name that says nothing. They can never sign in again."""
    require_charge_of(user, by)
    record("Erased an identity", actor=by, project=projects_that_knew(user), subject=user)
    for member in user.memberships.select_related("project"):
        change_role(member=member, role=None)
    old_name, name = user.username, f"erased:{user.pk}"  # nobody can choose a name with a colon
    forget_attempts(username=old_name)
    user.tokens.all().delete()
    user.username, user.crowd_id = name, name if user.is_guest else ""
    user.first_name = user.last_name = user.email = ""
    user.is_active, user.last_login = False, None
    user.set_unusable_password()
    user.save()
    erased.send(User, user=user, old_name=old_name)
