"""The audit log's sentences. Each app words its own routes, in its `deeds.py`.

A sentence never holds a person's name, which erasing them would have to find.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.message import Message
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from django.db.models import QuerySet
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.utils.text import Truncator

from annotator.accounts.models import Project

Namer = Callable[[Project, int], str | None]
Wording = str | Callable[["Deed"], str | None]

_NAMERS: dict[str, Namer] = {}
WORDINGS: dict[str, Wording] = {}
_FILES: dict[str, str] = {}


def names(folder: str, namer: Namer) -> None:
    """How to name the thing at `folder/ID/` in a project's addresses."""
    _NAMERS[folder] = namer


def words(wordings: Mapping[str, Wording]) -> None:
    """By route. `{}` stands for the thing, and a function returns None if nothing was changed."""
    WORDINGS.update(wordings)


def files(contents: Mapping[str, str]) -> None:
    """What the API routes hand out that are downloads, although they name no file."""
    _FILES.update(contents)


def quoted(name: object) -> str:
    return f"“{Truncator(str(name)).chars(80)}”"


def called(noun: str, rows: QuerySet[Any], field: str = "name") -> str | None:
    name = rows.values_list(field, flat=True).first()
    return None if name is None else f"the {noun} {quoted(name)}"


def _place(path: str, project: Project) -> str:
    """An address from the project on. The project may be called as a part before it is."""
    return re.split(rf"/(?:p|api/v1/projects)/{project.slug}/", path, maxsplit=1)[-1]


def thing_at(path: str, project: Project) -> str | None:
    found = re.match(r"(\D+)/([0-9]+)/", _place(path, project))
    namer = _NAMERS.get(found[1]) if found else None
    return namer(project, int(found[2])) if found and namer else None


@dataclass
class Deed:
    """A request that succeeded."""

    request: HttpRequest
    response: HttpResponseBase
    project: Project
    named_before: str | None

    @property
    def route(self) -> str:
        match = self.request.resolver_match
        return (match and match.url_name) or ""

    @property
    def by_api(self) -> bool:
        return self.request.path_info.startswith("/api/")

    @property
    def reply(self) -> Any:
        """What an API route returned."""
        return getattr(self.response, "data", None)

    @cached_property
    def made(self) -> str | None:
        """The thing that the answer leads to."""
        if self.by_api:
            new_id = getattr(self.reply, "id", "")
            return thing_at(f"{self.request.path_info}{new_id}/", self.project)
        return thing_at(urlsplit(self.response.get("Location") or "").path, self.project)

    @cached_property
    def thing(self) -> str | None:
        """The thing that the address names."""
        return self.named_before or thing_at(self.request.path_info, self.project)

    def field(self, name: str) -> str:
        return self.request.POST.get(name) or ""

    def pressed(self, button: str) -> bool:
        return button in self.request.POST

    def part(self, name: str) -> Any:
        """A variable part of the address."""
        assert self.request.resolver_match
        return self.request.resolver_match.kwargs[name]

    @property
    def uploads(self) -> str:
        sent = [file.name for _, each in self.request.FILES.lists() for file in each]
        return quoted(sent[0]) if len(sent) == 1 else f"{len(sent):,} files"


def downloaded_file(deed: Deed) -> str | None:
    header = Message()
    header["Content-Disposition"] = deed.response.get("Content-Disposition") or "inline"
    if header.get_content_disposition() == "attachment":
        name = header.get_filename()
        return quoted(name) if name else "a file"
    return _FILES.get(deed.route) if deed.request.method == "GET" else None


def is_polled(deed: Deed) -> bool:
    """A script reads these routes page by page, or over and over."""
    return deed.request.method == "GET" and deed.route in _FILES


def _download(deed: Deed, file: str) -> str:
    source = f" from {deed.thing}" if deed.thing else ""
    named = ", with people’s names" if deed.request.GET.get("names") == "1" else ""
    return f"Downloaded {file}{source}{named}"


def _unworded(deed: Deed) -> str:
    """For a route that no app has worded: what its address names, and which part of that."""
    verb = "Deleted" if deed.request.method == "DELETE" else "Changed"
    place = _place(deed.request.path_info, deed.project)
    if deed.thing:
        place = re.split(r"/[0-9]+/", place, maxsplit=1)[-1]
    part = re.sub(r"[/_-]+", " ", place).strip()
    if not part:
        return f"{verb} {deed.thing}"
    return f"Made a change to {deed.thing or 'the project'}, under {quoted(part)}"


def sentence(deed: Deed) -> str | None:
    wording = WORDINGS.get(deed.route, _unworded)
    if file := downloaded_file(deed):
        said: str | None = _download(deed, file)
    elif isinstance(wording, str):
        said = wording.format(deed.thing or deed.made)
    else:
        said = wording(deed)
    return f"{said}, through the API" if said and deed.by_api else said
