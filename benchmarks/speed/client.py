"""One person's connection to a server on this machine: kept alive, with cookies, and cheap beside what it times."""

import json
import select
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from typing import Any
from urllib.parse import urlencode

HOST = "127.0.0.1"


class RefusedError(Exception):
    def __init__(self, status: int, request: str, content: bytes) -> None:
        super().__init__(f"{request} was answered with {status}: {content[:300]!r}")
        self.status = status


class Client:
    def __init__(self, port: int, cookies: dict[str, str] | None = None, csrf_cookie: str = "") -> None:
        self.cookies = cookies or {}
        self._csrf_cookie = csrf_cookie
        self._connection = HTTPConnection(HOST, port, timeout=120)

    def send(self, method: str, path: str, body: bytes | None = None, kind: str = "application/json") -> bytes:
        """Redirects are not followed."""
        headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items()), "Content-Type": kind}
        if self._csrf_cookie in self.cookies:
            headers["X-CSRFToken"] = self.cookies[self._csrf_cookie]
        if self._connection.sock and select.select([self._connection.sock], [], [], 0)[0]:
            self.close()  # the server has closed an idle connection
        try:
            self._connection.request(method, path, body, headers)
            response = self._connection.getresponse()
            content = response.read()
        except OSError:
            self.close()
            raise
        for header in response.headers.get_all("Set-Cookie", []):
            self.cookies |= {name: cookie.coded_value for name, cookie in SimpleCookie(header).items()}
        if response.status >= 400:
            raise RefusedError(response.status, f"{method} {path}", content)
        return content

    def call(self, method: str, path: str, body: object = None) -> Any:
        content = self.send(method, path, None if body is None else json.dumps(body).encode())
        return json.loads(content) if content else None

    def submit_form(self, path: str, fields: dict[str, str]) -> None:
        self.send("POST", path, urlencode(fields).encode(), "application/x-www-form-urlencoded")

    def close(self) -> None:
        """The next request connects again."""
        self._connection.close()
