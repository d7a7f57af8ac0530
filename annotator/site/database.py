"""Making the database ready, which every command that needs it does first."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.files import locks
from django.core.management import call_command
from django.db import DatabaseError, connection, transaction
from django.db.migrations.loader import MigrationLoader

from annotator.errors import UserError
from annotator.site.backups import applied_migrations, safety_backup
from annotator.site.migrating import Migrate, all_or_nothing, discard_unfinished_start

logger = logging.getLogger(__name__)

# Any number that no other user of the database takes.
# A pooler may still hold release 0.1.0's, 0x626C6F636B.
_LOCK = 0x626C6F636B32
_NO_RIGHTS = ("42501", "3F000")  # PostgreSQL's "permission denied" and "no schema to create in"


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]


@contextmanager
def _explaining_rights() -> Iterator[None]:
    """Since PostgreSQL 15, a user who does not own a database may not create tables in it."""
    try:
        yield
    except DatabaseError as error:
        cause: BaseException | None = error
        while cause and getattr(cause, "sqlstate", None) not in _NO_RIGHTS:
            cause = cause.__context__
        if cause is None:
            raise
        info = connection.connection.info
        raise UserError(
            f'The PostgreSQL user "{info.user}" lacks rights in the database "{info.dbname}" '
            f"({_first_line(cause)}). "
            "It must be able to create tables there, and own those that Blocktalk has made. "
            "For a new database, have its owner run this in it: "
            f'GRANT ALL ON SCHEMA public TO "{info.user}";'
        ) from None


@contextmanager
def _lock_other_hosts() -> Iterator[None]:
    """The lock ends with its transaction. A session's would stay in a pooler's connection."""
    if connection.vendor != "postgresql":
        yield
        return
    with _explaining_rights(), transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK])
        yield


@contextmanager
def schema_lock() -> Iterator[None]:
    """Open the database, and keep processes that start together from changing its schema."""
    try:
        settings.BROKER_FOLDER.mkdir(parents=True, exist_ok=True)
        lock = (settings.HOME / "migrate.lock").open("wb")
    except OSError as error:
        message = f"Cannot write to {settings.HOME} ({error.strerror}). Set BLOCKTALK_HOME."
        raise UserError(message) from None
    with lock:
        locks.lock(lock, locks.LOCK_EX)
        file = Path(connection.settings_dict["NAME"])
        # SQLite would open it to read, and fail only at someone's first write.
        if connection.vendor == "sqlite" and file.exists() and not os.access(file, os.W_OK):
            raise UserError(f"Cannot write to {file}. Change its owner or its permissions.")
        try:
            connection.ensure_connection()
        except DatabaseError as error:
            raise UserError(f"Cannot open the database: {_first_line(error)}") from None
        with _lock_other_hosts():
            yield


def is_behind() -> bool:
    loader = MigrationLoader(connection)
    return set(loader.applied_migrations) != set(loader.graph.nodes)


def prepare_upgrade() -> None:
    discard_unfinished_start()
    if applied_migrations() and connection.vendor == "sqlite":
        backup = safety_backup("upgrade")
        logger.warning("Upgrading the database. It was first backed up to %s.", backup)


def prepare_database() -> None:
    with schema_lock():
        if is_behind():
            with all_or_nothing():
                prepare_upgrade()
                call_command(Migrate(), interactive=False, verbosity=0)
