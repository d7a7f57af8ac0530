"""SQLite and the file broker, under load and under faults."""

import subprocess

import pytest

from tests.faults import scenarios
from tests.faults.crowd import Crowd
from tests.faults.installations import ONE_MACHINE, health, one_machine
from tests.server import Server, new_database
from tests.services import Postgres, program, wait_for


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    with one_machine(tmp_path_factory.mktemp("home")) as started:
        yield started


def test_fifty_evaluators_at_once_never_exceed_the_overlap(installation):
    scenarios.fifty_at_once(installation)


def test_a_backup_taken_during_work_moves_to_postgresql_where_work_goes_on(installation, tmp_path):
    with Postgres() as database:
        moved = Server(tmp_path / "moved", "--no-worker", DATABASE_URL=new_database(database.url))
        crowd = scenarios.backup_while_working(installation, tmp_path / "backup.zip", moved)
        with moved:
            crowd.servers, before = [moved], len(crowd.stored(moved)["judgments"])
            crowd.evaluate(crowd.scene["evaluators"][0])
            assert len(crowd.stored(moved)["judgments"]) > before


def test_kills_lose_nothing(installation):
    print(installation.suffer(Crowd(installation.webs)))


@pytest.fixture
def small_disk(tmp_path):
    """A folder that is a 60 MB disk for commands run through the launcher. Nothing else sees the mount."""
    (disk := tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=60m none "$0" && echo mounted && exec cat'
    command = [program("unshare"), "--map-root-user", "--mount", "sh", "-c", script, disk]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("This system does not let a process mount a disk of its own.")
        yield (
            disk,
            [program("nsenter"), f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials", "--wd=."],
        )


def test_a_full_disk_refuses_writes_and_loses_none(small_disk, tmp_path):
    disk, launcher = small_disk
    server = Server(tmp_path / "log", BLOCKTALK_HOME=str(disk), **ONE_MACHINE)
    server.launcher = launcher
    with server:
        crowd = Crowd([server])
        with crowd.at_work():
            # The write-ahead log is used again from its start once it has grown, so it is emptied first.
            server.python(
                "from django.db import connection as c; c.cursor().execute('PRAGMA wal_checkpoint(TRUNCATE)')"
            )
            assert crowd.start_job(200)
            subprocess.run([*launcher, "dd", "if=/dev/zero", f"of={disk}/filler", "bs=4k"], capture_output=True)
            wait_for(lambda: len(crowd.outages) > 20)
            status, found = health(server)
            assert (status, found["disk"]) == (503, "full")
            subprocess.run([*launcher, "rm", disk / "filler"], check=True)
        crowd.wait_for_jobs()
        crowd.check()
        assert health(server)[1]["disk"] == "ok"
        assert set(crowd.outages) == {503}
        assert "disk is full" in server.output


def test_a_full_disk_for_temporary_files_alone_raises_the_alarm(small_disk, tmp_path):
    disk, launcher = small_disk
    server = Server(tmp_path / "home", TMPDIR=str(disk), **ONE_MACHINE)
    server.launcher = launcher
    with server:
        wait_for(lambda: health(server)[0] == 200)
        subprocess.run([*launcher, "fallocate", "--length=55M", disk / "filler"], check=True)
        assert health(server) == (503, {"database": "ok", "broker": "ok", "disk": "full", "workers": 1})
        assert server.is_ready()
