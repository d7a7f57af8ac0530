"""The backup file: every table as JSON Lines in one zip, with the migrations that it was made under.

Rows are read and written through the models as those migrations left them, not through today's. So any later
version, on either database, can load a backup and then migrate it.
"""

import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import msgspec
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import BinaryField, DateTimeField, Model
from django.utils import timezone

from annotator.errors import InputError, UserError
from annotator.progress import Progress, silent

Migrations = list[tuple[str, str]]

_MANIFEST = "manifest.json"
_NOT_KEPT = {"django_session"}  # a session is as good as a password
_BATCH = 50  # rows, of which a stored file's are a megabyte each
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, ValidationError, msgspec.MsgspecError)


class _Table(msgspec.Struct):
    columns: list[str]
    rows: int


class _Manifest(msgspec.Struct, kw_only=True):
    format: Literal["blocktalk-backup"]
    version: int
    made: datetime
    migrations: Migrations
    tables: dict[str, _Table]


def _models(migrations: Migrations) -> dict[str, type[Model]]:
    """By table, as these migrations leave them."""
    apps = MigrationLoader(None).project_state(migrations).apps if migrations else None
    models = apps.get_models(include_auto_created=True) if apps else ()
    return {model._meta.db_table: model for model in models if not model._meta.proxy}


def applied_migrations() -> Migrations:
    applied = sorted(MigrationRecorder(connection).applied_migrations())
    if unknown := set(applied) - MigrationLoader(None).graph.nodes.keys():
        raise UserError(f"A newer Blocktalk has used this database ({'.'.join(min(unknown))}). Upgrade this one.")
    return applied


@contextmanager
def _snapshot() -> Iterator[None]:
    """One view of the whole database, which keeps no writer waiting."""
    if connection.in_atomic_block:
        yield
        return
    sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _dump(archive: zipfile.ZipFile, progress: Progress) -> int:
    migrations, tables = applied_migrations(), {}
    models = _models(migrations)
    for done, (table, model) in enumerate(sorted(models.items())):
        progress("Backing up", done, len(models))
        if table in _NOT_KEPT:
            continue
        columns, rows = [field.attname for field in model._meta.local_concrete_fields], 0
        with archive.open(f"{table}.jsonl", "w", force_zip64=True) as file:
            for row in model._base_manager.order_by("pk").values_list(*columns).iterator(_BATCH):
                file.write(msgspec.json.encode(row) + b"\n")
                rows += 1
        tables[table] = _Table(columns, rows)
    manifest = _Manifest(
        format="blocktalk-backup", version=1, made=timezone.now(), migrations=migrations, tables=tables
    )
    archive.writestr(_MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
    return sum(table.rows for table in tables.values())


def write_backup(path: Path, progress: Progress = silent) -> int:
    """The file appears only when it is whole and on the disk. Returns the number of rows."""
    if path.exists():
        raise InputError(str(path), "it already exists. Choose another name, or delete it first.")
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.touch(0o600)
        try:
            with partial.open("wb") as file:
                with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive, _snapshot():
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


def _read_manifest(archive: zipfile.ZipFile, name: str) -> _Manifest:
    if _MANIFEST not in archive.namelist():
        raise InputError(name, "this is not a Blocktalk backup.")
    manifest = msgspec.json.decode(archive.read(_MANIFEST), type=_Manifest)
    if manifest.version != 1 or set(manifest.migrations) - MigrationLoader(None).graph.nodes.keys():
        raise InputError(name, "a newer Blocktalk made this backup. Upgrade this one.")
    return manifest


def _load(archive: zipfile.ZipFile, table: str, model: type[Model], expected: _Table) -> None:
    """By plain SQL, since saving a model would stamp its dates afresh and write its parent's row twice."""
    by_name = {field.attname: field for field in model._meta.local_concrete_fields}
    fields, quote, rows = [by_name[column] for column in expected.columns], connection.ops.quote_name, 0
    names = ", ".join(quote(field.column or "") for field in fields)
    insert = f"INSERT INTO {quote(table)} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"

    def values(line: bytes) -> list[Any]:
        pairs = zip(fields, msgspec.json.decode(line), strict=True)
        decoded = ((f, f.to_python(v) if isinstance(f, BinaryField | DateTimeField) else v) for f, v in pairs)
        return [field.get_db_prep_save(value, connection) for field, value in decoded]

    with archive.open(f"{table}.jsonl") as file, connection.cursor() as cursor:
        while batch := [values(line) for line in islice(file, _BATCH)]:
            cursor.executemany(insert, batch)
            rows += len(batch)
    if rows != expected.rows:
        raise ValueError(f"{table} has {rows} rows of {expected.rows}")


def _clear(name: str, replace: bool) -> Path | None:
    """Drop our tables. Returns a backup of what they held, if that was anyone's."""
    models, kept = _models(applied_migrations()), None
    tables = [connection.ops.quote_name(table) for table in models]
    with connection.cursor() as cursor:
        if tables and connection.vendor == "postgresql":
            cursor.execute(f"LOCK TABLE {', '.join(tables)} IN EXCLUSIVE MODE")  # so no write misses that backup
        if models and (
            models["accounts_user"]._base_manager.exists() or models["corpus_game"]._base_manager.filter(demo=None)
        ):
            if not replace:
                raise UserError(f"This installation holds data. To put {name} in its place, add --replace.")
            kept = safety_backup("restore")
        for table in [*tables, MigrationRecorder.Migration._meta.db_table]:
            cursor.execute(f"DROP TABLE IF EXISTS {table}{' CASCADE' * (connection.vendor == 'postgresql')}")
    return kept


def _fill(archive: zipfile.ZipFile, manifest: _Manifest, progress: Progress) -> None:
    MigrationExecutor(connection).migrate(_leaves(manifest.migrations))
    models = {table: model for table, model in _models(manifest.migrations).items() if table not in _NOT_KEPT}
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")  # migrating made some immediate
    for done, (table, model) in enumerate(models.items()):
        progress("Restoring", done, len(models))
        _load(archive, table, model, manifest.tables[table])
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())


def _leaves(migrations: Migrations) -> Migrations:
    """Each app's last. Naming an earlier one as well would undo those after it."""
    return list({app: (app, name) for app, name in sorted(migrations)}.values())


def restore_backup(path: Path, *, replace: bool, progress: Progress = silent) -> tuple[datetime, Path | None]:
    """All or nothing. Returns when the backup was made, and where the data that it replaced was put."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = _read_manifest(archive, str(path))
            # SQLite changes a schema inside a transaction only if foreign keys were switched off before it.
            with connection.constraint_checks_disabled(), transaction.atomic():
                kept = _clear(str(path), replace)
                _fill(archive, manifest, progress)
    except OSError as error:
        raise InputError(str(path), f"it cannot be read ({error.strerror}).") from None
    except (*_DAMAGE, IntegrityError) as error:
        raise InputError(str(path), f"it is damaged, or is not a backup ({error}). Nothing was changed.") from None
    return manifest.made, kept
