"""A project's home page, which draws on every app."""

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.accounts.access import page
from annotator.accounts.models import Membership, Role
from annotator.accounts.next_steps import Urgency, next_steps
from annotator.assignments.models import Pool
from annotator.corpus.choices import corpora_of
from annotator.corpus.models import Demo
from annotator.discourse.models import StoredGraph
from annotator.library.selectors import corpus_stats, shared_roles


@page(Role.EVALUATOR)
def home(request: HttpRequest, member: Membership) -> HttpResponse:
    """What this person can do next."""
    project = member.project
    steps = next_steps(member)
    context: dict[str, object] = {
        "own": [step for step in steps if step.own],
        "affairs": [step for step in steps if not step.own],
        "first": next((step for step in steps if step.urgency < Urgency.OPTIONAL), None),
    }
    if member.reviews:
        graphs = StoredGraph.objects.filter(game__demo__project=project)
        parsed = graphs.filter(source=StoredGraph.Source.MODEL)
        studies = project.pools.filter(kind=Pool.Kind.STUDY)
        sizes = dict(project.games.values_list("corpus").annotate(Count("pk")))
        corpora = {each: sizes.get(each.pk, 0) for each in corpora_of(project) if not each.demo_id}
        context |= {
            "stats": corpus_stats(project),
            "corpora": corpora,
            "roles": shared_roles(corpora),
            "has_demo": Demo.objects.filter(project=project).exists(),
            "demo_graph": parsed.defer("data").order_by("pk").first(),
            "demo_study": studies.exclude(demo=None).order_by("pk").first(),
            "demo_room": project.pools.filter(kind=Pool.Kind.ROOM).exclude(demo=None).exists(),
        }
    return render(request, "home/home.html", context)
