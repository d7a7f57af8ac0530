"""Two web processes and two workers that share PostgreSQL and Redis and no disk."""

import psycopg
import pytest

from tests.faults import scenarios
from tests.faults.crowd import Crowd
from tests.faults.installations import ONE_MACHINE, team
from tests.server import Server
from tests.services import wait_for

PARTS = "from annotator.jobs.models import *; print(*Job.objects.exclude(parent=None).values_list('state', flat=True))"
HOLDERS = "SELECT count(DISTINCT worker_id) FROM jobs_job WHERE parent_id IS NOT NULL AND state = 'running'"


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    with team(tmp_path_factory.mktemp("hosts")) as started:
        yield started


def test_fifty_evaluators_at_once_never_exceed_the_overlap(installation):
    scenarios.fifty_at_once(installation)


def test_both_workers_share_a_large_job(installation):
    crowd = Crowd(installation.webs, evaluators=0, scenarios=1)
    with psycopg.connect(installation.webs[0].environment["DATABASE_URL"], autocommit=True) as database:
        assert crowd.start_job(600)
        wait_for(lambda: database.execute(HOLDERS).fetchone() == (2,))
    crowd.wait_for_jobs()
    assert installation.webs[0].python(PARTS) == "done done done"


def test_a_backup_taken_during_work_is_consistent(installation, tmp_path):
    scenarios.backup_while_working(installation, tmp_path / "backup.zip", Server(tmp_path / "copy", **ONE_MACHINE))


def test_kills_lose_nothing(installation):
    print(installation.suffer(Crowd(installation.webs)))
