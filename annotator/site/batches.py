"""Writing many rows without keeping anybody waiting.

SQLite has one writer at a time, so a long transaction stops every save. Large work is therefore
computed outside transactions, written in short batches to rows that nobody sees yet, and published
with one small write.
"""

import time
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, TypeVar

from django.db import connection, transaction
from django.db.models import QuerySet

T = TypeVar("T")

BATCH_SECONDS = 0.025
_REST_SECONDS = 0.01  # between batches, in which those who waited take the lock
_FIRST_SIZE = 8
_LARGEST_SIZE = 2000


def write_in_batches(rows: Iterable[T], write: Callable[[list[T]], object]) -> None:
    """Call `write` with the rows in order, in transactions of about `BATCH_SECONDS` each.

    `rows` is advanced between the transactions, so let a generator do the computing. It must not
    hold a database cursor open meanwhile, as a queryset's `iterator()` does.
    """
    waiting = iter(rows)
    size = _FIRST_SIZE
    resting_until = 0.0
    quickest_commit = float("inf")
    while batch := list(islice(waiting, size)):
        time.sleep(max(0, resting_until - time.perf_counter()))
        with transaction.atomic():
            began = time.perf_counter()
            write(batch)
            written = time.perf_counter()
        # Large rows cost most when they reach the disk. What any commit costs, no size can save.
        commit = time.perf_counter() - written
        quickest_commit = min(quickest_commit, commit)
        seconds = written - began + commit - quickest_commit
        fitting = int(size * BATCH_SECONDS / max(seconds, 1e-6))
        size = max(1, min(fitting, 2 * size, _LARGEST_SIZE))
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            resting_until = time.perf_counter() + min(seconds, _REST_SECONDS)


def delete_in_batches(rows: QuerySet[Any]) -> None:
    """A row goes in one batch with all that it cascades to, so delete large dependants first."""
    keys = list(rows.values_list("pk", flat=True))
    write_in_batches(keys, lambda batch: rows.filter(pk__in=batch).delete())
