"""What stands before a view: limits on size and rate, and an answer when the database fails."""

import logging
from collections.abc import Callable
from time import time as _now

from django.conf import settings
from django.core.cache import cache
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect, JsonResponse
from django.middleware.common import CommonMiddleware
from django.template.loader import render_to_string

from annotator.limits import MAX_BODY_BYTES, MAX_UPLOAD_BYTES, MB

logger = logging.getLogger(__name__)

DATABASE_FAULTS = (OperationalError, InterfaceError)


class TooFastError(Exception):
    pass


def refusal(request: HttpRequest, status: int, code: str, message: str) -> HttpResponse:
    """It renders without the request, whose user may be out of reach with the database."""
    if request.path_info.startswith("/api/"):
        return JsonResponse({"error": {"code": code, "message": message}}, status=status)
    return HttpResponse(render_to_string("refused.html", {"message": message}), status=status)


def count_request(caller: str) -> None:
    """Each web process counts by itself, in memory, so the limit costs no query.

    The cache's count is atomic. REST framework's throttles lose requests that come at once.
    """
    key = f"requests:{caller}:{int(_now() // 60)}"
    if not cache.add(key, 1, 120) and cache.incr(key) > settings.REQUESTS_PER_MINUTE:
        raise TooFastError


class GuardMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.path_info == "/healthz":
            # Load balancers ask by address, and the answer holds no link.
            request.META["HTTP_HOST"] = "localhost"
        is_upload = request.content_type == "multipart/form-data"
        limit = MAX_UPLOAD_BYTES if is_upload else MAX_BODY_BYTES
        length = str(request.META.get("CONTENT_LENGTH", ""))
        if length.isdigit() and int(length) > limit:
            message = f"The request is larger than the limit of {limit // MB:,} MB."
            return refusal(request, 413, "too_large", message)
        return self._get_response(request)

    def process_view(self, request: HttpRequest, view: object, *_: object) -> HttpResponse | None:
        """A project's routes count by person instead, since a whole lab may share one address."""
        try:
            if request.resolver_match and "project" not in request.resolver_match.kwargs:
                count_request(request.META.get("REMOTE_ADDR", ""))
        except TooFastError as error:
            return self.process_exception(request, error)
        return None

    def process_exception(self, request: HttpRequest, error: BaseException) -> HttpResponse | None:
        if isinstance(error, TooFastError):
            limit = settings.REQUESTS_PER_MINUTE
            message = f"That is more than the limit of {limit:,} requests a minute."
            response = refusal(request, 429, "throttled", message)
            response["Retry-After"] = str(60 - int(_now() % 60))
            return response
        if isinstance(error, DATABASE_FAULTS):
            logger.error("The database failed: %s", error)
            return database_refusal(request)
        return None


def database_refusal(request: HttpRequest) -> HttpResponse:
    message = "The database is out of reach, or its disk is full."
    return refusal(request, 503, "unavailable", message)


class SlashMiddleware(CommonMiddleware):
    """Adds a missing final slash with 308. After a 301, a script's POST would return as a GET."""

    class response_redirect_class(HttpResponsePermanentRedirect):  # noqa: N801
        status_code = 308
