"""Starts and upgrades that are killed, refused or pooled."""

import shutil
import signal
from ast import literal_eval
from contextlib import ExitStack

import psycopg
import pytest
from django.db.migrations.loader import MigrationLoader

from tests.installations.make import FOLDER
from tests.parser_worker.site.test_serve import refusal
from tests.server import ROOT, Server, new_database
from tests.services import PgBouncer

CUT_OFF = "from tests.faults.cut_off import *; "
# The tables and rows of release 0.1.0, as its backup holds them, and not yet migrated.
AS_RELEASED = f"""
from unittest.mock import patch
from django.core.management import call_command
with patch("annotator.site.restoring._upgrade"):
    call_command("restore", {str(FOLDER / "0.1.0.zip")!r})
"""
# A step that writes rows, and then one that alters their table.
ROWS_THEN_SCHEMA = """
from django.conf import settings
from annotator.site.database import prepare_database
settings.MIGRATION_MODULES = {"storage": "later"}
prepare_database()
from annotator.storage.models import Chunk
print(Chunk.objects.filter(file__name="new").count())
"""
STEP = """
from django.db import migrations, models
def add(apps, editor):
    apps.get_model("storage", "StoredFile").objects.create(name="new").chunks.create(data=b"x")
class Migration(migrations.Migration):
    dependencies = [("storage", {after!r})]
    operations = [{operation}]
"""
USERS = "from annotator.accounts.models import User; print(User.objects.filter(username='maya').count())"
STREAM = """
from django.contrib.auth.models import Permission
print(sum(1 for _ in Permission.objects.iterator(5)) == Permission.objects.count() > 5)
"""


def killed(server, code):
    assert server.start("shell", "-c", CUT_OFF + code).wait(120) == -signal.SIGKILL, server.output


def schema(server):
    return literal_eval(server.python(CUT_OFF + "schema()"))


def test_a_first_start_that_is_killed_leaves_nothing(empty):
    killed(empty, "start('corpus.0001')")
    assert schema(empty) == ({}, [])
    empty.run("corpus_stats")


def test_an_upgrade_that_is_killed_leaves_the_release_as_it_was(empty):
    empty.python(AS_RELEASED)
    before = schema(empty)
    assert ("site", "0001_initial") not in before[1]
    killed(empty, "start('site.0001')")
    assert schema(empty) == before
    empty.run("corpus_stats")
    assert empty.python(USERS) == "1"


@pytest.mark.parametrize(
    ("empty", "migration", "command"),
    [
        ("sqlite", "storage.0001_initial", ["corpus_stats"]),
        ("postgresql", "axes.0008_accessfailurelog", ["restore", FOLDER / "0.1.0.zip"]),
    ],
    indirect=["empty"],
)
def test_a_first_start_that_0_1_0_left_unrecorded_is_begun_again(empty, migration, command):
    killed(empty, f"start_as_0_1_0({migration!r})")
    tables, recorded = schema(empty)
    assert {"storage_chunk", "axes_accessfailurelog"} & set(tables)
    assert tuple(migration.split(".")) not in recorded
    empty.run(*command)


def test_every_migration_can_share_a_transaction():
    assert [key for key, migration in MigrationLoader(None).graph.nodes.items() if not migration.atomic] == []


def test_a_migration_can_alter_a_table_that_the_one_before_it_filled(postgres, tmp_path):
    later = shutil.copytree(ROOT / "annotator/storage/migrations", tmp_path / "later")
    [(_, last)] = MigrationLoader(None).graph.leaf_nodes("storage")
    field = 'migrations.AddField("chunk", "extra", models.IntegerField(null=True))'
    (later / "9001_rows.py").write_text(STEP.format(after=last, operation="migrations.RunPython(add)"))
    (later / "9002_field.py").write_text(STEP.format(after="9001_rows", operation=field))
    server = Server(tmp_path / "home", DATABASE_URL=new_database(postgres.url), PYTHONPATH=str(tmp_path))
    assert server.python(ROWS_THEN_SCHEMA) == "1"


@pytest.mark.parametrize(("taken", "command"), [("CREATE", ["migrate"]), ("ALL", ["restore", FOLDER / "0.1.0.zip"])])
def test_a_user_without_rights_on_the_schema_gets_one_line_whose_advice_works(postgres, tmp_path, taken, command):
    url, user = new_database(postgres.url), f"lacks_{taken.lower()}"
    server = Server(tmp_path, DATABASE_URL=url.replace("blocktalk@", f"{user}@"))
    with psycopg.connect(url, autocommit=True) as owner:
        owner.execute(f"CREATE USER {user}; REVOKE {taken} ON SCHEMA public FROM public")
        line = refusal(server, *command)
        assert f'The PostgreSQL user "{user}" lacks rights' in line
        owner.execute(line[line.index("GRANT") :])
    server.run("corpus_stats")


def test_commands_work_through_transaction_pooling_and_leave_no_lock(postgres, tmp_path):
    url = new_database(postgres.url)
    with PgBouncer(postgres) as pooler, psycopg.connect(url, autocommit=True) as direct:
        with ExitStack() as clients:  # so that the pool has several sessions to hand round
            for _ in range(3):
                clients.enter_context(psycopg.connect(pooler.through(url))).execute("SELECT 1")
        hosts = [Server(tmp_path / name, DATABASE_URL=pooler.through(url), REDIS_URL="") for name in "ab"]
        together = [host.start("corpus_stats") for host in hosts]
        try:
            assert [process.wait(120) for process in together] == [0, 0], [host.output for host in hosts]
        finally:
            for process in together:
                process.kill()
        assert direct.execute("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'").fetchone() == (0,)
        assert hosts[0].python(STREAM) == "True"
        hosts[0].run("backup", tmp_path / "backup.zip")
