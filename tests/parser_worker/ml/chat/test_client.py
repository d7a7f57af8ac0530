"""One request at a time, against the ways in which services answer."""

import json
import subprocess
import sys
from contextlib import closing
from itertools import pairwise

import pytest

from annotator.errors import UserError
from annotator.site.logs import redact
from evaluation.protocol.chat import Settings, Usage
from parser_worker.ml.chat import transport
from parser_worker.ml.chat.client import Client
from parser_worker.ml.chat.endpoints import Endpoint
from parser_worker.ml.chat.replies import read_reply
from tests.parser_worker.ml.chat.chat_server import KEY, error, reasoning_model, reply, serving

HELLO = [{"role": "user", "content": "Hello"}]


def ask(times=1, **settings):
    with closing(Client(Settings("any-name", **settings))) as client:
        return [client.ask(HELLO) for _ in range(times)][-1]


def read(step):
    return read_reply(json.loads(step["body"]))


def test_an_older_server_gets_what_it_always_got(server):
    said = ask()
    assert (said.text, said.served_by, said.usage) == ("reply 1", "stand-in-0613", Usage(100, 10))
    [request] = server.asked
    headers = request.pop("headers")
    assert (headers["Authorization"], headers["User-Agent"][:9]) == (f"Bearer {KEY}", "Blocktalk")
    sent = {"model": "any-name", "messages": HELLO, "temperature": 0, "max_tokens": 200}
    assert request == {"path": "/v1/chat/completions", "at": request["at"], **sent}


def test_a_reasoning_model_is_learnt_once_whatever_its_name(server):
    server.behave = reasoning_model
    said = ask(times=3)
    assert (said.text, said.parameters) == ("now a red one", {"max_completion_tokens": 25_200})
    assert said.usage == Usage(100, 910, 900)
    assert len(server.asked) == 2 + 3


@pytest.mark.parametrize(
    ("cut", "whole"),
    [
        (reply("<think>so the", "length"), reply("<think>so then</think>go")),
        (reply("so the", "length"), reply("so then</think>go")),
        (reply(None, "length", reasoning_content="so the"), reply("go", reasoning_content="so then")),
        (reply("g", "length"), reply("go", usage={"prompt_tokens": 9, "completion_tokens": 1, "total_tokens": 500})),
    ],
)
def test_reasoning_gets_as_much_room_as_a_small_server_allows(server, cut, whole):
    too_large = error(400, "'max_tokens' or 'max_completion_tokens' is too large for a context of 8192")
    server.behave = lambda r: too_large if r["max_tokens"] > 8000 else whole if r["max_tokens"] > 900 else cut
    assert ask(times=2).text == "go"
    assert [each["max_tokens"] for each in server.asked] == [200, 25_200, 12_700, 6450, 6450]


@pytest.mark.parametrize("status", [413, 429])
def test_the_room_shrinks_to_fit_an_accounts_tokens_for_a_minute(server, status):
    too_large = error(status, "Request too large for this model on tokens per min (TPM): Limit 10000")
    server.behave = lambda r: too_large if r.get("max_completion_tokens", 0) > 9000 else reasoning_model(r)
    assert ask(times=2).parameters == {"max_completion_tokens": 6450}
    assert len(server.asked) == 4 + 2


def test_a_refusal_of_the_old_limit_need_not_name_the_new_one(server):
    server.script = [error(400, "Not with this model.", "unsupported_parameter", "max_tokens")]
    assert ask().parameters == {"temperature": 0, "max_completion_tokens": 25_200}


def test_a_model_that_has_reasoned_gets_room_when_it_is_cut_off_with_no_mark(server):
    server.script = [reply("easy</think>go"), reply("so the", "length"), reply("so then</think>stop")]
    assert ask(times=2).text == "stop"


def test_a_model_that_does_not_reason_is_held_to_its_limit(server):
    server.behave = lambda request: reply("on and", "length") if request["max_tokens"] == 200 else reply("on and on")
    said = ask(times=3)
    assert (said.text, "limit of tokens" in said.reason) == ("", True)
    assert [each["max_tokens"] for each in server.asked] == [200, 25_200, 200, 200]


