"""What every API route shares. Bodies are msgspec types, which validate, render and document them."""

from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

import msgspec
from django.db.models import Model, QuerySet
from drf_spectacular.drainage import warn
from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent
from drf_spectacular.utils import Direction, OpenApiParameter
from rest_framework import views
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.errors import UserError
from annotator.formats.decoding import decode_json

T = TypeVar("T")
M = TypeVar("M", bound=Model)

PAGE = OpenApiParameter("page", int, description="Counted from 1. A page holds 100 rows.")


def body(request: Request, shape: type[T]) -> T:
    return decode_json(request.stream.read() if request.stream else b"", "Request", shape)


def handle_error(error: Exception, context: Mapping[str, Any]) -> Response | None:
    """Every error is `{"error": {"code", "message", …}}`."""
    if isinstance(error, UserError):
        return Response({"error": {"code": error.code, "message": str(error), **error.details}}, status=error.status)
    response = views.exception_handler(error, dict(context))
    if response is not None:
        detail = response.data["detail"]
        message = "There is no such thing in this project." if response.status_code == 404 else str(detail)
        response.data = {"error": {"code": detail.code, "message": message}}
    return response


class Page(msgspec.Struct, Generic[T]):
    count: int
    next: str | None
    results: list[T]


def paginate(request: Request, rows: QuerySet[M], show: Callable[[M], T]) -> Response:
    pages = PageNumberPagination()
    pages.page_size = 100
    results = [show(row) for row in pages.paginate_queryset(rows, request) or []]
    assert pages.page is not None
    return Response(Page(pages.page.paginator.count, pages.get_next_link(), results))


class StructSchema(OpenApiSerializerExtension):  # type: ignore[no-untyped-call]
    """Lets `extend_schema` take msgspec types. To document a page, subclass `Page[Row]`."""

    target_class = "msgspec.Struct"
    match_subclasses = True

    def get_name(self, auto_schema: AutoSchema, direction: Direction) -> str:
        return str(self.target.__name__)

    def get_identity(self, auto_schema: AutoSchema, direction: Direction) -> str:
        return self.get_name(auto_schema, direction)

    def map_serializer(self, auto_schema: AutoSchema, direction: Direction) -> dict[str, Any]:
        _, parts = msgspec.json.schema_components([self.target], ref_template="#/components/schemas/{name}")
        for name, schema in parts.items():
            component = ResolvedComponent(name, ResolvedComponent.SCHEMA, schema, name)  # type: ignore[no-untyped-call]
            auto_schema.registry.register_on_missing(component)
            if auto_schema.registry[component].schema not in (None, schema):
                warn(f"Two different types are called {name}.")
        return dict(parts[self.target.__name__])
