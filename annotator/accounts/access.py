"""The one access check that starts every page and API route of a project."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, ClassVar
from urllib.parse import urljoin

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.accounts.audit import note_request, record_request
from annotator.accounts.models import ApiToken, Membership, Project, Role, User
from annotator.accounts.tokens import is_shut_out
from annotator.errors import UserError
from annotator.site.guards import count_request
from annotator.site.prepared import Blank, Prepared

View = Callable[..., HttpResponseBase]

_LARGEST_ID = 2**63 - 1  # a database cannot even be asked for more


def current_user(request: HttpRequest | Request) -> User:
    assert isinstance(request.user, User)  # the middleware, or the API's permission, has run
    return request.user


@Prepared
def _membership(slug: Blank, user: Blank) -> QuerySet[Membership]:
    return Membership.objects.filter(project__slug=slug, user=user).select_related("project")


def _admit(user: User, slug: str, role: Role, ids: Mapping[str, Any]) -> Membership:
    """Outsiders get 404, so they do not learn that the project exists."""
    count_request(f"user-{user.pk}")
    if any(isinstance(number, int) and number > _LARGEST_ID for number in ids.values()):
        raise Http404
    member = _membership.first(slug, user.pk)
    if member is None:
        raise Http404
    member.user = user
    if not member.has_role(role):
        raise PermissionDenied(f"This needs the role of {role}, and yours is {member.role}.")
    return member


def url(name: str, project: Project, *args: object) -> str:
    """Reverse a route of a project."""
    return reverse(name, args=[project.slug, *args])


def public_url(request: HttpRequest, path: str) -> str:
    """The whole address of a path, for sending to other people."""
    return urljoin(settings.PUBLIC_URL or request.build_absolute_uri(), path)


def page(role: Role, *methods: str) -> Callable[[View], View]:
    """A view of a project, for this role and those above. It gets the membership, not the slug.

    A `UserError` from a POST sends the person back to where they were, with its message.
    """

    def decorate(view: View) -> View:
        strict_view = require_http_methods(methods or ("GET", "HEAD"))(view)

        @wraps(view)
        def checked(request: HttpRequest, project: str, **kwargs: Any) -> HttpResponseBase:
            member = _admit(current_user(request), project, role, kwargs)
            request.META["blocktalk.member"] = member
            note_request(request, member, role)
            try:
                response = strict_view(request, member, **kwargs)
            except UserError as error:
                messages.error(request, str(error))
                back = request.headers.get("Referer", "") if request.method == "POST" else ""
                safe = url_has_allowed_host_and_scheme(back, request.get_host())
                return redirect(back if safe else url("home", member.project))
            add_never_cache_headers(response)
            record_request(request, response, member, role)
            return response

        checked.role = role  # type: ignore[attr-defined]  # read by the test that walks every route
        return checked

    return decorate


class ProjectAPI(APIView):
    # An API route of a project. Handlers get `self.member`, and no slug.
    # A docstring here would become the description of every route.

    role: ClassVar[Role] = Role.MANAGER
    write_role: ClassVar[Role | None] = None  # if changing takes more than reading
    member: Membership

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        self._slug = kwargs.pop("project")
        return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        # A tab that one person left open must not save their work as whoever signed in next.
        if request.headers.get("X-Person", "") not in ("", current_user(request).browser_key):
            raise AuthenticationFailed("Someone else is signed in.")
        member = _admit(current_user(request), self._slug, self._role_for(request), kwargs)
        if isinstance(request.auth, ApiToken) and is_shut_out(request.auth, member.project):
            message = "This token ended here when its owner was removed. Make a new one."
            raise AuthenticationFailed(message)
        self.member = member
        note_request(request._request, member, self._role_for(request))

    def _role_for(self, request: Request) -> Role:
        return self.role if request.method in SAFE_METHODS else self.write_role or self.role

    def finalize_response(
        self, request: Request, response: Response, *args: Any, **kwargs: Any
    ) -> Response:
        response["Cache-Control"] = "no-store"
        if hasattr(self, "member"):
            record_request(request._request, response, self.member, self._role_for(request))
        return super().finalize_response(request, response, *args, **kwargs)

    @property
    def project(self) -> Project:
        return self.member.project


def member_context(request: HttpRequest) -> dict[str, Any]:
    member = request.META.get("blocktalk.member")
    return {"member": member, "project": member.project} if member else {}