def test_further_parameters_are_sent_as_they_are(server):
    server.behave = reasoning_model
    further = {"max_completion_tokens": 300, "temperature": None, "reasoning_effort": "low"}
    said = ask(parameters=further)
    assert (said.text, said.parameters) == ("", {"max_completion_tokens": 300, "reasoning_effort": "low"})
    with pytest.raises(UserError, match="does not support"):
        ask(parameters={"temperature": 0.2})


@pytest.mark.parametrize(
    "content",
    [
        "<think>red?\nno</think>\n\nput a blue",
        "red?\nno</think>put a blue",
        "<THINK></THINK> put a blue",
        "<think>a <think>b</think> c</think>put a blue",
        "put a blue<thinking>or not</thinking>",
        "[THINK]red?[/THINK]put a blue",
        "<|channel|>analysis<|message|>red?<|end|><|start|>assistant<|channel|>final<|message|>put a blue",
        [{"type": "text", "text": "put a "}, {"type": "text", "text": "blue"}],
        [{"type": "thinking", "thinking": [{"type": "text", "text": "red?"}]}, {"type": "text", "text": "put a blue"}],
        [{"type": "reasoning", "text": "red?"}, "put a blue"],
    ],
)
def test_only_the_answer_is_the_text(content):
    assert read(reply(content)).text == "put a blue"


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (reply("put a", "abort"), "broke off with the reason “abort”"),
        (reply("put a", "error"), "broke off with the reason “error”"),
        (reply("put a", "insufficient_system_resource"), "broke off"),
        (reply("put a", "length"), "cut off at the limit"),
        (reply("<think>put a"), "no answer after it"),
        (reply(None, refusal="I cannot help."), "refused (I cannot help)"),
        (reply([{"type": "refusal", "refusal": "No."}]), "refused (No)"),
        ({"body": '{"choices": [{"finish_reason": "content_filter"}]}'}, "content filter"),
        (error(200, "Upstream is down", 502), "reported an error (Upstream is down)"),
        ({"body": '{"choices": [{"message": {"content": "put"}, "error": {"message": "Lost"}}]}'}, "error (Lost)"),
        (error(400, "Too long.", "context_length_exceeded"), "400 (context_length_exceeded: Too long)"),
        ({"status": 400, "body": '[{"error": {"message": "Blocked"}}]'}, "400 (Blocked)"),
        (error(403, "Your input was flagged"), "403 (Your input was flagged)"),
        (error(429, "Request too large for this model"), "429 (Request too large"),
        ({"body": " " * (transport.MAX_REPLY_BYTES + 1)}, "too large"),
    ],
)
def test_a_prompt_that_fails_is_sent_once_and_keeps_its_reason(server, step, reason):
    server.script = [step]
    said = ask(reasoning_tokens=0)
    assert (said.text, len(server.asked)) == ("", 1)
    assert reason in said.reason


@pytest.mark.parametrize(
    ("step", "tries", "message"),
    [
        (error(429, "See your plan", "insufficient_quota"), 1, "no credit or quota left: it answered 429 (insuff"),
        (error(200, "See your plan", "insufficient_quota"), 1, "no credit or quota left"),
        (error(429, "Over", "project_spend_limit_exceeded"), 1, "no credit or quota left"),
        (error(401, f"Wrong key {KEY[:6]}"), 1, "it answered 401 (check BLOCKTALK_CHAT_KEY)."),
        ({"status": 403, "body": "<html><title>Blocked</title>"}, 1, "403 (Blocked). The cause may be a firewall"),
        (error(403, f"No right for {KEY[:12]}… or sk-***1234"), 1, "403 (No right for [key] or [key])"),
        (error(404, f"No such model for {KEY}"), 1, "it answered 404 (No such model for [key])."),
        (error(400, "Unknown: 'effort'", "unknown_parameter"), 1, "Unknown: 'effort'"),
        ({"status": 429, "headers": {"Retry-After": "7200"}}, 1, "a pause of 120 minutes"),
        ({"status": 503, "headers": {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}}, 1, "asks for a pause"),
        ({"status": 500}, 6, "failed 6 times in a row. The last time, it answered 500."),
        ({"status": 429}, 6, "lower BLOCKTALK_CHAT_PER_MINUTE"),
        ({"body": "<html>"}, 2, "sends no chat completions"),
    ],
)
def test_a_fault_that_every_prompt_would_meet_is_raised(server, step, tries, message):
    server.behave = lambda request: step
    with pytest.raises(UserError) as raised:
        ask()
    assert message in str(raised.value)
    assert len(server.asked) == tries


