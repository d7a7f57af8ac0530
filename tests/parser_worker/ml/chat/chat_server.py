"""A stand-in for a chat endpoint, on loopback."""

import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def reply(text, finish="stop"):
    body = {"model": "stand-in-0613", "choices": [{"message": {"content": text}, "finish_reason": finish}]}
    return {"body": json.dumps(body)}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.asked.append({"path": self.path, "key": self.headers["Authorization"], "at": time.monotonic()} | body)
        step = server.script.pop(0) if server.script else reply(f"reply {len(server.asked)}")
        data = step.get("body", "").encode()
        time.sleep(step.get("delay", 0))
        self.send_response(step.get("status", 200))
        for name, value in ({"Content-Length": len(data)} | step.get("headers", {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data[: step.get("cut")])

    def log_message(self, *_):
        pass


class ChatServer(ThreadingHTTPServer):
    """Plays the steps in `script`, and then answers well. `asked` keeps the requests."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.asked, self.url = [], [], f"http://127.0.0.1:{self.server_port}/v1"

    def handle_error(self, *_):
        """A client that has timed out is gone."""
