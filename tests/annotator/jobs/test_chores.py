import os
import time
from datetime import timedelta

from django.contrib.sessions.models import Session
from django.core.files import locks
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from annotator.jobs.chores import do_chores
from annotator.jobs.models import REMEMBERED, Job
from annotator.storage.models import Chunk, StoredFile
from tests.annotator.jobs.test_running import status
from tests.annotator.library.test_importing import upload
from tests.factories import run_jobs
from tests.server import Server, wait_for

EXPIRED = """
from django.contrib.sessions.models import Session
Session.objects.create(session_key="old", expire_date="2020-01-01T00:00Z")
"""
SESSIONS = "from django.contrib.sessions.models import Session; print(Session.objects.count())"


def test_an_upload_goes_once_no_import_needs_it(manager):
    long_ago = timezone.now() - REMEMBERED - timedelta(hours=1)
    for name in ("old.json", "recent.json"):
        upload(manager, {name: b"["})
    old, recent = run_jobs()
    upload(manager, {"waiting.json": b"["})
    waiting = Job.objects.get(state="queued")
    for name in ("uploads/study-1", "weights/parser.onnx"):
        default_storage.save(name, ContentFile(b"x"))
    StoredFile.objects.update(created=long_ago)
    Job.objects.filter(pk=old.pk).update(finished=long_ago)
    default_storage.save("uploads/study-2", ContentFile(b"x"))

    do_chores()
    needed = {job.arguments["uploads"][0][0] for job in (recent, waiting)}
    assert set(Chunk.objects.values_list("file__name", flat=True)) == {
        *needed,
        "uploads/study-2",
        "weights/parser.onnx",
    }
    assert "upload them again" in status(manager, old, "retry")["error"]["message"]
    assert status(manager, old)["state"] == "failed"
    assert status(manager, recent, "retry")["state"] == "queued"


def test_only_expired_sessions_go(db):
    for days in (-1, 1):
        Session.objects.create(session_key=str(days), expire_date=timezone.now() + timedelta(days=days))
    do_chores()
    assert Session.objects.get().session_key == "1"


def test_only_abandoned_files_go(db, settings, tmp_path):
    settings.HOME = tmp_path
    kept = {
        "backups/whole.zip": b"PK",
        "backups/.writing.zip.2.partial": b"PK",
        "backups/.just-made.zip.3.partial": b"",
        "backups/.not-ours.4.partial": b"text",
        "scratch/in-use/0": b"x",
    }
    for name, content in (kept | {"backups/.killed.zip.1.partial": b"PK", "scratch/killed/0": b"x"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    os.utime(tmp_path / "scratch/killed", (0, time.time() - 2 * 24 * 3600))
    with (tmp_path / "backups/.writing.zip.2.partial").open("ab") as writing:
        locks.lock(writing, locks.LOCK_EX)
        do_chores()
    assert {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*") if path.is_file()} == kept.keys()


def test_a_worker_clears_when_it_starts(tmp_path):
    server = Server(tmp_path)
    server.copy_used_home()
    server.run("corpus_stats")
    server.python(EXPIRED)
    with server:
        assert wait_for(lambda: server.python(SESSIONS) == "0")
