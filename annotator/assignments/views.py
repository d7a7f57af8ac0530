from django.db.models import F, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.assignments.models import Pool
from annotator.assignments.pools import pools_for, set_state, with_progress
from annotator.corpus.models import Demo
from annotator.corpus.selectors import corpus_stats
from annotator.discourse.models import StoredGraph
from annotator.errors import UserError


@page(Role.EVALUATOR)
def home(request: HttpRequest, member: Membership) -> HttpResponse:
    """What this person can do next."""
    project = member.project
    pools = with_progress(project.pools.filter(state=Pool.State.OPEN), member.user)
    assigned = Q(mine_open__gt=0) | Q(mine_done__gt=0)
    studies = Q(pk__in=pools_for(member, Pool.objects.filter(kind=Pool.Kind.STUDY)))
    mine = pools.filter(studies | (assigned & Q(kind=Pool.Kind.CAMPAIGN)) if member.annotates else studies)
    demo = Demo.objects.filter(project=project).first()
    context: dict[str, object] = {"pools": mine.order_by(F("demo").asc(nulls_first=True), "-pk"), "demo": demo}
    if member.reviews:
        graphs = StoredGraph.objects.filter(game__demo=demo, source=StoredGraph.Source.MODEL).defer("data")
        context |= {"stats": corpus_stats(project), "demo_graph": demo and graphs.order_by("pk").first()}
    return render(request, "assignments/home.html", context)


@page(Role.MANAGER, "POST")
def change_state(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    pool = get_object_or_404(member.project.pools, pk=pk)
    if request.POST.get("state") not in Pool.State.values:
        raise UserError("The state must be open, paused or closed.")
    set_state(pool=pool, state=Pool.State(request.POST["state"]))
    return redirect(url(pool.kind, member.project, pk))
