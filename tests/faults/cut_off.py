"""Code for an installation's own process, which stops it at the worst moment."""

import os
import signal

from django.core.management import call_command
from django.core.management.commands import migrate
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from annotator.site.backups import write_backup
from annotator.site.database import prepare_database


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def _die_before_recording(chosen):
    record = MigrationRecorder.record_applied

    def record_or_die(recorder, app, name):
        if f"{app}.{name}".startswith(chosen):
            die()
        record(recorder, app, name)

    MigrationRecorder.record_applied = record_or_die


def start(migration):
    _die_before_recording(migration)
    prepare_database()


def start_as_0_1_0(migration):
    """That release ran Django's own command."""
    _die_before_recording(migration)
    call_command(migrate.Command(), *migration.split("."), verbosity=0)


def backup(path):
    write_backup(path, lambda stage, done, total: done == total - 1 and die())


def schema():
    """Every table with its columns, and the record of migrations."""
    look = connection.introspection
    with connection.cursor() as cursor:
        tables = {name: [c.name for c in look.get_table_description(cursor, name)] for name in look.table_names()}
    print((tables, sorted(MigrationRecorder(connection).applied_migrations())))
