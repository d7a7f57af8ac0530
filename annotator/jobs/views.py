from collections.abc import Iterable
from typing import Any

import msgspec
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.jobs.api import job_status
from annotator.jobs.models import Job, Worker
from annotator.jobs.queueing import dismiss


def job_list(jobs: Iterable[Job]) -> list[Any]:
    """The `jobs` that the template jobs/live.html shows and keeps up to date.

    A view reads its jobs before what they make. Otherwise a job that ends between the two leaves
    a page that lacks its result and has nothing to wait for.
    """
    return [msgspec.to_builtins(job_status(job)) for job in jobs]


@page(Role.MANAGER)
def jobs(request: HttpRequest, member: Membership) -> HttpResponse:
    started = member.project.jobs.filter(parent=None).order_by("-pk")
    rows = Paginator(started, 25).get_page(request.GET.get("page"))
    context = {"page": rows, "jobs": job_list(rows), "workers": Worker.objects.alive().count()}
    return render(request, "jobs/jobs.html", context)


@page(Role.MANAGER, "POST")
def dismiss_job(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    dismiss(get_object_or_404(member.project.jobs, pk=pk))
    return redirect(url("home", member.project))
