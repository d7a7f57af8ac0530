"""The page that a crowd link opens."""

import re

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from annotator.accounts.access import url
from annotator.accounts.models import Role, User
from annotator.assignments.models import Pool
from annotator.errors import ConflictError
from annotator.site.forms import posted
from evaluation.studies.crowd_sessions import COOKIE, sign_in_guest
from evaluation.studies.doors import find_door
from evaluation.studies.endings import completion_for
from evaluation.studies.participants import join_crowd

_ID_PARAMETERS = ("PROLIFIC_PID", "participant", "workerId")
_ID = r"^[\w.@+-]+\Z"


class CrowdForm(forms.Form):
    participant = forms.RegexField(
        _ID,
        label="Your participant id",
        max_length=100,
        strip=True,
        error_messages={"invalid": "An id has only letters, digits and . @ + - _"},
    )


def _given_id(query: QueryDict) -> str:
    """A site that adds its own parameter leaves Prolific's empty, or with its placeholder."""
    values = (value.strip() for name in _ID_PARAMETERS for value in query.getlist(name))
    return next((value for value in values if re.match(_ID, value)), "")


@login_not_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def crowd(request: HttpRequest, secret: str) -> HttpResponse:
    """A link's preview must not sign anyone in, so the id is confirmed with a POST."""
    if not (door := find_door(crowd_secret=secret)):
        raise Http404
    pool = door.pool
    form = CrowdForm(posted(request), initial={"participant": _given_id(request.GET)})
    context: dict[str, object] = {"name": pool.name, "kind": pool.kind, "form": form}
    member = request.user if isinstance(request.user, User) and not request.user.is_guest else None
    if member:
        context["signed_in"] = member
        managed = member.memberships.filter(project=pool.project, role=Role.MANAGER)
        if pool.kind == Pool.Kind.STUDY and managed.exists():
            context["preview_url"] = url("study-preview", pool.project, pool.pk)
    else:
        context["replaces_sign_in"] = bool(request.COOKIES.get(COOKIE))
    if form.is_valid() and (member is None or "sign_out" in request.POST):
        try:
            guest = join_crowd(pool=pool, crowd_id=form.cleaned_data["participant"])
        except ConflictError:
            context["stopped"] = pool.state
            if pool.state == Pool.State.CLOSED and (codes := door.codes):
                context["completion"] = completion_for(codes, "closed", "out_of_work", judged=0)
        else:
            sign_in_guest(request, door, guest)
            return redirect(url(f"{pool.kind}-work", pool.project, pool.pk))
    return render(request, "studies/crowd.html", context)
