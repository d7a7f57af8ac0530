"""Another program holds the database's write lock for longer than a worker may be silent."""

import http.client
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

import psycopg

from annotator.site.lanes import THREADS
from tests.services import wait_for

SILENCE = 4
WRITERS = 2 * sum(THREADS.values())
CSRF = "c" * 32

# A second worker, with a job in hand. It does what a worker does to stay alive, and no more.
BUSY_WORKER = """
import time
from annotator.accounts.projects import first_project
from annotator.jobs.models import Worker
from annotator.jobs.pulse import Pulse
from annotator.site.presence import HEARTBEAT_SECONDS
worker = Worker.objects.create(name="busy")
first_project().jobs.create(title="Held", task="parse", queue="slow", state="running", worker=worker, run=1)
print("holding a job", flush=True)
pulse = Pulse(worker)
while True:
    pulse.beat()
    time.sleep(HEARTBEAT_SECONDS)
"""
THE_JOB = """
from annotator.jobs.models import Job
print(*Job.objects.filter(title="Held").values_list("state", "run", "crashes").get())
"""


@contextmanager
def lock_held(server):
    if url := server.environment["DATABASE_URL"]:
        with psycopg.connect(url) as connection:
            connection.execute("LOCK TABLE jobs_worker, django_session, axes_accessattempt IN EXCLUSIVE MODE")
            yield
    else:
        with closing(sqlite3.connect(server.home / "blocktalk.sqlite3", timeout=30)) as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield


def status(server, method, path, body=None):
    headers = {"Cookie": f"blocktalk_csrf={CSRF}", "Content-Type": "application/x-www-form-urlencoded"}
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)) as connection:
        connection.request(method, f"/lab{path}", body, headers)
        return connection.getresponse().status


def sign_in(server, number):
    """With no password. Its receipt is a write, and no time goes into hashing."""
    return status(server, "POST", "/sign-in/", f"csrfmiddlewaretoken={CSRF}&showing={number}&username=nobody")


def test_the_server_answers_and_no_living_worker_loses_its_job(empty):
    empty.environment["BLOCKTALK_SILENCE_SECONDS"] = str(SILENCE)
    with empty as server, ExitStack() as stack, ThreadPoolExecutor(WRITERS) as threads:
        busy = server.start("shell", "--no-imports", "-c", BUSY_WORKER)
        stack.callback(lambda: (busy.kill(), busy.wait()))
        wait_for(lambda: "holding a job" in server.output and status(server, "GET", "/healthz?all") == 200)
        with lock_held(server):
            writes = [threads.submit(sign_in, server, number) for number in range(WRITERS)]
            time.sleep(SILENCE + 1)
            assert status(server, "GET", "/healthz") == 200
            assert status(server, "GET", "/sign-in/") == 200
            assert status(server, "GET", "/p/main/") == 302
            assert not any(write.done() for write in writes)
        assert [write.result() for write in writes] == [200] * WRITERS
        time.sleep(SILENCE / 2)
        assert server.python(THE_JOB) == "running 1 0"
