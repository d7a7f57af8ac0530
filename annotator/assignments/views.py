from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.assignments.models import Pool
from annotator.assignments.pools import set_state
from annotator.errors import UserError


@page(Role.MANAGER, "POST")
def change_state(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    pool = get_object_or_404(member.project.pools, pk=pk)
    if request.POST.get("state") not in Pool.State.values:
        raise UserError("The state must be open, paused or closed.")
    set_state(pool=pool, state=Pool.State(request.POST["state"]), by=member.user)
    return redirect(url(pool.kind, member.project, pk))
