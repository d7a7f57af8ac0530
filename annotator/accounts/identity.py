"""Erasing who someone is."""

from axes.utils import reset as forget_attempts
from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import Signal

from annotator.accounts.audit import projects_that_knew, record
from annotator.accounts.models import AuditEntry, Project, User
from annotator.accounts.password_links import require_charge_of
from annotator.accounts.projects import change_role
from annotator.errors import UserError

# Sent with the renamed `user`, not yet saved, and their `old_name`, for apps that hold names.
erased = Signal()


def _known_in(project: Project) -> QuerySet[User]:
    present = project.members.values("user")
    left = AuditEntry.objects.filter(project=project).values("subject")
    return User.objects.filter(Q(pk__in=present) | Q(pk__in=left), is_active=True)


def guests_called(project: Project, crowd_id: str) -> list[User]:
    """In any letter case. Compared here, because SQLite folds only ASCII."""
    guests = _known_in(project).exclude(crowd_id="")
    return [guest for guest in guests if guest.crowd_id.casefold() == crowd_id.casefold()]


def find_person(project: Project, name: str) -> User:
    """A member, guest or former member, by name or participant id. An exact spelling wins."""
    exact = _known_in(project).filter(Q(crowd_id="", username=name) | Q(crowd_id=name))
    found = list(exact[:2]) if name else []
    if len(found) > 1:
        raise UserError(f"Both a member and a participant go by “{name}”.")
    found = found or guests_called(project, name)
    if not found:
        raise UserError(f"Nobody in this project goes by “{name}”.")
    if len(found) > 1:
        spellings = ", ".join(sorted(map(str, found)))
        raise UserError(f"Several participants go by “{name}”. Give one of these: {spellings}.")
    return found[0]


@transaction.atomic
def erase(*, user: User, by: User) -> None:
    """Their work stays, under a name that says nothing. They can never sign in again."""
    require_charge_of(user, by)
    record("Erased an identity", actor=by, project=projects_that_knew(user), subject=user)
    for member in user.memberships.select_related("project").order_by("project"):
        change_role(member=member, role=None)
    old_name = user.username
    forget_attempts(username=old_name)
    user.tokens.all().delete()
    user.username = f"erased:{user.pk}"  # nobody can choose a name with a colon
    if user.is_guest:
        user.crowd_id = user.username
    user.first_name = user.last_name = user.email = ""
    user.is_active = False
    user.last_login = None
    user.set_unusable_password()
    erased.send(User, user=user, old_name=old_name)
    user.save()  # last, since their work in flight needs this row to commit, and must be waited for
