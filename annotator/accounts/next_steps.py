"""What a person can do next, for the home page.

An app adds steps with a function marked `@source` in a module of its own called `steps`.
It must make the same number of queries however much the project holds.
"""

from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import cache

from django.utils.module_loading import autodiscover_modules
from msgspec import Struct

from annotator.accounts.models import Membership


class Urgency(IntEnum):
    TROUBLE = 0  # a job has failed, or a graph has come back
    DUE = 1  # the person's own work
    NEXT = 2  # what moves the project on
    START = 3  # what the project has yet to begin
    OPTIONAL = 4
    NONE = 5  # there is only something to look at


class Step(Struct, kw_only=True):
    title: str
    note: str
    action: str = ""
    url: str = ""
    dismiss_url: str = ""  # a POST there takes the step off the page
    urgency: Urgency = Urgency.NONE
    own: bool = False  # the person's own work, and not the project's affairs
    badge: str = ""
    demo: bool = False
    progress: tuple[int, int] | None = None


Source = Callable[[Membership], Iterable[Step]]
_sources: list[Source] = []


def source(function: Source) -> Source:
    _sources.append(function)
    return function


@cache
def _discover() -> None:
    autodiscover_modules("steps")


def next_steps(member: Membership) -> list[Step]:
    """The most urgent first."""
    _discover()
    steps = (step for each in _sources for step in each(member))
    return sorted(steps, key=lambda step: (step.urgency, step.demo))
