from typing import Any

from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Project, Role
from annotator.errors import UserError
from annotator.jobs.models import Job
from annotator.jobs.views import job_list
from annotator.site.downloads import download_file
from annotator.site.forms import posted
from annotator.site.markdown import render_markdown
from evaluation.releases.forms import ReleaseForm
from evaluation.releases.models import Release
from evaluation.releases.tasks import queue_release, run_release


def find_release(project: Project, pk: int) -> Release:
    return get_object_or_404(project.releases, pk=pk)


def send_release(release: Release) -> HttpResponseBase:
    response = download_file(default_storage.open(release.file), release.stem, "zip")
    name = release.file_name  # with its dots, so that 1.0 and 10 differ
    response["Content-Disposition"] = content_disposition_header(True, name) or "attachment"
    return response


def _last_words(project: Project) -> dict[str, Any]:
    """The next version is mostly of the same campaigns, and has the same things to say."""
    latest = project.releases.order_by("pk").last()
    return latest.plan_data | {"name": ""} if latest else {}


@page(Role.MANAGER)
def releases(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    latest = project.jobs.filter(task=run_release.name).order_by("-pk")[:3]
    # An old failure stays on the Jobs page.
    jobs = [
        job
        for place, job in enumerate(latest)
        if job.is_active or (place == 0 and job.state != Job.State.DONE)
    ]
    rows = project.releases.defer("datasheet", "changes").order_by("-pk")
    making = any(job.is_active for job in jobs)
    context = {"releases": rows, "jobs": job_list(jobs), "making": making}
    return render(request, "releases/releases.html", context)


@page(Role.MANAGER, "GET", "POST")
def new_release(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    form = ReleaseForm(project, posted(request), _last_words(project))
    if form.is_valid():
        try:
            queue_release(member=member, plan=form.plan())
        except UserError as error:
            form.add_error(None, str(error))
        else:
            return redirect(url("releases", project))
    return render(request, "releases/new.html", {"form": form}, status=400 if form.errors else 200)


@page(Role.MANAGER)
def release(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    found = find_release(member.project, pk)
    texts = [render_markdown(text) for text in (found.changes, found.datasheet)]
    return render(request, "releases/release.html", {"release": found, "texts": texts})


@page(Role.MANAGER)
def download(request: HttpRequest, member: Membership, pk: int) -> HttpResponseBase:
    return send_release(find_release(member.project, pk))
