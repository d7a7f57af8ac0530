"""Limits on requests, the health check and the logs."""

import json
import logging
import subprocess
import sys

import pytest
from django.core.cache import cache
from django.test import Client

from annotator.jobs.models import Worker
from annotator.limits import MAX_BODY_BYTES, MAX_UPLOAD_BYTES
from annotator.site import guards
from annotator.site.logs import JSONFormatter
from tests.factories import client_for, make_member
from tests.server import ROOT, Server, free_port

STUDIES = "/api/v1/projects/main/studies/"


@pytest.fixture
def three_a_minute(settings, monkeypatch):
    settings.REQUESTS_PER_MINUTE = 3
    cache.clear()
    monkeypatch.setattr(guards, "_now", lambda: 45.0)


def test_the_rate_is_limited_for_each_person(manager, three_a_minute, monkeypatch):
    client, colleague = client_for(manager), client_for(make_member(manager.project, "manager"))
    assert [client.get(address).status_code for address in [STUDIES, "/p/main/"] * 2] == [200, 200, 200, 429]
    refused = client.get(STUDIES)
    assert (refused.json()["error"]["code"], refused["Retry-After"]) == ("throttled", "15")
    assert colleague.get(STUDIES).status_code == 200
    monkeypatch.setattr(guards, "_now", lambda: 60.0)
    assert client.get(STUDIES).status_code == 200


def test_the_rate_of_strangers_is_limited_for_each_address(db, three_a_minute):
    assert [Client().get("/sign-in/").status_code for _ in range(4)] == [200, 200, 200, 429]
    assert Client(REMOTE_ADDR="127.0.0.2").get("/sign-in/").status_code == 200


@pytest.mark.parametrize(
    ("kind", "limit"), [("application/json", MAX_BODY_BYTES), ("multipart/form-data", MAX_UPLOAD_BYTES)]
)
def test_a_request_that_is_too_large_is_refused_unread(manager, kind, limit):
    response = client_for(manager).generic("POST", STUDIES, b"{}", kind, CONTENT_LENGTH=str(limit + 1))
    assert (response.status_code, response.json()["error"]["code"]) == (413, "too_large")


def test_health_covers_the_database_the_broker_and_the_workers(db, settings):
    assert Client(headers={"Host": "backend-1:8001"}).get("/healthz").json() == {
        "database": "ok",
        "broker": "ok",
        "disk": "ok",
        "workers": 0,
    }
    assert [Client().get(address).status_code for address in ("/healthz", "/healthz?all")] == [200, 503]
    Worker.objects.create(name="one")
    assert Client().get("/healthz?all").status_code == 200
    settings.CELERY_BROKER_URL = f"redis://127.0.0.1:{free_port()}"
    response = Client().get("/healthz?all")
    assert (response.status_code, response.json()["broker"]) == (503, "unreachable")


@pytest.mark.parametrize(
    "text",
    [
        "Forbidden: /lab/join/SECRET-secret_1/",
        "/crowd/SECRETsecret/?PROLIFIC_PID=1",
        "/reset/MQ/abc-SECRET/",
        "Authorization: Bearer SECRET",
        "Cannot connect to redis://:SECRET@broker:6379/0",
        "postgres://me:S@SECRET@db/name",
        "host=db password=SECRET",
        "the key sk-SECRET-1 is wrong",
    ],
)
def test_a_log_line_is_json_and_holds_no_secret(text, monkeypatch):
    monkeypatch.setenv("BLOCKTALK_CHAT_KEY", "sk-SECRET-1")
    record = logging.LogRecord("x", logging.ERROR, "", 1, "%s\nmore", (text,), (ValueError, ValueError(text), None))
    [line] = JSONFormatter().format(record).splitlines()
    assert "SECRET" not in line
    assert "[secret]" in json.loads(line)["exception"]


def test_the_deployment_check_is_clean(tmp_path):
    environment = Server(tmp_path, BLOCKTALK_URL="https://lab.example/blocktalk").environment
    command = [sys.executable, "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("name", ["DATABASE_URL", "BLOCKTALK_PROXIES", "BLOCKTALK_SILENCE_SECONDS"])
def test_a_bad_setting_gives_one_line(tmp_path, name):
    with pytest.raises(AssertionError, match=rf"^{name} must be "):
        Server(tmp_path, **{"DATABASE_URL": "", name: "nonsense"}).run("check")
