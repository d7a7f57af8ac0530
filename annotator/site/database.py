"""Making the database ready, which every command that needs it does first."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.files import locks
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.loader import MigrationLoader

from annotator.errors import UserError
from annotator.site.backups import applied_migrations, safety_backup

logger = logging.getLogger(__name__)

_LOCK = 0x626C6F636B  # any number that no other user of the database takes


@contextmanager
def schema_lock() -> Iterator[None]:
    """Open the database, and keep others from changing its schema: several processes or hosts may start together."""
    try:
        settings.BROKER_FOLDER.mkdir(parents=True, exist_ok=True)
        lock = (settings.HOME / "migrate.lock").open("wb")
    except OSError as error:
        raise UserError(f"Cannot write to {settings.HOME} ({error.strerror}). Set BLOCKTALK_HOME.") from None
    with lock:
        locks.lock(lock, locks.LOCK_EX)
        file = Path(connection.settings_dict["NAME"])
        # SQLite would open it to read, and fail only at someone's first write.
        if connection.vendor == "sqlite" and file.exists() and not os.access(file, os.W_OK):
            raise UserError(f"Cannot write to {file}. Change its owner or its permissions.")
        try:
            connection.ensure_connection()
        except DatabaseError as error:
            raise UserError(f"Cannot open the database: {str(error).splitlines()[0]}") from None
        _advisory("lock")
        try:
            yield
        finally:
            _advisory("unlock")


def _advisory(action: str) -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT pg_advisory_{action}({_LOCK})")


def prepare_database() -> None:
    with schema_lock():
        loader = MigrationLoader(connection)
        if loader.applied_migrations.keys() != loader.graph.nodes.keys():
            if applied_migrations() and connection.vendor == "sqlite":
                logger.warning("Upgrading the database. It was first backed up to %s.", safety_backup("upgrade"))
            call_command("migrate", interactive=False, verbosity=0)
