import json
import threading
from itertools import pairwise

import pytest
from django.core.management import CommandError, call_command

from annotator.errors import UserError
from annotator.jobs.queueing import retry
from annotator.world.game import Message, Moment, Place, Pose
from evaluation.protocol.chat import DEFAULT_PROMPT
from evaluation.studies.opening import open_study
from evaluation.studies.study_files import copy_study
from parser_worker.ml.chat import endpoint
from parser_worker.ml.chat.prompt import fill_prompt
from tests.factories import client_for, make_games, run_jobs
from tests.parser_worker.ml.chat.chat_server import ChatServer, reply
from tests.study_factories import make_study

KEY = "sk-operators-secret"


@pytest.fixture
def server(monkeypatch):
    with ChatServer() as started:
        threading.Thread(target=started.serve_forever, args=[0.01], daemon=True).start()
        for name, value in {"URL": started.url, "KEY": KEY, "PER_MINUTE": "600000"}.items():
            monkeypatch.setenv(f"BLOCKTALK_CHAT_{name}", value)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr(endpoint, "FIRST_WAIT", 0.002)
        yield started
        started.shutdown()


@pytest.fixture
def study(project):
    return make_study(project, count=3, games=1, outputs={}, opened=False)


def add_chat(manager, study, query="", **fields):
    form = {"name": "talker", "model": "stand-in", "temperature": 0.5, "max_tokens": 40, "prompt": DEFAULT_PROMPT}
    return client_for(manager).post(f"/p/main/studies/{study.pk}/setup/chat/{query}", form | fields)


def texts(study):
    return sorted(study.candidates.filter(system="talker").values_list("text", flat=True))


def test_each_candidate_records_how_it_was_made_through_opening_and_copying(server, manager, study):
    add_chat(manager, study)
    assert [job.state for job in run_jobs()] == ["done"]
    first = server.asked[0]
    sent = [first[name] for name in ("path", "key", "model", "temperature", "max_tokens")]
    assert sent == ["/v1/chat/completions", f"Bearer {KEY}", "stand-in", 0.5, 40]
    open_study(study=study)
    download = client_for(manager).get(f"/p/main/studies/{copy_study(study=study).pk}/outputs.jsonl").text
    made = next(line for line in map(json.loads, download.splitlines()) if line["text"] == "reply 1")
    assert made["provenance"] == {
        "model": "stand-in",
        "served_by": "stand-in-0613",
        "temperature": 0.5,
        "max_tokens": 40,
        "prompt": DEFAULT_PROMPT,
        "sent": first["messages"][0]["content"],
    }
    assert KEY not in download
    assert server.url not in download


@pytest.mark.parametrize(
    "fault",
    [
        {"status": 429},
        {"status": 500, "body": "oops"},
        {"body": ""},
        {"body": "<html>"},
        {"body": '{"choices": []}'},
        reply(" "),
        reply(None),
        reply("half of this arrives") | {"cut": 30},
        reply("too late") | {"delay": 3},
    ],
)
def test_a_passing_fault_is_tried_again(server, manager, study, fault, monkeypatch):
    monkeypatch.setenv("BLOCKTALK_CHAT_TIMEOUT", "1.5")
    server.script = [fault]
    add_chat(manager, study)
    assert [job.state for job in run_jobs()] == ["done"]
    assert texts(study) == ["reply 2", "reply 3", "reply 4"]


def test_it_waits_as_told_and_backs_off(server, manager, study, monkeypatch):
    monkeypatch.setattr(endpoint, "FIRST_WAIT", 0.05)
    server.script = [{"status": 429, "headers": {"Retry-After": "1"}}, {"status": 503}, {"status": 503}]
    add_chat(manager, study)
    run_jobs()
    gaps = [after["at"] - before["at"] for before, after in pairwise(server.asked)]
    assert all(gap >= least for gap, least in zip(gaps, [1, 0.1, 0.2], strict=False))


