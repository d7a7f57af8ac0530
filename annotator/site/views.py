"""Error responses. Under /api/ they are JSON like every other error."""

import sys

from django.http import HttpRequest, HttpResponse
from django.views import defaults

from annotator.site.guards import DATABASE_FAULTS, database_refusal, refusal


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "The request is malformed, too large, or for a host that is not this one."
    return refusal(request, 400, "invalid", message)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return refusal(request, 404, "not_found", "There is no such route.")
    return defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    if isinstance(sys.exception(), DATABASE_FAULTS):  # in a middleware, such as the session's
        return database_refusal(request)
    message = "Something went wrong. The fault is in the server's log."
    return refusal(request, 500, "server_error", message)
