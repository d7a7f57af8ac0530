from typing import Any

from django.db.backends.postgresql import base
from psycopg import Cursor
from psycopg.pq import TransactionStatus


class DatabaseWrapper(base.DatabaseWrapper):
    """A pooler may give each transaction another session, so nothing there may outlive one."""

    _is_pooled = False

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        [session] = connection.execute("SELECT pg_backend_pid()").fetchone()
        connection.rollback()
        # A pooler greets its clients with a process id of its own making.
        self._is_pooled = session != connection.info.backend_pid
        connection.prepare_threshold = None if self._is_pooled else 0
        return connection

    def chunked_cursor(self) -> Any:
        self.ensure_connection()
        outside = self.connection.info.transaction_status == TransactionStatus.IDLE
        return self.cursor() if outside and self._is_pooled else super().chunked_cursor()

    def planning_cursor(self) -> Any:
        """The session keeps the plans of this cursor's queries. Planning is most of their cost."""
        self.close_if_health_check_failed()
        self.ensure_connection()
        with self.wrap_database_errors:
            cursor = Cursor(self.connection)  # which binds on the server, as Django's does not
        return self._prepare_cursor(cursor)  # type: ignore[attr-defined]
