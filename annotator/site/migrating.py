"""Changing the schema, all or nothing."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management.commands import migrate
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from annotator.site.backups import applied_migrations, models_by_table

RECORD = MigrationRecorder.Migration._meta.db_table


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """By itself Django commits each migration, and may record it only afterwards."""
    # SQLite changes a schema inside a transaction only if foreign keys were switched off before it.
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield


def between_migrations(action: str, *_: object) -> None:
    """Check foreign keys as a commit would. PostgreSQL alters no table whose rows await that."""
    if action in ("apply_success", "unapply_success") and connection.vendor == "postgresql":
        connection.check_constraints()


class Migrate(migrate.Command):
    """Django's command, to run inside `all_or_nothing`."""

    def migration_progress_callback(
        self, action: str, migration: Any = None, fake: bool = False
    ) -> None:
        between_migrations(action)
        super().migration_progress_callback(action, migration, fake)


def drop_tables(tables: Iterable[str]) -> None:
    """With the record of their migrations."""
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for table in [*tables, RECORD]:
            cursor.execute(f"DROP TABLE IF EXISTS {connection.ops.quote_name(table)}{cascade}")


def _has_rows(table: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} LIMIT 1")
        return cursor.fetchone() is not None


def discard_unfinished_start() -> None:
    """Release 0.1.0, killed in its first start, left tables that its record does not match.

    No row is written until a first migration has ended, so such a database is safe to begin again.
    """
    present = set(connection.introspection.table_names())
    if RECORD not in present:
        return
    recorded = models_by_table(applied_migrations())
    planned = models_by_table(MigrationLoader(None).graph.leaf_nodes())
    ours = present & {*recorded, *planned}
    if not any(map(_has_rows, ours)):
        drop_tables(ours)
