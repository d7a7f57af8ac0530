"""`serve` and `worker` as processes."""

import http.client
import re
import socket
from contextlib import ExitStack

import pytest

from tests.server import Server, wait_for

QUEUE_PARSE = """
from annotator.accounts.projects import first_project
from annotator.jobs.queueing import enqueue
project = first_project()
enqueue("parse", {"games": [project.games.first().pk], "model": "bilstm"}, project=project, title="Parse", by=None)
"""
STATES = (
    "from annotator.jobs.models import *; print(*Job.objects.values_list('state', flat=True), Worker.objects.count())"
)


def get(server, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    return response, response.read()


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


def test_a_job_that_was_queued_with_no_worker_and_a_lost_message_runs_when_one_starts(server):
    server.python(QUEUE_PARSE)
    for message in (server.home / "broker").iterdir():
        message.write_bytes(b"")  # as a worker finds one that is still being written
    assert server.python(STATES) == "queued 0"
    worker = server.start("worker")
    try:
        wait_for(lambda: server.python(STATES) == "done 1")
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


def test_a_busy_port_gives_one_line(server):
    with pytest.raises(AssertionError, match=rf"^CommandError: Cannot listen on 127.0.0.1:{server.port} .*--port"):
        server.run("serve", "--port", server.port)


def test_the_worker_goes_with_a_server_that_is_killed(server):
    process = server.start("serve", "--port", 0)
    try:
        wait_for(lambda: server.python(STATES).endswith("1"))
    finally:
        process.kill()
        process.wait(30)
    assert wait_for(lambda: server.python(STATES).endswith("0"))