def test_it_keeps_the_operators_pace(server, manager, study, monkeypatch):
    monkeypatch.setenv("BLOCKTALK_CHAT_PER_MINUTE", "120")
    add_chat(manager, study)
    began = endpoint.time.monotonic()
    run_jobs()
    assert server.asked[2]["at"] - began >= 1


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ([{"status": 500}] * 6, "failed 6 times in a row. The last time, it answered 500."),
        ([{"status": 401, "body": f"Wrong key {KEY[:9]}"}], "it answered 401 (check BLOCKTALK_CHAT_KEY)."),
        ([{"status": 404, "body": f"No such model for {KEY}"}], "it answered 404 (No such model for [key])."),
        ([{"status": 302, "headers": {"Location": "/elsewhere"}}], "it answered 302."),
        ([{"status": 429, "headers": {"Retry-After": "7200"}}], "a pause of 120 minutes"),
        ([reply("put a red", "length")], "cut off at the limit of tokens"),
        ([reply("")] * 6, "its reply was empty"),
    ],
)
def test_a_failed_job_says_why_and_resumes_where_it_stopped(server, manager, study, faults, message):
    server.script = [reply("kept"), *faults]
    add_chat(manager, study)
    [job] = run_jobs()
    assert job.state == "failed"
    assert message in job.message
    retry(job)
    assert [job.state for job in run_jobs()] == ["done"]
    assert [text.split()[0] for text in texts(study)] == ["kept", "reply", "reply"]
    assert len(server.asked) == 3 + len(faults)


def test_editing_the_prompt_asks_again_and_saving_it_unchanged_does_not(server, manager, study):
    for prompt, asked in (("Say: $world", 3), ("Say: $world", 3), ("Say $$5: $target", 6)):
        assert add_chat(manager, study, "?system=talker", prompt=prompt).status_code == 302
        run_jobs()
        assert len(server.asked) == asked
    assert texts(study) == ["reply 4", "reply 5", "reply 6"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"prompt": "$wrld"}, "placeholder $wrld"), ({"prompt": "5 $"}, "Write $$"), ({"name": "Human"}, "already has")],
)
def test_bad_settings_are_named(server, manager, study, fields, message):
    assert message in add_chat(manager, study, **fields).text
    assert run_jobs() == []


def test_with_no_endpoint_it_says_what_to_set(manager, study, monkeypatch):
    monkeypatch.delenv("BLOCKTALK_CHAT_URL", raising=False)
    assert "BLOCKTALK_CHAT_URL" in add_chat(manager, study).text
    assert run_jobs() == []


def test_the_command_resumes(server, project, tmp_path):
    [game], settings, out = make_games(project, 1, "val"), tmp_path / "chat.json", tmp_path / "out.jsonl"
    settings.write_text('{"model": "stand-in"}')
    arguments = ("generate", "--model", "chat", "--chat", settings, "--split", "val", "-o", out)
    server.script = [reply("one"), reply("two"), {"status": 400}]
    with pytest.raises(CommandError, match="answered 400"):
        call_command(*arguments)
    assert not out.exists()
    call_command("generate", "--model", "planner", *arguments[5:])  # which must leave the kept replies alone
    with (tmp_path / "out.jsonl.partial").open("ab") as journal:
        journal.write(b'\n{"text": "cut off in \xc3"')
    call_command(*arguments)
    lines = [json.loads(line) for line in out.read_text().splitlines()]
    assert [line["text"] for line in lines[:3]] == ["one", "two", "reply 4"]
    assert len(lines) == len(server.asked) - 1 == game.version.architect_messages
    assert sorted(path.name for path in tmp_path.iterdir()) == ["chat.json", "out.jsonl"]


@pytest.mark.parametrize(
    "url", ["127.0.0.1/v1", "http://", "http://127.0.0.1:port", "http://[", "http://127.0.0.1/a b"]
)
def test_a_mistyped_address_is_named(monkeypatch, url):
    monkeypatch.setenv("BLOCKTALK_CHAT_URL", url)
    with pytest.raises(UserError, match="BLOCKTALK_CHAT_URL must"):
        endpoint.Endpoint.from_environment(lambda: None)


def test_the_world_in_words_is_as_the_builder_faces():
    events = [Message("Architect", "costs $5"), Place("red", (1, 1, 0)), Place("green", (1, 1, 2))]
    target = {(0, 1, 0): "red", (0, 2, 0): "blue", (0, 3, 0): "blue"}
    prompt = fill_prompt("$dialogue\n$difference", Moment(events, target, Pose(0.5, 1, -3.5, 0, 0)))
    # Facing +z, +x is on the left.
    assert prompt.splitlines() == [
        "Architect: costs $5",
        "[The Builder places red at (-1, 1, 0), places green at (-1, 1, 2)]",
        "To remove: 1 green at (-1, 1, 2).",
        "To place: 2 blue at (-1, 2, 0), (-1, 3, 0).",
        "Of those, on the ground or touching a block now: 1 blue at (-1, 2, 0).",
    ]
