"""Backups that are killed, and restores that come too early."""

import platform

import pytest

from tests.faults.installations import ONE_MACHINE, SHORT_SILENCE
from tests.faults.test_migrating import USERS, killed
from tests.installations.make import FOLDER
from tests.parser_worker.site.test_serve import refusal
from tests.server import Server, new_database
from tests.services import PgBouncer, wait_for

RESTORE = ("restore", FOLDER / "0.1.0.zip", "--replace")


@pytest.fixture(params=["one machine", "team"])
def hosts(request, tmp_path):
    """Where processes run, and where the restore is tried. A team's hosts share only a pooled database."""
    if request.param == "one machine":
        yield [Server(tmp_path, "--no-worker", **ONE_MACHINE)] * 2
        return
    postgres = request.getfixturevalue("postgres")
    with PgBouncer(postgres) as pooler:
        url = pooler.through(new_database(postgres.url))
        environment = {"DATABASE_URL": url, "REDIS_URL": "", **SHORT_SILENCE}
        yield [Server(tmp_path / name, "--no-worker", **environment) for name in "ab"]


def test_nothing_is_restored_under_a_server_or_a_worker(hosts):
    host, other = hosts
    url = host.environment["DATABASE_URL"]
    with host:
        assert "in use by a server" in refusal(other, *RESTORE)
    worker = host.start("worker")
    try:
        wait_for(lambda: "waiting for jobs" in host.output)
        line = refusal(other, *RESTORE)
    finally:
        worker.kill()
        worker.wait()
    assert (f"in use by a worker on {platform.node()} (process {worker.pid})." if url else "a worker") in line
    assert other.python(USERS) == "0"
    other.run(*RESTORE)
    assert other.python(USERS) == "1"


def test_the_next_backup_clears_what_a_killed_one_left(tmp_path):
    server = Server(tmp_path / "home", **ONE_MACHINE)
    server.copy_used_home()
    folder = tmp_path / "backups"
    killed(server, f"from pathlib import Path; backup(Path({str(folder / 'monday.zip')!r}))")
    [left] = folder.iterdir()
    assert left.stat().st_size > 0
    server.run("backup", folder / "tuesday.zip")
    assert [path.name for path in folder.iterdir()] == ["tuesday.zip"]
