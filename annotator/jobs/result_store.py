"""Writing, reading and clearing the bytes of stored results."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.accounts.models import Project
from annotator.errors import ConflictError
from annotator.jobs.models import Piece, Result
from annotator.limits import MB
from annotator.site.batches import delete_in_batches, write_in_batches

KEPT = timedelta(days=7)
PIECE_BYTES = 2**17

_ABANDONED = timedelta(hours=12)  # since its process began, and never finished


def whole() -> QuerySet[Result]:
    return Result.objects.filter(withdrawn=False, size__isnull=False)


def write(result: Result, content: Iterable[bytes]) -> int | None:
    """Returns the size, or None if the result has been deleted meanwhile. Nobody sees it yet."""
    with SpooledTemporaryFile(MB) as file:
        for part in content:  # all of it first, since its maker may hold a cursor
            file.write(part)
        size = file.tell()
        file.seek(0)
        parts = iter(partial(file.read, PIECE_BYTES), b"")
        pieces = (Piece(result=result, data=zlib.compress(part, 1)) for part in parts)
        try:
            write_in_batches(pieces, Piece.objects.bulk_create)
        except IntegrityError:
            return None
    return size


def read(result: Result) -> IO[bytes]:
    """A copy, so that a slow download cannot be cut short by the clearing of its result."""
    copy = SpooledTemporaryFile(MB)  # noqa: SIM115  # the caller's
    for data in _pieces(result):
        copy.write(zlib.decompress(data))
    if copy.tell() != result.size:
        copy.close()
        raise ConflictError("This result was cleared just as it was being read. Ask for it again.")
    copy.seek(0)
    return copy


def _pieces(result: Result) -> Iterator[bytes]:
    """A few at a time, since a cursor would not last through a pooler."""
    pieces = result.pieces.order_by("pk").values_list("pk", "data")
    last = 0
    while batch := list(pieces.filter(pk__gt=last)[:16]):
        yield from (bytes(data) for _, data in batch)
        last = batch[-1][0]


def discard(results: QuerySet[Result]) -> None:
    for pk in list(results.values_list("pk", flat=True)):
        row = Result.objects.filter(pk=pk)
        row.update(withdrawn=True)
        delete_in_batches(Piece.objects.filter(result=pk))
        with suppress(IntegrityError):  # it is being written, and its writer will discard it
            row.delete()


def forget_results(projects: QuerySet[Project]) -> None:
    """For when something is removed that they may hold. Those under way are started again."""
    held = Result.objects.filter(project__in=list(projects))
    held.update(withdrawn=True)
    # Asked again then, since one that begins before the commit still reads what was removed.
    transaction.on_commit(lambda: discard(held), robust=True)


def clear_results() -> None:
    now = timezone.now()
    replaced = Exists(whole().filter(key=OuterRef("key"), pk__gt=OuterRef("pk")))
    abandoned = Q(size=None, began__lt=now - _ABANDONED)
    old = Q(began__lt=now - KEPT) | Q(withdrawn=True) | abandoned
    discard(Result.objects.filter(old | Q(replaced, size__isnull=False)))
