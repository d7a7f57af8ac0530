"""A stand-in for a chat endpoint, on loopback, and the ways in which real services answer."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from parser_worker.ml.chat.pace import pace_of

KEY = "sk-0perat0rs-s3cret-1234"
USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}


def reply(text, finish="stop", usage=USAGE, **message):
    choice = {"message": {"content": text, **message}, "finish_reason": finish}
    return {"body": json.dumps({"model": "stand-in-0613", "choices": [choice], "usage": usage})}


def error(status, message, code=None, param=None, **more):
    return {"status": status, "body": json.dumps({"error": {"message": message, "code": code, "param": param}})} | more


def prompt_of(request):
    return request["messages"][0]["content"]


def reasoning_model(request):
    """As OpenAI's answer. It thinks for 900 tokens."""
    if "max_tokens" in request:
        said = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
        return error(400, said, "unsupported_parameter", "max_tokens")
    if request.get("temperature", 1) != 1:
        said = "Unsupported value: 'temperature' does not support 0 with this model. Only the default (1) is supported."
        return error(400, said, "unsupported_value", "temperature")
    written = min(910, request["max_completion_tokens"])
    details = {"reasoning_tokens": min(900, written)}
    usage = {"prompt_tokens": 100, "completion_tokens": written, "completion_tokens_details": details}
    return reply("now a red one", usage=usage) if written == 910 else reply("", "length", usage)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.asked.append({"path": self.path, "headers": self.headers, "at": time.monotonic()} | body)
            number = len(server.asked)
            step = server.script.pop(0) if server.script else None
        step = step or server.behave(body) or reply(f"reply {number}")
        data = step.get("body", "").encode()
        time.sleep(step.get("delay", 0))
        self.send_response(step.get("status", 200))
        for name, value in ({"Content-Length": len(data)} | step.get("headers", {})).items():
            self.send_header(name, value)
        self.end_headers()
        for _ in range(step.get("trickle", 0)):
            self.wfile.write(b" ")
            time.sleep(0.1)
        self.wfile.write(data[: step.get("cut")])

    def log_message(self, *_):
        pass


class ChatServer(ThreadingHTTPServer):
    """Plays the steps in `script`, then asks `behave`, and otherwise answers well. `asked` keeps the requests."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.asked, self.url = [], [], f"http://127.0.0.1:{self.server_port}/v1"
        self.behave, self.lock = lambda request: None, threading.Lock()

    def handle_error(self, *_):
        """A client that has timed out is gone."""


@contextmanager
def serving():
    with ChatServer() as started:
        pace_of.cache_clear()  # an earlier server on this port may have asked for a long pause
        threading.Thread(target=started.serve_forever, args=[0.01], daemon=True).start()
        yield started
        started.shutdown()


@pytest.fixture
def server(monkeypatch):
    """The default endpoint. It is asked one request at a time, so that a script keeps its order."""
    with serving() as started:
        for name, value in {"URL": started.url, "KEY": KEY, "PER_MINUTE": "600000", "CONCURRENCY": "1"}.items():
            monkeypatch.setenv(f"BLOCKTALK_CHAT_{name}", value)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.001)
        monkeypatch.setattr("parser_worker.ml.chat.transport.RATE_WINDOW", 0.01)
        yield started
