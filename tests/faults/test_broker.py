"""Which broker Celery uses, and whom it trusts."""

import pytest

from tests.faults.installations import ONE_MACHINE, health
from tests.parser_worker.site.test_serve import QUEUE_PARSE, refusal
from tests.server import Server
from tests.services import Redis, TLSRedis, wait_for

WAKE_AND_CHECK = """
from django.test import Client
from annotator.jobs.queueing import wake
wake("quick")
print(Client().get("/healthz").json()["broker"])
"""
DONE = "from annotator.jobs.models import Job; print(Job.objects.filter(state='done').count())"


@pytest.fixture(scope="module")
def broker():
    with TLSRedis() as started:
        yield started


@pytest.mark.parametrize(
    ("host", "options", "trusted"),
    [
        ("127.0.0.1", "", False),
        ("127.0.0.1", "?ssl_ca_certs={}", True),
        ("localhost", "?ssl_ca_certs={}", False),
        ("127.0.0.1", "?ssl_cert_reqs=CERT_NONE", True),
    ],
)
def test_celery_and_the_health_check_trust_the_same_certificates(broker, tmp_path, host, options, trusted):
    url = broker.url.replace("127.0.0.1", host) + options.format(broker.certificate)
    server = Server(tmp_path, DATABASE_URL="", REDIS_URL=url, BLOCKTALK_URL="")
    broker.connect().flushall()
    assert server.python(WAKE_AND_CHECK) == ("ok" if trusted else "unreachable")
    assert bool(broker.connect().keys()) == trusted


def test_a_worker_takes_jobs_over_tls(broker, tmp_path):
    with Server(tmp_path, DATABASE_URL="", REDIS_URL=f"{broker.url}?ssl_ca_certs={broker.certificate}") as server:
        server.python(QUEUE_PARSE)
        wait_for(lambda: server.python(DONE) == "1")
        assert health(server)[0] == 200


def test_an_unknown_demand_on_certificates_gives_one_line(broker, tmp_path):
    server = Server(tmp_path, DATABASE_URL="", REDIS_URL=f"{broker.url}?ssl_cert_reqs=maybe")
    assert refusal(server, "check") == "In REDIS_URL, ssl_cert_reqs must be required or none."


def test_another_projects_celery_variables_are_ignored(tmp_path):
    with Redis() as theirs:
        names = ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND")
        stray = {f"CELERY_{name}": theirs.url for name in names}
        stray |= {"CELERY_LOADER": "their.Loader", "CELERY_CONFIG_MODULE": "their.settings"}
        watcher = theirs.connect()
        connections = watcher.info()["total_connections_received"]
        with Server(tmp_path, **ONE_MACHINE, **stray) as server:
            server.python(QUEUE_PARSE)
            wait_for(lambda: server.python(DONE) == "1")
        assert watcher.info()["total_connections_received"] == connections
