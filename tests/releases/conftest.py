import shutil

import pytest
from django.apps import apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction

from tests.releases.surface import RELEASES, recorded

# Restoring runs every migration, so a process does it once for each release and keeps the rows.
_restored = {}


def _models():
    return [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]


def _read_rows(cursor):
    for model in _models():
        table = connection.ops.quote_name(model._meta.db_table)
        cursor.execute(f"SELECT * FROM {table}")
        yield table, [connection.ops.quote_name(column[0]) for column in cursor.description], cursor.fetchall()


@transaction.atomic
def _write_rows(cursor, tables):
    for table, columns, rows in tables:
        cursor.execute(f"DELETE FROM {table}")
        blanks = ", ".join("%s" for _ in columns)
        cursor.executemany(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({blanks})", rows)
    for statement in connection.ops.sequence_reset_sql(no_style(), _models()):
        cursor.execute(statement)


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def token(release, transactional_db, tmp_path, monkeypatch):
    """A manager's, in the release's installation. The current folder has the release's files."""
    if release not in _restored:
        call_command("restore", release / "backup.zip")
        with connection.cursor() as cursor:
            _restored[release] = list(_read_rows(cursor))
    else:
        with connection.cursor() as cursor:
            _write_rows(cursor, _restored[release])
    shutil.copytree(release / "files", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return recorded(release, "stored")["token"]
