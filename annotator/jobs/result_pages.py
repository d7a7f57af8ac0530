"""Showing a heavy result on a page, and downloading one from a page."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import IO, Any, Generic, TypeVar

from django.core import signing
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.errors import UserError
from annotator.jobs import result_store
from annotator.jobs.models import Job, Worker
from annotator.jobs.results import Wanted, mark
from annotator.jobs.views import job_list
from annotator.site.downloads import download_file

T = TypeVar("T")

# After a job, visits start no other for this long. While people work, its result is outdated
# as soon as it is shown, and the page would reload for ever.
REST = timedelta(minutes=1)
# After a download's job, its address gives the file of that click for this long. A bookmark of it
# then counts as a new click.
CLICK_LASTS = timedelta(minutes=10)


@dataclass(frozen=True)
class Showing(Generic[T]):
    """The `result` of the template jobs/result.html."""

    value: T | None  # None if a job has yet to compute it
    outdated: datetime | None = None  # when it was computed, if its inputs have changed since
    jobs: list[Any] = field(default_factory=list)
    ticket: str = ""  # with which to ask for it again, if that is of use


def _signer(member: Membership) -> signing.Signer:
    return signing.Signer(salt=f"result of project {member.project_id}")


def _showing(
    member: Membership, wanted: Wanted[T], job: Job, value: T | None, outdated: datetime | None
) -> Showing[T]:
    asked = [wanted.name, wanted.arguments, wanted.title, list(wanted.route)]
    ticket = "" if job.is_active else _signer(member).sign_object(asked)
    cards = job_list([] if job.state == Job.State.DONE else [job])
    # The ticket takes the place of "Try again", which only managers have.
    return Showing(value, outdated, [card | {"retry_url": None} for card in cards], ticket)


def _ended_before(job: Job, ago: timedelta) -> bool:
    return job.finished is not None and job.finished < timezone.now() - ago


def for_page(member: Membership, wanted: Wanted[T]) -> Showing[T]:
    """It never waits. A result that is missing or outdated gets a job."""
    if wanted.is_small:
        return Showing(wanted.compute())
    job = wanted.last_job()  # first, or one that ends just now would seem to have stored nothing
    stored = wanted.latest()
    value = wanted.read(stored) if stored else None
    if stored and stored.stamp == wanted.stamp():
        return Showing(value)
    if job is None or _ended_before(job, REST):
        job = wanted.queue(member.user)
    return _showing(member, wanted, job, value, stored.began if stored else None)


@page(Role.REVIEWER, "POST")
def compute_again(request: HttpRequest, member: Membership) -> HttpResponse:
    try:
        name, arguments, title, route = _signer(member).unsign_object(
            request.POST.get("ticket", "")
        )
    except signing.BadSignature:
        raise UserError("That page was out of date. Load it again.") from None
    Wanted(name, member.project, arguments, title, route).queue(member.user)
    back = request.POST.get("back", "")
    safe = url_has_allowed_host_and_scheme(back, request.get_host())
    return redirect(back if safe and back.startswith("/") else url("home", member.project))


def _with(request: HttpRequest, **added: object) -> str:
    query = request.GET.copy()
    query.pop("ready", None)
    for name, value in added.items():
        query[name] = str(value)
    return f"{request.path}?{query.urlencode()}"


def download_when_ready(
    request: HttpRequest, member: Membership, wanted: Wanted[bytes], name: str, extension: str
) -> HttpResponseBase:
    send = partial(download_file, name=name, extension=extension)
    if wanted.is_small:
        return wanted.download(name, extension)
    return send_when_ready(request, member, wanted, send)


def send_when_ready(
    request: HttpRequest,
    member: Membership,
    wanted: Wanted[bytes],
    send: Callable[[IO[bytes]], HttpResponseBase],
) -> HttpResponseBase:
    """The file, as it is now. If that takes a job, a page that waits for it and then fetches it.

    That page's address has `since`, the moment of the click, and the file's also has `ready`.
    """
    if wanted.is_small or not Worker.objects.alive().exists():
        return send(wanted.open())
    given = request.GET.get("since", "")
    since = int(given) if given.isdecimal() and len(given) < 19 else None
    job = wanted.last_job()
    if job is None or _ended_before(job, CLICK_LASTS):
        since = None
    stored = wanted.fresh(since)
    if stored and (since is None or "ready" in request.GET):
        return send(result_store.read(stored))
    if since is None or job is None:
        since = mark()
        wanted.queue(member.user)
        return redirect(_with(request, since=since))
    if not stored and job.state == Job.State.DONE:
        job = wanted.queue(member.user)  # the last had begun before the click
    context = {
        "title": wanted.title,
        "result": None if stored else _showing(member, wanted, job, None, None),
        "stored": stored,
        "file_url": _with(request, ready=1),
        "back": url(str(wanted.route[0]), member.project, *wanted.route[1:])
        if wanted.route
        else "",
    }
    return render(request, "jobs/download.html", context)
