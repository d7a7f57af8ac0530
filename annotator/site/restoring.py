"""Putting a backup in place, as its own migrations left it, and then migrating it."""

import zipfile
import zlib
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import IntegrityError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import BinaryField, DateTimeField, Field, Model

from annotator.errors import InputError, UserError
from annotator.progress import Progress, silent
from annotator.site.backups import (
    BATCH,
    MANIFEST,
    NOT_KEPT,
    Manifest,
    Migrations,
    Table,
    applied_migrations,
    models_by_table,
    safety_backup,
)
from annotator.site.migrating import (
    all_or_nothing,
    between_migrations,
    discard_unfinished_start,
    drop_tables,
)
from annotator.site.presence import require_nobody
from annotator.site.text_checks import storable

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    ValueError,
    ValidationError,
    msgspec.MsgspecError,
)


def _read_manifest(archive: zipfile.ZipFile, name: str) -> Manifest:
    if MANIFEST not in archive.namelist():
        raise InputError(name, "this is not a Blocktalk backup.")
    manifest = msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
    if manifest.version != 1 or set(manifest.migrations) - MigrationLoader(None).graph.nodes.keys():
        raise InputError(name, "a newer Blocktalk made this backup. Upgrade this one.")
    return manifest


def _for_database(field: "Field[Any, Any]", value: Any) -> Any:
    if isinstance(field, BinaryField | DateTimeField):
        value = field.to_python(value)
    return field.get_db_prep_save(storable(field, value), connection)


def _load(archive: zipfile.ZipFile, table: str, model: type[Model], expected: Table) -> None:
    """By plain SQL: saving a model would stamp its dates afresh and write its parent twice."""
    by_name = {field.attname: field for field in model._meta.local_concrete_fields}
    fields = [by_name[column] for column in expected.columns]
    quote = connection.ops.quote_name
    names = ", ".join(quote(field.column or "") for field in fields)
    blanks = ", ".join("%s" for _ in fields)
    insert = f"INSERT INTO {quote(table)} ({names}) VALUES ({blanks})"

    def values(line: bytes) -> list[Any]:
        pairs = zip(fields, msgspec.json.decode(line), strict=True)
        return [_for_database(field, value) for field, value in pairs]

    rows = 0
    with archive.open(f"{table}.jsonl") as file, connection.cursor() as cursor:
        while batch := [values(line) for line in islice(file, BATCH)]:
            cursor.executemany(insert, batch)
            rows += len(batch)
    if rows != expected.rows:
        raise ValueError(f"{table} has {rows} rows of {expected.rows}")


def _holds_data(models: dict[str, type[Model]]) -> bool:
    users = models["accounts_user"]._base_manager
    real_games = models["corpus_game"]._base_manager.filter(demo=None)
    return users.exists() or real_games.exists()


def _clear(name: str, replace: bool) -> Path | None:
    """Drop our tables. Returns a backup of what they held, if that was anyone's."""
    discard_unfinished_start()
    models = models_by_table(applied_migrations())
    if models and connection.vendor == "postgresql":  # so that no write misses that backup
        tables = ", ".join(map(connection.ops.quote_name, models))
        with connection.cursor() as cursor:
            cursor.execute(f"LOCK TABLE {tables} IN EXCLUSIVE MODE")
    kept = None
    if models and _holds_data(models):
        if not replace:
            raise UserError(
                f"This installation holds data. To put {name} in its place, add --replace."
            )
        kept = safety_backup("restore")
    drop_tables(models)
    return kept


def _fill(archive: zipfile.ZipFile, manifest: Manifest, progress: Progress) -> None:
    MigrationExecutor(connection, between_migrations).migrate(_leaves(manifest.migrations))
    every = models_by_table(manifest.migrations)
    models = {table: model for table, model in every.items() if table not in NOT_KEPT}
    for done, (table, model) in enumerate(models.items()):
        progress("Restoring", done, len(models))
        _load(archive, table, model, manifest.tables[table])
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)


def _upgrade() -> None:
    executor = MigrationExecutor(connection, between_migrations)
    executor.migrate(executor.loader.graph.leaf_nodes())


def _leaves(migrations: Migrations) -> Migrations:
    """Each app's last. Naming an earlier one as well would undo those after it."""
    return list({app: (app, name) for app, name in sorted(migrations)}.values())


def restore_backup(
    path: Path, *, replace: bool, progress: Progress = silent
) -> tuple[datetime, Path | None]:
    """All or nothing. Returns when the backup was made, and where the replaced data was put."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = _read_manifest(archive, str(path))
            require_nobody(progress)
            with all_or_nothing():
                kept = _clear(str(path), replace)
                _fill(archive, manifest, progress)
                _upgrade()
    except OSError as error:
        raise InputError(str(path), f"it cannot be read ({error.strerror}).") from None
    except (*_DAMAGE, IntegrityError) as error:
        fault = f"it is damaged, or is not a backup ({error}). Nothing was changed."
        raise InputError(str(path), fault) from None
    return manifest.made, kept
