"""Making the database ready, which every command that needs it does first."""

from django.conf import settings
from django.core.files import locks
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from annotator.errors import UserError


def prepare_database() -> None:
    try:
        settings.BROKER_FOLDER.mkdir(parents=True, exist_ok=True)
        lock = (settings.HOME / "migrate.lock").open("wb")
    except OSError as error:
        raise UserError(f"Cannot write to {settings.HOME} ({error.strerror}). Set BLOCKTALK_HOME.") from None
    with lock:
        locks.lock(lock, locks.LOCK_EX)  # two commands may start together on a new installation
        try:
            connection.ensure_connection()
        except DatabaseError as error:
            raise UserError(f"Cannot open the database: {str(error).splitlines()[0]}") from None
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0)
