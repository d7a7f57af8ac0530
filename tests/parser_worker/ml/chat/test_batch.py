"""Many requests at once."""

import threading
import time
from contextlib import closing

import pytest

from annotator.errors import UserError
from evaluation.protocol.chat import Settings
from parser_worker.ml.chat import transport
from parser_worker.ml.chat.batch import Batch
from parser_worker.ml.chat.client import Client
from tests.parser_worker.ml.chat.chat_server import error, prompt_of, reply


def saying(text):
    return [{"role": "user", "content": str(text)}]


def run(kept, count, tick=lambda is_paused: None):
    with closing(Client(Settings("model"))) as client:
        batch = Batch(client, kept.__setitem__, tick, saying("control"))
        batch.ask_all((number, saying(number)) for number in range(count))


def answered(kept):
    return {key: each.text for key, each in kept.items() if each.text}


def test_requests_run_together_and_each_reply_finds_its_prompt(server, monkeypatch):
    monkeypatch.setenv("BLOCKTALK_CHAT_CONCURRENCY", "3")
    together, kept = threading.Barrier(3, timeout=20), {}

    def behave(request):
        if prompt_of(request) != "0":
            together.wait()
        return reply(f"to {prompt_of(request)}")

    def tick(_):
        assert len(server.asked) - len(kept) <= 3

    server.behave = behave
    run(kept, 7, tick)
    assert answered(kept) == {number: f"to {number}" for number in range(7)}


def test_requests_that_run_together_share_one_rate_limit(server, monkeypatch):
    monkeypatch.setenv("BLOCKTALK_CHAT_CONCURRENCY", "6")
    monkeypatch.setenv("BLOCKTALK_CHAT_PER_MINUTE", "600")
    began = time.monotonic()
    run({}, 7)
    assert [each["at"] - began >= turn / 10 for turn, each in enumerate(server.asked)] == [True] * 7


@pytest.mark.parametrize("stopper", [KeyboardInterrupt, LookupError])
def test_a_cancelled_batch_keeps_what_was_on_its_way(server, monkeypatch, stopper):
    monkeypatch.setenv("BLOCKTALK_CHAT_CONCURRENCY", "3")
    cancelled, kept = threading.Event(), {}
    server.script = [reply("first")]
    server.behave = lambda request: cancelled.wait(20) and reply("late") | {"delay": 0.1}

    def tick(_):
        if len(server.asked) == 4:
            cancelled.set()
            raise stopper

    with pytest.raises(stopper):
        run(kept, 10, tick)
    assert answered(kept) == {0: "first", 1: "late", 2: "late", 3: "late"}
    assert len(server.asked) == 4


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "100"}])
def test_a_long_pause_is_shown_and_can_be_cancelled(server, monkeypatch, headers):
    monkeypatch.setattr(transport, "RATE_WINDOW", 1600)
    server.script = [{"status": 429, "headers": headers}]

    def tick(is_paused):
        if is_paused:
            raise LookupError

    with pytest.raises(LookupError):
        run({}, 3, tick)
    assert len(server.asked) == 1


def test_a_long_run_of_bad_prompts_does_not_stop_it(server):
    server.behave = lambda r: error(400, "Too long") if prompt_of(r) not in ("0", "44", "control") else None
    run(kept := {}, 45)
    assert answered(kept).keys() == {0, 44}
    assert {kept[number].reason for number in range(1, 44)} == {"it answered 400 (Too long)"}


@pytest.mark.parametrize("bad", [0, 1, 3])
def test_a_prompt_that_always_gets_a_5xx_is_skipped(server, bad):
    server.behave = lambda request: error(500, "Choked") if prompt_of(request) == str(bad) else None
    run(kept := {}, 4)
    assert (len(answered(kept)), kept[bad].reason) == (3, "it answered 500 (Choked)")


@pytest.mark.parametrize("count", [2, 99])
def test_an_endpoint_that_goes_down_stops_it_and_blames_no_prompt(server, count):
    server.script = [reply("fine")]
    server.behave = lambda request: {"status": 503}
    with pytest.raises(UserError, match="failed 6 times in a row"):
        run(kept := {}, count)
    assert (list(kept), len(server.asked)) == ([0], 1 + 6 + 6)


@pytest.mark.parametrize(("good", "count", "sent"), [(0, 99, 6), (0, 2, 3), (3, 99, 9)])
def test_a_400_for_every_prompt_stops_early_and_blames_none(server, good, count, sent):
    server.script = [reply("fine")] * good
    server.behave = lambda request: error(400, "top_k is not allowed")
    with pytest.raises(UserError, match=r"nor to a very short one\. The last time, it answered 400 \(top_k"):
        run(kept := {}, count)
    assert (list(kept), len(server.asked)) == (list(range(good)), sent)


@pytest.mark.parametrize(("good", "step"), [(0, error(400, "Too long")), (1, reply(None, refusal="No."))])
def test_it_also_stops_if_only_the_control_is_answered(server, good, step):
    server.script = [reply("fine")] * good
    server.behave = lambda request: None if prompt_of(request) == "control" else step
    with pytest.raises(UserError, match="20 prompts in a row, which have been skipped"):
        run(kept := {}, 99)
    assert len(kept.keys() - {None}) == good + 20
