"""A form that is sent twice does its work once, and both sendings get the first one's answer.

A sending is known by the page that it came from and by all that it holds. Only work that ended in
a redirect is remembered, so a download or a form with errors simply runs again. The receipts are
kept in the table of sessions: they hold cookies and secrets, and that table is in no backup.
"""

import json
import logging
from collections.abc import Callable
from datetime import timedelta
from time import monotonic, sleep
from typing import Any

import msgspec
from django.conf import settings
from django.contrib import messages
from django.contrib.sessions.models import Session
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotator.site.guards import DATABASE_FAULTS

logger = logging.getLogger(__name__)

REMEMBERED = timedelta(minutes=10)
PATIENCE = 30  # seconds that a repeat waits for the first sending's answer
_PREFIX = "form:"  # no session's key has a colon
_TOKEN = "csrfmiddlewaretoken"
_FIRST = "blocktalk.first_sending"
_REPEATED = "blocktalk.repeated_sending"


class Receipt(msgspec.Struct):
    browsers: list[str]  # who may have the answer: the sender before it, and after it
    location: str = ""  # empty while the work is going on
    cookies: list[str] = []
    session: dict[str, Any] = {}  # what the work left there for the next page to show once


def was_refused(request: HttpRequest) -> bool:
    """Whether the view told of an error and no success. The public way uses the messages up."""
    queued = getattr(messages.get_messages(request), "_queued_messages", [])
    levels = {message.level for message in queued}
    return messages.ERROR in levels and messages.SUCCESS not in levels


def _digest(*parts: object) -> str:
    return salted_hmac(__name__, json.dumps(parts), algorithm="sha256").hexdigest()[:32]


def _browser(cookies: dict[str, str]) -> str:
    names = (settings.CSRF_COOKIE_NAME, settings.SESSION_COOKIE_NAME)
    return _digest(*(cookies.get(name, "") for name in names))


def _receipt_key(request: HttpRequest) -> str | None:
    """`site.js` names each showing of a page. So does Django's token, which is masked afresh."""
    if request.method != "POST" or request.path_info.startswith("/api/"):
        return None
    if settings.CSRF_COOKIE_NAME not in request.COOKIES:
        return None
    token = request.POST.get(_TOKEN, "")
    showing = request.POST.get("showing") or (token if len(token) == CSRF_TOKEN_LENGTH else "")
    if not showing:
        return None
    fields = [field for field in request.POST.lists() if field[0] != _TOKEN]
    files = [(name, file.name, file.size) for name, each in request.FILES.lists() for file in each]
    return _PREFIX + _digest(showing, request.get_full_path(), fields, files)


def _find(key: str) -> Receipt | None:
    row = Session.objects.filter(pk=key, expire_date__gt=timezone.now()).first()
    return msgspec.json.decode(row.session_data, type=Receipt) if row else None


def _claim(key: str, receipt: Receipt) -> bool:
    now = timezone.now()
    data = msgspec.json.encode(receipt).decode()
    try:
        with transaction.atomic():
            Session.objects.filter(pk__startswith=_PREFIX, expire_date__lte=now).delete()
            Session.objects.create(pk=key, session_data=data, expire_date=now + REMEMBERED)
    except IntegrityError:
        return False
    return True


def _settle(request: HttpRequest, response: HttpResponse, key: str, held: dict[str, Any]) -> None:
    row = Session.objects.filter(pk=key)
    if not isinstance(response, HttpResponseRedirect) or was_refused(request):
        row.delete()
        return
    given = {name: cookie.value for name, cookie in response.cookies.items()}
    before = _browser(request.COOKIES)
    after = _browser(request.COOKIES | given)
    cookies = [cookie.OutputString() for cookie in response.cookies.values()]
    receipt = Receipt([before, after], response.url, cookies)
    if before == after:
        left = request.session.items()
        receipt.session = {name: value for name, value in left if held.get(name) != value}
    data = msgspec.json.encode(receipt).decode()
    row.update(session_data=data, expire_date=timezone.now() + REMEMBERED)


class ResendingMiddleware:
    """It stands outside the session's middleware, to see its cookies, and before the CSRF check.

    Joining or signing in changes the CSRF cookie, so that check would refuse the repeat.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self._get_response(request)
        if receipt := request.META.get(_REPEATED):
            for cookie in receipt.cookies:
                response.cookies.load(cookie)
        elif first := request.META.get(_FIRST):
            try:
                _settle(request, response, *first)
            except DATABASE_FAULTS as error:  # the work is done, and the person must hear that
                logger.error("The database failed: %s", error)
        return response

    def process_view(self, request: HttpRequest, view: object, *_: object) -> HttpResponse | None:
        if (key := _receipt_key(request)) is None:
            return None
        browser = _browser(request.COOKIES)
        deadline = monotonic() + PATIENCE
        while True:
            receipt = _find(key)
            if receipt is None:
                if getattr(view, "login_required", True) and not request.user.is_authenticated:
                    return None
                if _claim(key, Receipt([browser])):
                    request.META[_FIRST] = (key, dict(request.session.items()))
                    return None
            elif browser not in receipt.browsers:
                return None
            elif receipt.location:
                request.META[_REPEATED] = receipt
                if receipt.session:
                    request.session.update(receipt.session)
                return HttpResponseRedirect(receipt.location)
            if monotonic() >= deadline:
                return render(request, "forms/already_sent.html", status=409)
            sleep(0.1)
