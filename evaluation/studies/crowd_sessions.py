"""What a crowd link opens, and how a signed-out worker finds it again.

A participant id is no secret, so a guest's session reaches only the pools whose links were
followed in that browser. A cookie outlives the session, to lead them back to those links.
"""

from collections.abc import Callable
from datetime import timedelta
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth import get_user, login
from django.contrib.auth.models import AnonymousUser
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import Resolver404, get_script_prefix, resolve, reverse
from django.utils.functional import SimpleLazyObject
from django.utils.http import urlencode

from annotator.accounts.backends import BACKEND
from annotator.accounts.models import User
from annotator.assignments.models import Pool
from evaluation.studies.doors import Door, find_door
from evaluation.studies.models import Study

COOKIE = "blocktalk_links"
_FOLLOWED = "crowd_studies"  # their ids: a key of the session, and an attribute of its user
_NEW_LINKS = "blocktalk.links"  # in the request: what the cookie is to hold, or None to delete it
_MOST_LINKS = 10
_KEPT = timedelta(days=90)


class Link(NamedTuple):
    pool: int
    secret: str
    crowd_id: str

    @classmethod
    def of(cls, study: Study, user: User) -> "Link":
        return cls(study.pk, study.crowd_secret, user.crowd_id)

    @property
    def address(self) -> str:
        query = urlencode({"participant": self.crowd_id})
        return f"{reverse('crowd', args=[self.secret])}?{query}"


def _links(request: HttpRequest) -> list[Link]:
    """Those followed in this browser, the latest first."""
    try:
        return [Link(*each) for each in signing.loads(request.COOKIES.get(COOKIE, ""), salt=COOKIE)]
    except signing.BadSignature:
        return []


def _remember(request: HttpRequest, link: Link) -> None:
    links = [link, *(each for each in _links(request) if each.pool != link.pool)]
    request.META[_NEW_LINKS] = links[:_MOST_LINKS]
    # Another of their pools may be open in a second tab, with answers that wait to be sent.
    own = {each.pool for each in links if each.crowd_id == link.crowd_id}
    request.session[_FOLLOWED] = sorted({*own, *request.session.get(_FOLLOWED, [])})


def sign_in_guest(request: HttpRequest, door: Door, user: User) -> None:
    login(request, user, BACKEND)
    _remember(request, Link(door.pool.pk, door.secret, user.crowd_id))


def followed_by(guest: User) -> list[int]:
    """The pools that this request's session reaches. A token reaches none."""
    return getattr(guest, _FOLLOWED, [])


def _user_of(request: HttpRequest) -> User | AnonymousUser:
    user = get_user(request)
    if not isinstance(user, User):
        return AnonymousUser()
    if not user.is_guest:
        if request.COOKIES.get(COOKIE):
            request.META[_NEW_LINKS] = None
        return user
    if _FOLLOWED not in request.session:
        # A session of release 0.1.0 does not say which link made it. With one study it is plain.
        studies = list(Study.objects.filter(people=user)[:2])
        if len(studies) != 1:
            request.session.flush()
            request.META[_NEW_LINKS] = _links(request)
            return AnonymousUser()
        _remember(request, Link.of(studies[0], user))
    setattr(user, _FOLLOWED, request.session[_FOLLOWED])
    return user


def _door_asked_for(request: HttpRequest) -> Door | None:
    """Of the pool whose `-work` page sent this person to sign in."""
    try:
        path = urlsplit(request.GET.get("next", "")).path
        match = resolve(f"/{path.removeprefix(get_script_prefix())}")
    except (Resolver404, ValueError):
        return None
    if match.url_name not in [f"{kind}-work" for kind in Pool.Kind]:
        return None
    # `pk` would overflow on a huge number.
    return find_door(project__slug=match.kwargs["project"], id=match.kwargs["pk"])


def _in_place_of_sign_in(request: HttpRequest) -> HttpResponse | None:
    """A link is a secret, so only a browser that has followed it is sent there."""
    door = _door_asked_for(request)
    is_worker = door.secret if door else request.COOKIES.get(COOKIE)
    if not is_worker:
        return None
    for link in _links(request):
        if door is None or link.pool == door.pool.pk:
            return redirect(link.address)
    return render(request, "studies/signed_out.html")


class CrowdMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # Lazy, as Django's own is, so that a request that needs no user costs no query.
        request.user = SimpleLazyObject(lambda: _user_of(request))  # type: ignore[assignment]
        response = self._get_response(request)
        if _NEW_LINKS not in request.META:
            return response
        if (links := request.META[_NEW_LINKS]) is None:
            response.delete_cookie(COOKIE, path=settings.SESSION_COOKIE_PATH)
        else:
            response.set_cookie(
                COOKIE,
                signing.dumps(links, salt=COOKIE, compress=True),
                max_age=_KEPT,
                path=settings.SESSION_COOKIE_PATH,
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Lax",
            )
        return response

    def process_view(self, request: HttpRequest, *_: object) -> HttpResponse | None:
        """A worker has no password, so they never get the form that asks for one."""
        route = request.resolver_match and request.resolver_match.url_name
        if route == "sign-in" and request.method == "GET" and "member" not in request.GET:
            return _in_place_of_sign_in(request)
        return None
