"""SQLite, with its writers in a queue.

SQLite has none of its own. A writer that finds the lock taken sleeps for up to 100 ms before it
tries again, so it can keep missing the short gaps between another's transactions.
"""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.backends.sqlite3 import base

_WRITES = ("BEGIN", "INSERT", "UPDATE", "DELETE")
_RETRY_SECONDS = 0.001

_first_in_line = threading.Lock()  # of this process's threads, only its holder asks for the lock


@contextmanager
def _no_sleeping(connection: sqlite3.Connection) -> Iterator[float]:
    """Gives the seconds for which the connection would have waited."""
    [milliseconds] = connection.execute("PRAGMA busy_timeout").fetchone()
    connection.execute("PRAGMA busy_timeout = 0")
    try:
        yield milliseconds / 1000
    finally:
        connection.execute(f"PRAGMA busy_timeout = {milliseconds}")


class _Cursor(base.SQLiteCursorWrapper):
    def execute(self, query: str, params: Any = None) -> Any:
        if self.connection.in_transaction or not query.startswith(_WRITES):
            return super().execute(query, params)
        with _no_sleeping(self.connection) as patience:
            deadline = time.monotonic() + patience
            if not _first_in_line.acquire(timeout=patience):
                raise sqlite3.OperationalError("database is locked")
            try:
                return self._keep_trying(query, params, deadline)
            finally:
                _first_in_line.release()

    def _keep_trying(self, query: str, params: Any, deadline: float) -> Any:
        while True:
            try:
                return super().execute(query, params)
            except sqlite3.OperationalError as error:
                if not _is_passing(error) or time.monotonic() > deadline:
                    raise
            time.sleep(_RETRY_SECONDS)


def _is_passing(error: sqlite3.OperationalError) -> bool:
    """No wait helps a connection that is still reading what another has since changed."""
    return error.sqlite_errorcode in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_BUSY_RECOVERY)


class DatabaseWrapper(base.DatabaseWrapper):
    def create_cursor(self, name: str | None = None) -> Any:
        return self.connection.cursor(factory=_Cursor)
