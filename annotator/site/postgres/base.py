from typing import Any

from django.db.backends.postgresql import base
from psycopg.pq import TransactionStatus


class DatabaseWrapper(base.DatabaseWrapper):
    def chunked_cursor(self) -> Any:
        """A pooler may give each transaction another session, so a cursor cannot outlive one."""
        self.ensure_connection()
        outside = self.connection.info.transaction_status == TransactionStatus.IDLE
        return self.cursor() if outside and self._is_pooled() else super().chunked_cursor()

    def _is_pooled(self) -> bool:
        """A pooler greets its clients with a process id of its own making."""
        with self.wrap_database_errors:
            [session] = self.connection.execute("SELECT pg_backend_pid()").fetchone()
        return bool(session != self.connection.info.backend_pid)
