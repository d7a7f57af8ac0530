"""The backup file: every table as JSON Lines in one zip, with the migrations it was made under.

Rows are read and written through the models as those migrations left them, not through today's.
So any later version, on either database, can load a backup and then migrate it.
"""

import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec
from django.conf import settings
from django.core.files import locks
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model
from django.utils import timezone

from annotator.errors import InputError, UserError
from annotator.progress import Progress, silent
from annotator.site.leftovers import clear_partial_backups
from annotator.site.text_checks import encode_row

Migrations = list[tuple[str, str]]

MANIFEST = "manifest.json"
NOT_KEPT = {
    "django_session",  # a session is as good as a password
    "site_process",  # nothing runs where a backup is restored
}
BATCH = 50  # rows, of which a stored file's are a megabyte each


class Table(msgspec.Struct):
    columns: list[str]
    rows: int


class Manifest(msgspec.Struct, kw_only=True):
    format: Literal["blocktalk-backup"]
    version: int
    made: datetime
    migrations: Migrations
    tables: dict[str, Table]


def models_by_table(migrations: Migrations) -> dict[str, type[Model]]:
    """By table, as these migrations leave them."""
    apps = MigrationLoader(None).project_state(migrations).apps if migrations else None
    models = apps.get_models(include_auto_created=True) if apps else ()
    return {model._meta.db_table: model for model in models if not model._meta.proxy}


def applied_migrations() -> Migrations:
    applied = sorted(MigrationRecorder(connection).applied_migrations())
    if unknown := set(applied) - MigrationLoader(None).graph.nodes.keys():
        newer = ".".join(min(unknown))
        raise UserError(f"A newer Blocktalk has used this database ({newer}). Upgrade this one.")
    return applied


@contextmanager
def _snapshot() -> Iterator[None]:
    """One view of the whole database, which keeps no writer waiting."""
    if connection.in_atomic_block:
        yield
        return
    mode = (
        "DEFERRED" if connection.vendor == "sqlite" else "ISOLATION LEVEL REPEATABLE READ READ ONLY"
    )
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN {mode}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _dump(archive: zipfile.ZipFile, progress: Progress) -> int:
    migrations = applied_migrations()
    tables = {}
    models = models_by_table(migrations)
    for done, (table, model) in enumerate(sorted(models.items())):
        progress("Backing up", done, len(models))
        if table in NOT_KEPT:
            continue
        columns = [field.attname for field in model._meta.local_concrete_fields]
        rows = 0
        with archive.open(f"{table}.jsonl", "w", force_zip64=True) as file:
            for row in model._base_manager.order_by("pk").values_list(*columns).iterator(BATCH):
                file.write(encode_row(row) + b"\n")
                rows += 1
        tables[table] = Table(columns, rows)
    manifest = Manifest(
        format="blocktalk-backup",
        version=1,
        made=timezone.now(),
        migrations=migrations,
        tables=tables,
    )
    archive.writestr(MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
    return sum(table.rows for table in tables.values())


def write_backup(path: Path, progress: Progress = silent) -> int:
    """The file appears only when it is whole and on the disk. Returns the number of rows."""
    if path.exists():
        raise InputError(str(path), "it already exists. Choose another name, or delete it first.")
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        clear_partial_backups(path.parent)
        partial.touch(0o600)
        try:
            with partial.open("wb") as file:
                locks.lock(file, locks.LOCK_EX)  # which tells it from one that was abandoned
                archive = zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3)
                with archive, _snapshot():
                    rows = _dump(archive, progress)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(str(path), f"it cannot be written ({error.strerror}).") from None
    return rows


def safety_backup(occasion: str) -> Path:
    path = settings.HOME / "backups" / f"before-{occasion}-{timezone.now():%Y%m%d-%H%M%S-%f}.zip"
    write_backup(path)
    return path
