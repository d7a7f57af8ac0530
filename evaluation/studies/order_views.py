"""Placing an order from a page, and the page that waits for its job."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.jobs.models import Job
from annotator.jobs.views import job_list
from evaluation.studies.models import DELETED, Study
from evaluation.studies.ordering import DONE, Queued, carry_out, is_large, jobs_for, queue_order


def go(name: str, study: Study) -> HttpResponse:
    return redirect(url(name, study.project, study.pk))


def place(
    request: HttpRequest, member: Membership, study: Study, order: Queued, title: str, then: str
) -> HttpResponse:
    """Leads to the page `then`, once the order has been carried out. `title` is its job's."""
    if is_large(study, order):
        queue_order(member, study, order, title, (then, study.pk))
        return go("study-change", study)
    if outcome := carry_out(study, order, member.user):
        messages.success(request, outcome)
    return go(then, study)


@page(Role.MANAGER)
def change(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = get_object_or_404(Study._base_manager, project=member.project, pk=pk)
    if study.published == DELETED:
        return redirect(url("studies", member.project))
    job = jobs_for(study).last()
    if job is None:
        return go("study", study)
    if job.state == Job.State.DONE:
        outcome, *notes = job.message.splitlines()
        if outcome != DONE:
            messages.success(request, outcome)
        for text in notes:
            messages.warning(request, text)
        return go(job.route[0], study)
    context = {"study": study, "jobs": job_list([job]), "job": job}
    return render(request, "studies/change.html", context)
