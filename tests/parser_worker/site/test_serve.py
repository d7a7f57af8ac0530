"""`serve` and `worker` as processes."""

import http.client
import json
import os
import re
import signal
import socket
from contextlib import ExitStack
from importlib.metadata import version

import pytest

from tests.server import Server, wait_for
from tests.services import program

QUEUE_PARSE = """
from annotator.accounts.projects import first_project
from annotator.jobs.catalogue import TASKS
from annotator.jobs.queueing import enqueue
project = first_project()
arguments = {"games": [project.games.first().pk], "model": "bilstm"}
enqueue(TASKS["parse"], arguments, project=project, title="Parse", by=None)
"""
STATES = (
    "from annotator.jobs.models import *; print(*Job.objects.values_list('state', flat=True), Worker.objects.count())"
)
WORKER = "from annotator.jobs.models import *; print(Worker.objects.get())"


def get(server, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    return response, response.read()


def workers(server):
    return json.loads(get(server, "/lab/healthz")[1])["workers"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("home"), "--no-worker") as started:
        yield started


def test_pages_carry_a_strict_policy_and_static_files_are_compressed_and_cached(server):
    assert get(server, "/lab/")[0].headers["Location"] == "/lab/sign-in/?next=/lab/"
    page, html = get(server, "/lab/sign-in/")
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    plotly, _ = get(server, re.search(r'data-plotly="(/lab/[^"]+)"', html.decode())[1], **{"Accept-Encoding": "gzip"})
    assert (plotly.status, "immutable" in plotly.headers["Cache-Control"]) == (200, True)
    assert plotly.headers["Content-Encoding"] == "gzip"
    # A worker obeys the policy that came with its script, and not its page's.
    assert plotly.headers["Content-Security-Policy"] == page.headers["Content-Security-Policy"]


def test_a_job_that_was_queued_with_no_worker_and_a_lost_message_runs_when_one_starts(server):
    server.python(QUEUE_PARSE)
    for message in (server.home / "broker").iterdir():
        message.write_bytes(b"")  # as a worker finds one that is still being written
    assert server.python(STATES) == "queued 0"
    worker = server.start("worker")
    try:
        wait_for(lambda: workers(server) == 1 and server.python(STATES) == "done 1")
    finally:
        worker.terminate()
        worker.wait(30)
    assert server.python(STATES) == "done 0"


def test_a_crowds_idle_connections_do_not_keep_the_next_person_waiting(server):
    with ExitStack() as connections:
        # The first would be closed before a server that had run out of connections took another.
        idle, *_ = [connections.enter_context(socket.create_connection(("127.0.0.1", server.port))) for _ in range(150)]
        assert get(server, "/lab/sign-in/")[0].status == 200
        idle.sendall(b"GET /lab/sign-in/ HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert idle.recv(12) == b"HTTP/1.1 200"


def test_the_worker_goes_with_a_server_that_is_killed(server):
    process = server.start("serve", "--port", 0, fork=False)
    try:
        wait_for(lambda: workers(server) == 1)
    finally:
        process.kill()
        process.wait(30)
    assert wait_for(lambda: workers(server) == 0)


def test_ctrl_c_leaves_no_process(server):
    process = server.start("serve", "--port", 0, fork=False)
    try:
        wait_for(lambda: workers(server) == 1)
        worker = int(server.python(WORKER).split(":")[1])
    finally:
        process.send_signal(signal.SIGINT)
    assert process.wait(30) == 0
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def refusal(server, *arguments):
    with pytest.raises(AssertionError) as raised:
        server.run(*arguments)
    [line] = str(raised.value).partition("\nassert")[0].strip().splitlines()
    return line


def test_a_busy_port_gives_one_line(server):
    line = refusal(server, "serve", "--port", server.port)
    assert re.search(rf"Cannot listen on 127.0.0.1:{server.port} .*--port", line)


def test_an_unreachable_database_gives_one_line(tmp_path):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))  # and not listening
        server = Server(tmp_path, DATABASE_URL=f"postgres://a:secret@127.0.0.1:{reserved.getsockname()[1]}/b")
        line = refusal(server, "serve", "--port", 0)
    assert re.search(r"Cannot open the database: .*refused", line)
    assert "secret" not in line


@pytest.mark.parametrize(
    ("locked", "cause"),
    [(".", r"Cannot write to .*BLOCKTALK_HOME"), ("blocktalk.sqlite3", r"Cannot write to .*blocktalk\.sqlite3")],
)
def test_a_read_only_home_gives_one_line(tmp_path, locked, cause):
    server = Server(tmp_path, DATABASE_URL="")
    server.copy_used_home()
    if os.geteuid() == 0:  # who may otherwise write anywhere
        server.launcher = (program("setpriv"), "--bounding-set=-dac_override")
    (tmp_path / locked).chmod(0o500)
    assert re.search(cause, refusal(server, "serve", "--port", 0))


def test_the_command_lists_its_own_subcommands_and_version(server):
    listed = re.findall(r"^  (\w+)", server.run(), re.MULTILINE)
    assert {"serve", "import_corpus", "agreement"} <= set(listed)
    assert "flush" not in listed
    assert server.run("--version") == f"Blocktalk {version('blocktalk')}\n"
