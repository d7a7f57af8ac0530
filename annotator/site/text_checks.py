"""Applies `annotator.text` to requests, to commands, and to rows that move between databases."""

import logging
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from django.db import connection
from django.db.models import CharField, Field, JSONField, TextField
from django.http import HttpRequest, HttpResponse, QueryDict
from django.http.multipartparser import MultiPartParserError
from django.utils.deprecation import MiddlewareMixin

from annotator.errors import UserError
from annotator.site.guards import refusal
from annotator.text import UNSTORABLE, find_fault, mend, mend_all, text_fault

logger = logging.getLogger(__name__)


def _takes_form(request: HttpRequest, view: object) -> bool:
    """Most API routes read their body as JSON, whatever its stated type. `api.body` checks that."""
    parsers = getattr(getattr(view, "cls", None), "parser_classes", None)
    if parsers is None:
        return True
    return request.content_type == "multipart/form-data" and any(
        parser.media_type == request.content_type for parser in parsers
    )


def _texts(request: HttpRequest, view: object) -> Iterator[tuple[str, str]]:
    """Django has already taken what is unprintable out of the names of uploaded files."""
    yield "The address", request.path_info
    for fields in (request.GET, request.POST) if _takes_form(request, view) else (request.GET,):
        for name, values in fields.lists():
            yield "A field's name", name
            yield from ((f"The field “{name:.60}”", str(value)) for value in values)


def _mend_query(request: HttpRequest) -> None:
    """A query only chooses what a page shows, and a link's reader may not have written it."""
    texts = (text for name, values in request.GET.lists() for text in (name, *values))
    if any(map(UNSTORABLE.search, texts)):
        query = QueryDict(mutable=True)
        for name, values in request.GET.lists():
            query.setlist(mend(name), mend_all(values))
        request.GET = query  # type: ignore[assignment]  # the stubs want one that cannot change


class TextMiddleware(MiddlewareMixin):
    """No view meets text that cannot be stored, whether or not it reads it through a form."""

    def process_view(self, request: HttpRequest, view: object, *_: object) -> HttpResponse | None:
        if not request.path_info.startswith("/api/"):
            _mend_query(request)
        try:
            for what, text in _texts(request, view):
                if fault := text_fault(text):
                    return refusal(request, 400, "invalid", f"{what} {fault}. Nothing was done.")
        except MultiPartParserError as error:
            message = mend(f"The upload cannot be read ({error}).")
            return refusal(request, 400, "parse_error", message)
        return None


def check_arguments(options: Mapping[str, object]) -> None:
    """A `Path` is passed over, since a file may have any name that its disk allows."""
    for name, value in options.items():
        if found := find_fault(value):
            raise UserError(f"The argument “{name}” {found[1]}.")


def encode_row(row: object) -> bytes:
    """A JSON column in SQLite can spell a lone surrogate, which UTF-8 cannot."""
    try:
        return msgspec.json.encode(row)
    except UnicodeEncodeError:
        return msgspec.json.encode(mend_all(row))


def storable(field: "Field[Any, Any]", value: Any) -> Any:
    """SQLite takes NUL, and text of any length. PostgreSQL gets the nearest that it can hold."""
    if connection.vendor == "sqlite" or not isinstance(field, CharField | TextField | JSONField):
        return value
    fitted = mend_all(value)
    longest = field.max_length if isinstance(field, CharField) else None
    if longest and fitted and len(fitted) > longest:
        ending = f"…{zlib.crc32(fitted.encode()):08x}"  # names may differ only at their end
        fitted = fitted[: longest - len(ending)] + ending
    if fitted != value:
        logger.warning(
            "A text in %s held NUL or was too long for PostgreSQL, and was mended.", field
        )
    return fitted