@pytest.mark.parametrize(
    "fault",
    [
        {"status": 429},
        error(429, "Half of this arrives") | {"cut": 9},
        {"status": 500, "body": "oops"},
        {"body": ""},
        {"body": '{"choices": []}'},
        reply(None),
        reply("half of this arrives") | {"cut": 30},
    ],
)
def test_a_passing_fault_is_tried_again(server, fault):
    server.script = [fault]
    assert ask().text == "reply 2"


@pytest.mark.parametrize("slow", [reply("too late") | {"delay": 3}, reply("too slow" + " " * 50) | {"trickle": 30}])
def test_a_reply_that_takes_too_long_is_asked_for_again(server, slow, monkeypatch):
    monkeypatch.setenv("BLOCKTALK_CHAT_TIMEOUT", "1")
    server.script = [slow]
    assert ask().text.startswith("reply ")  # on a busy machine, the second try may be too slow as well


def test_a_429_with_no_advice_outlasts_the_window(server, monkeypatch):
    monkeypatch.setattr(transport, "RATE_WINDOW", 0.5)
    server.behave = lambda request: {"status": 429} if server.asked[-1]["at"] - server.asked[0]["at"] < 0.5 else None
    assert ask().text.startswith("reply")


def test_it_waits_as_told_and_keeps_the_pace_in_retries_too(server, monkeypatch):
    monkeypatch.setenv("BLOCKTALK_CHAT_PER_MINUTE", "300")
    server.script = [{"status": 429, "headers": {"Retry-After": "0.6"}}, {"status": 503}, {"status": 503}]
    ask()
    gaps = [after["at"] - before["at"] for before, after in pairwise(server.asked)]
    assert gaps[0] >= 0.6
    assert sum(gaps) >= 1


def test_a_pause_that_the_official_client_turns_down_is_made(server, monkeypatch):
    monkeypatch.setattr("openai._base_client.MAX_RETRY_AFTER_DELAY", 0.5)
    server.script = [{"status": 429, "headers": {"Retry-After": "1"}}]
    assert ask().text == "reply 2"
    assert server.asked[1]["at"] - server.asked[0]["at"] >= 1


def test_nothing_comes_from_openais_variables_and_no_key_goes_elsewhere(server, monkeypatch):
    with serving() as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "ambient")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer ambient\nX-Mine: ambient")
        monkeypatch.setenv("BLOCKTALK_CHAT_LOCAL_URL", f"{server.url}/?api-version=1")
        server.script = [reply(f"It is {KEY}"), None, {"status": 307, "headers": {"Location": other.url}}]
        assert ask().text == "It is [key]"
        ask(endpoint="Local")
        with pytest.raises(UserError, match="follows no redirect"):
            ask()
        monkeypatch.delenv("BLOCKTALK_CHAT_URL")
        with pytest.raises(UserError, match=r"Name a chat endpoint\. Choose from local,"):
            ask()
        assert other.asked == []
    assert [each["headers"]["Authorization"] for each in server.asked] == [f"Bearer {KEY}", None, f"Bearer {KEY}"]
    assert not any("ambient" in str(each["headers"]) for each in server.asked)
    assert server.asked[1]["path"] == "/v1/chat/completions?api-version=1"


def test_no_endpoints_key_reaches_the_log(monkeypatch):
    monkeypatch.setenv("BLOCKTALK_CHAT_SECOND_KEY", KEY)
    assert redact(f"with {KEY}.") == "with [secret]."


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("URL", url) for url in ("127.0.0.1/v1", "http://", "http://127.0.0.1:port", "http://[", "http://a b")),
        ("CONCURRENCY", "0"),
        ("TIMEOUT", "long"),
    ],
)
def test_a_mistyped_variable_is_named(server, monkeypatch, name, value):
    monkeypatch.setenv(f"BLOCKTALK_CHAT_{name}", value)
    with pytest.raises(UserError, match=f"BLOCKTALK_CHAT_{name} must"):
        Endpoint.named("")


def test_starting_the_site_does_not_import_the_official_client():
    modules = "parser_worker.site.urls, annotator.jobs.worker, parser_worker.management.commands.generate"
    code = f"import sys, django; django.setup(); import {modules}; sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
