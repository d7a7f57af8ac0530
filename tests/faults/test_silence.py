"""The setting for how long a silent worker is waited for."""

import pytest

from tests.server import Server

ALIVE = """
from datetime import timedelta
from django.utils import timezone
from annotator.jobs.models import Worker
Worker.objects.create(name="quiet", heartbeat=timezone.now() - timedelta(seconds=10))
print(Worker.objects.alive().count())
"""


@pytest.mark.parametrize(("seconds", "alive"), [("", "1"), ("8", "0")])
def test_a_worker_is_taken_for_dead_after_the_set_time(tmp_path, seconds, alive):
    server = Server(tmp_path, DATABASE_URL="", BLOCKTALK_SILENCE_SECONDS=seconds)
    server.copy_used_home()
    assert server.python(ALIVE) == alive
