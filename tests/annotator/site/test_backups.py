import json
import zipfile

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from annotator.accounts.models import User
from annotator.errors import UserError
from annotator.site.database import prepare_database
from tests.factories import make_member, make_project
from tests.study_factories import judge_all, make_study


def everything():
    models = (model for model in apps.get_models(include_auto_created=True) if model._meta.label != "sessions.Session")
    return {model._meta.label: list(model.objects.order_by("pk").values()) for model in models}


@pytest.fixture
def backup(transactional_db, tmp_path, settings):
    settings.HOME = tmp_path
    project = make_project("main")
    judge_all(make_study(project, count=2, games=1), make_member(project, "manager"), comment='naïve 🙂\n"x"')
    default_storage.save("file", ContentFile(bytes(range(256)) * 5000))
    call_command("backup", tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def rewritten(backup, name, change):
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(path := backup.with_name("changed.zip"), "w") as new:
        for each in old.namelist():
            new.writestr(each, change(old.read(each)) if each == name else old.read(each))
    return path


def test_restoring_is_whole_and_never_silently_overwrites(backup, tmp_path):
    saved = everything()
    User.objects.create(username="newcomer")
    with pytest.raises(CommandError, match="already exists"):
        call_command("backup", backup)
    with pytest.raises(CommandError, match="add --replace"):
        call_command("restore", backup)
    call_command("restore", backup, "--replace")
    assert everything() == saved
    assert User.objects.create(username="next").pk > saved["accounts.User"][-1]["id"]
    [kept] = (tmp_path / "backups").iterdir()
    assert b"newcomer" in zipfile.ZipFile(kept).read("accounts_user.jsonl")


def test_a_backup_that_cannot_be_used_changes_nothing(backup):
    def from_the_future(data):
        return json.dumps(json.loads(data) | {"migrations": [["corpus", "9999_later"]]})

    before, cut = everything(), backup.with_name("cut.zip")
    cut.write_bytes(backup.read_bytes()[:-100])
    for make, message in (
        (lambda: cut, "damaged"),
        (lambda: backup.with_name("absent.zip"), "cannot be read"),
        (lambda: rewritten(backup, "manifest.json", from_the_future), "a newer Blocktalk"),
        (lambda: rewritten(backup, "studies_judgment.jsonl", lambda data: data.split(b"\n")[0]), "1 rows of 2"),
    ):
        with pytest.raises(CommandError, match=message):
            call_command("restore", make(), "--replace")
        assert everything() == before


@pytest.mark.skipif(connection.vendor != "sqlite", reason="Only the embedded database is backed up by itself.")
def test_migrating_first_takes_a_backup_which_this_version_restores(backup, tmp_path):
    judgments = everything()["studies.Judgment"]
    call_command("migrate", "storage", "zero", verbosity=0)
    prepare_database()
    prepare_database()
    [older] = (tmp_path / "backups").iterdir()
    assert "storage_chunk.jsonl" not in zipfile.ZipFile(older).namelist()
    call_command("restore", older, "--replace")
    assert (everything()["studies.Judgment"], everything()["storage.Chunk"]) == (judgments, [])


def test_a_newer_versions_database_is_left_alone(db):
    MigrationRecorder(connection).record_applied("corpus", "9999_later")
    with pytest.raises(UserError, match="A newer Blocktalk has used this database"):
        prepare_database()
