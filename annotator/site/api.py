"""What API routes share. Bodies are msgspec types, which validate, render and document them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar

import msgspec
from django.db.models import QuerySet
from django.http import QueryDict
from drf_spectacular.utils import OpenApiParameter
from rest_framework import views
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.errors import UserError
from annotator.formats.decoding import check_texts, decode_json

T = TypeVar("T")
R = TypeVar("R")

PAGE_SIZE = 100
LARGEST_PAGE = 10_000
PAGING = [
    OpenApiParameter("page", int, description="Counted from 1."),
    OpenApiParameter(
        "page_size", int, description=f"{PAGE_SIZE} by default, and at most {LARGEST_PAGE:,}."
    ),
]


def body(request: Request, shape: type[T]) -> T:
    data = request.stream.read() if request.stream else b""
    return check_texts(decode_json(data, "Request", shape), "Request")


def is_set(query: QueryDict, flag: str) -> bool:
    return query.get(flag, "false").lower() not in ("false", "0")


def handle_error(error: Exception, context: Mapping[str, Any]) -> Response | None:
    """Every error is `{"error": {"code", "message", …}}`."""
    if isinstance(error, UserError):
        fault = {"code": error.code, "message": str(error), **error.details}
        return Response({"error": fault}, status=error.status)
    response = views.exception_handler(error, dict(context))
    if response is not None:
        detail = response.data["detail"]
        missing = response.status_code == 404
        message = "There is no such thing in this project." if missing else str(detail)
        response.data = {"error": {"code": detail.code, "message": message}}
    return response


class Page(msgspec.Struct, Generic[T]):
    count: int
    next: str | None
    results: list[T]


def paginate(
    request: Request,
    rows: QuerySet[Any, R] | Sequence[R],
    show: Callable[[R], object] = lambda row: row,
) -> Response:
    pages = PageNumberPagination()
    pages.page_size = PAGE_SIZE
    pages.max_page_size = LARGEST_PAGE
    pages.page_size_query_param = "page_size"
    listed: Any = rows  # the paginator takes a list as it takes a query set
    shown: list[R] = pages.paginate_queryset(listed, request) or []
    assert pages.page is not None
    return Response(Page(pages.page.paginator.count, pages.get_next_link(), list(map(show, shown))))
