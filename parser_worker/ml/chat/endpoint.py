"""One request to a chat endpoint, with its pace, time-out and retries."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from http.client import HTTPException, HTTPResponse
from typing import Annotated, Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

import msgspec
import tenacity
from msgspec import Meta, Struct

from annotator.errors import UserError
from annotator.limits import MAX_OUTPUT
from annotator.predictors import UnusableReplyError
from annotator.text import UNPRINTABLE, mend_escapes
from evaluation.protocol.chat import Chat
from parser_worker.ml.chat.entry import NOT_SET_UP

ATTEMPTS = 6
FIRST_WAIT = 1.0  # seconds, doubled at each attempt
LONGEST_WAIT = 600
MAX_REPLY_BYTES = 4 * 2**20
LONGEST_MODEL = 200  # characters kept of the name that the endpoint gives


class _PassingError(UserError):
    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


class _EmptyError(_PassingError):
    pass


class _Message(Struct):
    content: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(Struct):
    choices: list[_Choice] = []
    model: str | None = None


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would carry the key to another address."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def _retry_after(header: str) -> float:
    with suppress(ValueError):
        return float(header)
    with suppress(ValueError):
        return parsedate_to_datetime(header).timestamp() - time.time()
    return 0


def _number(name: str, default: float) -> float:
    given = os.environ.get(name) or default
    try:
        return float(msgspec.convert(given, Annotated[float, Meta(gt=0, le=10**6)], strict=False))
    except msgspec.ValidationError:
        raise UserError(f"{name} must be a number above 0.") from None


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_server = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    is_plain = url.isascii() and url.isprintable() and " " not in url
    return has_server and is_plain and parts.scheme in ("http", "https")


@dataclass
class Endpoint:
    url: str = field(repr=False)
    key: str = field(repr=False)
    timeout: float
    per_minute: float
    tick: Callable[[], None]  # called while waiting, and may raise to cancel
    _next: float = 0

    @classmethod
    def from_environment(cls, tick: Callable[[], None]) -> "Endpoint":
        url, key = (os.environ.get(f"BLOCKTALK_CHAT_{name}", "").strip() for name in ("URL", "KEY"))
        if not url:
            raise UserError(NOT_SET_UP)
        if not _is_address(url):
            rule = "must start with https:// or http://, and be a valid address"
            raise UserError(f"BLOCKTALK_CHAT_URL {rule}.")
        if not (key.isascii() and key.isprintable()):
            raise UserError("BLOCKTALK_CHAT_KEY holds a character that no key has.")
        if "/chat/completions" not in url:
            url = f"{url.rstrip('/')}/chat/completions"
        timeout = _number("BLOCKTALK_CHAT_TIMEOUT", 60)
        return cls(url, key, timeout, _number("BLOCKTALK_CHAT_PER_MINUTE", 60), tick)

    def _sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            self.tick()
            time.sleep(min(left, 0.5))

    def _read(self, response: HTTPResponse, deadline: float) -> bytes:
        """A socket's time-out is for each piece, so a reply that trickles needs a deadline too."""
        body = b""
        while piece := response.read1(2**16):
            body += piece
            if time.monotonic() > deadline:
                raise TimeoutError
            if len(body) > MAX_REPLY_BYTES:
                raise UnusableReplyError("its reply is too large")
        return body

    def _refusal(self, error: HTTPError) -> UserError:
        with error:
            said = " ".join(error.read(2000).decode(errors="replace").split())
        said = said.replace(self.key or "\0", "[key]")[:300]
        if error.code in (401, 403):  # what it says of a wrong key often quotes a part of it
            said = "check BLOCKTALK_CHAT_KEY"
        cause = f"it answered {error.code} ({said})" if said else f"it answered {error.code}"
        if error.code not in (408, 409, 429) and error.code < 500:
            return UserError(f"The chat endpoint refused the request: {cause}.")
        if (wait := _retry_after(error.headers.get("Retry-After", ""))) > LONGEST_WAIT:
            pause = f"a pause of {wait / 60:.0f} minutes"
            return UserError(f"The chat endpoint asks for {pause}. Try again then.")
        return _PassingError(cause, wait)

    def _post(self, body: bytes) -> _Completion:
        self._sleep(self._next - time.monotonic())
        began = time.monotonic()
        self._next = began + 60 / self.per_minute
        headers = {"Content-Type": "application/json"}
        if self.key:
            headers["Authorization"] = f"Bearer {self.key}"
        request = Request(self.url, body, headers)
        try:
            try:
                with build_opener(_NoRedirects).open(request, timeout=self.timeout) as reply:
                    # A model may stop in the middle of an emoji, and the rest was paid for.
                    answer = self._read(reply, began + self.timeout).decode()
                    return msgspec.json.decode(mend_escapes(answer, " "), type=_Completion)
            except HTTPError as error:
                raise self._refusal(error) from None
        except (msgspec.DecodeError, UnicodeDecodeError, HTTPException):
            raise _PassingError("its reply was cut off, or is not a chat completion") from None
        except OSError as error:
            cause = getattr(error, "reason", error)
            if isinstance(cause, TimeoutError):
                raise _PassingError(f"it took over {self.timeout:g} s") from None
            raise _PassingError(f"no connection ({cause})") from None

    def _attempt(self, body: bytes) -> tuple[str, str | None]:
        completion = self._post(body)
        choice = completion.choices[0] if completion.choices else _Choice(_Message())
        text = " ".join(UNPRINTABLE.sub(" ", choice.message.content or "").split())
        if choice.finish_reason == "length":
            cause = "its reply was cut off at the limit of tokens, which you can raise"
            raise UnusableReplyError(cause)
        if choice.finish_reason == "content_filter":
            raise UnusableReplyError("its content filter stopped the reply")
        if len(text) > MAX_OUTPUT:
            raise UnusableReplyError(f"its reply is longer than {MAX_OUTPUT:,} characters")
        if not text:
            raise _EmptyError("its reply was empty")
        return text, completion.model and completion.model[:LONGEST_MODEL]

    def ask(self, chat: Chat, prompt: str) -> tuple[str, str | None]:
        """The reply, and the model that the endpoint says gave it."""
        request = {
            "model": chat.model,
            "temperature": chat.temperature,
            "max_tokens": chat.max_tokens,
            "messages": [{"role": "user", "content": prompt}],
        }
        body = msgspec.json.encode(request)
        back_off = tenacity.wait_exponential(FIRST_WAIT) + tenacity.wait_random(0, FIRST_WAIT / 2)

        def wait(state: tenacity.RetryCallState) -> float:
            error = state.outcome and state.outcome.exception()
            return max(back_off(state), getattr(error, "wait", 0))

        retrying = tenacity.Retrying(
            sleep=self._sleep,
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=wait,
            retry=tenacity.retry_if_exception_type(_PassingError),
            reraise=True,
        )
        try:
            return retrying(self._attempt, body)
        except _EmptyError as error:
            raise UnusableReplyError(str(error)) from None
        except _PassingError as error:
            failed = f"The chat endpoint failed {ATTEMPTS} times in a row."
            raise UserError(f"{failed} The last time, {error}.") from None
