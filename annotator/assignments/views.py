from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.assignments.models import Pool
from annotator.assignments.next_steps import Urgency, next_steps
from annotator.assignments.pools import set_state
from annotator.corpus.models import Demo
from annotator.corpus.selectors import corpus_stats
from annotator.discourse.models import StoredGraph
from annotator.errors import UserError


@page(Role.EVALUATOR)
def home(request: HttpRequest, member: Membership) -> HttpResponse:
    """What this person can do next."""
    project, steps = member.project, next_steps(member)
    context: dict[str, object] = {
        "own": [step for step in steps if step.own],
        "affairs": [step for step in steps if not step.own],
        "first": next((step for step in steps if step.urgency < Urgency.OPTIONAL), None),
    }
    if member.reviews:
        parsed = StoredGraph.objects.filter(game__demo__project=project, source=StoredGraph.Source.MODEL)
        context |= {
            "stats": corpus_stats(project),
            "has_demo": Demo.objects.filter(project=project).exists(),
            "demo_graph": parsed.defer("data").order_by("pk").first(),
            "demo_study": project.pools.filter(kind=Pool.Kind.STUDY).exclude(demo=None).order_by("pk").first(),
        }
    return render(request, "assignments/home.html", context)


@page(Role.MANAGER, "POST")
def change_state(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    pool = get_object_or_404(member.project.pools, pk=pk)
    if request.POST.get("state") not in Pool.State.values:
        raise UserError("The state must be open, paused or closed.")
    set_state(pool=pool, state=Pool.State(request.POST["state"]))
    return redirect(url(pool.kind, member.project, pk))
