"""A form that one person left open is not sent as whoever signs in next.

`site.js` adds to each form the person whom its page was shown to. The API has `X-Person` for this.
"""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from annotator.accounts.models import User

_FIELD = "shown_to"  # empty if nobody was signed in


def _acts_as_person(request: HttpRequest, view: object) -> bool:
    """Joining needs no sign-in, but uses the account of whoever is signed in."""
    route = request.resolver_match and request.resolver_match.url_name
    return route == "join" or (route != "sign-out" and getattr(view, "login_required", True))


class LeftTabMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: object, *_: object) -> HttpResponse | None:
        if request.path_info.startswith("/api/") or _FIELD not in request.POST:
            return None
        if not isinstance(request.user, User) or request.POST[_FIELD] == request.user.browser_key:
            return None
        if not _acts_as_person(request, view):
            return None
        return render(request, "accounts/someone_else.html", status=409)
