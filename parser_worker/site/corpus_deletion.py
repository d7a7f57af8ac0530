"""Deleting a corpus on which no work depends."""

from django.contrib import messages
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI, page, url
from annotator.accounts.models import Membership, Project, Role
from annotator.accounts.projects import lock_project
from annotator.assignments.models import Item, Pool
from annotator.corpus.models import Corpus
from annotator.discourse.models import Comment, Prediction, Revision, StoredGraph
from annotator.errors import ConflictError
from annotator.jobs.models import Job, Queue
from annotator.jobs.queueing import enqueue
from annotator.jobs.result_store import forget_results
from annotator.library import staging
from annotator.library.corpora import CorpusRow, describe_corpora, rename_corpus
from annotator.library.selectors import corpus_stats
from annotator.library.tasks import run_clearing
from annotator.site.api import body
from annotator.wording import counted, listed
from evaluation.play.models import Room
from evaluation.studies.models import Candidate, Exchange


def _pools(corpus: Corpus) -> list[Pool]:
    items = Item.objects.filter(game__corpus=corpus).exclude(scenario__edition__live=False)
    outputs = Candidate.objects.filter(game__corpus=corpus)
    asked = Exchange.objects.filter(game__corpus=corpus)
    using = Q(pk__in=items.values("pool"))
    using |= Q(pk__in=outputs.values("study")) | Q(pk__in=asked.values("study"))
    return list(Pool.objects.filter(using).order_by("pk"))


def _worked_on(corpus: Corpus) -> list[str]:
    """The dialogues of graphs that people have edited or commented on, outside campaigns."""
    graphs = StoredGraph.objects.filter(game__corpus=corpus, assignment=None, review=None)
    edits = Revision.objects.filter(graph__in=graphs).exclude(author=None)
    comments = Comment.objects.filter(graph__in=graphs)
    touched = graphs.filter(Q(pk__in=edits.values("graph")) | Q(pk__in=comments.values("graph")))
    return sorted(set(touched.values_list("game__name", flat=True)))


def obstacles(project: Project, corpus: Corpus) -> list[str]:
    if corpus.demo_id:
        return ["It is the demo, which you can remove on the home page."]
    found = [f"The {pool.kind} “{pool}” uses its games." for pool in _pools(corpus)]
    rooms = Room.objects.filter(source=corpus).order_by("pk")
    found += [f"The room “{room}” uses its targets." for room in rooms]
    if names := _worked_on(corpus):
        games = counted(len(names), "game")
        found.append(f"People have worked on the graphs of {games}: {listed(names, 3)}.")
    predictions = Prediction.objects.filter(game__corpus=corpus)
    if parsers := sorted(set(predictions.values_list("parser__name", flat=True))):
        found.append(f"It has uploaded predictions by {listed(parsers)}.")
    jobs = project.jobs.filter(state__in=Job.ACTIVE, parent=None).exclude(queue=Queue.RESULTS)
    if job := jobs.exclude(task=run_clearing.name).order_by("pk").first():
        found.append(f"The job “{job.title}” has not ended, and may be using it.")
    return found


@transaction.atomic
def delete_corpus(*, member: Membership, pk: int) -> Corpus:
    """It is gone for everybody at once. A job then clears its rows in short batches."""
    project = member.project
    lock_project(project)
    corpus = get_object_or_404(project.corpora, pk=pk)
    if reasons := obstacles(project, corpus):
        raise ConflictError(f"The corpus “{corpus}” was not deleted. {' '.join(reasons)}")
    staging.withdraw(project, corpus)
    forget_results(Project.objects.filter(pk=project.pk))
    title = f"Clear away the corpus {corpus}"
    enqueue(run_clearing, {}, project=project, title=title, by=member.user, route=["corpora"])
    return corpus


@page(Role.MANAGER, "GET", "POST")
def corpus_deletion_page(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        messages.success(request, f"“{delete_corpus(member=member, pk=pk)}” has been deleted.")
        return redirect(url("corpora", project))
    corpus = get_object_or_404(project.corpora, pk=pk)
    context = {
        "corpus": corpus,
        "stats": corpus_stats(project, corpus),
        "built": corpus.targets.filter(built_here=True).count(),
        "obstacles": obstacles(project, corpus),
    }
    return render(request, "corpus/delete_corpus.html", context)


class CorpusName(Struct, forbid_unknown_fields=True):
    name: str


class OneCorpus(ProjectAPI):
    @extend_schema(summary="Rename a corpus", request=CorpusName, responses=CorpusRow)
    def patch(self, request: Request, pk: int) -> Response:
        get_object_or_404(self.project.corpora, pk=pk)
        rename_corpus(project=self.project, pk=pk, name=body(request, CorpusName).name)
        return Response(next(each for each in describe_corpora(self.project) if each.id == pk))

    @extend_schema(summary="Delete a corpus on which no work depends", responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        delete_corpus(member=self.member, pk=pk)
        return Response(status=204)
