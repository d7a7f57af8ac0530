"""The pools that a crowd link can open. Studies are one kind, and a higher app may add others."""

from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import reverse

from annotator.accounts.access import public_url
from annotator.assignments.models import Pool
from evaluation.protocol.crowd import Crowd
from evaluation.studies.models import Study

_KINDS: list[type[Pool]] = [Study]


class Door(NamedTuple):
    pool: Pool
    secret: str  # empty if it has no link
    codes: Crowd | None


def admits_crowds(kind: type[Pool]) -> None:
    """It has the field `crowd_secret`, and a `design` with `crowd`."""
    _KINDS.append(kind)


def find_door(**wanted: object) -> Door | None:
    for kind in _KINDS:
        found: Any = kind._default_manager.filter(**wanted).first()
        if found:
            return Door(found, found.crowd_secret, found.design.crowd)
    return None


def crowd_link(request: HttpRequest, secret: str) -> str:
    """As Prolific takes it."""
    link = public_url(request, reverse("crowd", args=[secret]))
    return link + "?PROLIFIC_PID={{%PROLIFIC_PID%}}"
