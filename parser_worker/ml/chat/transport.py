"""Requests to one endpoint, which the official client sends and retries.

The client's hooks add what it lacks: a pace, a way to stop, and limits on the size of a reply and
on the time that it takes.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import httpx2
import openai

from annotator.errors import UserError
from parser_worker.ml.chat.endpoints import Endpoint
from parser_worker.ml.chat.pace import pace_of
from parser_worker.ml.chat.replies import Fault, decode, fault_within, read_fault

RETRIES = 5
RATE_WINDOW = 60.0  # seconds over which services count requests
LONGEST_PAUSE = 600
CONNECT_SECONDS = 20
MAX_REPLY_BYTES = 4 * 2**20


class HaltedError(Exception):
    """The request was not sent, because its client had been told to stop."""


class TooLargeError(Exception):
    pass


class ServerError(UserError):
    """Every try got a 5xx. The endpoint may be down, or it may choke on this one prompt."""

    def __init__(self, message: str, cause: str) -> None:
        super().__init__(message)
        self.cause = cause


def _user_agent() -> str:
    try:
        ours = f"Blocktalk/{version('blocktalk')}"
    except PackageNotFoundError:  # a clone can be run without being installed
        ours = "Blocktalk"
    return f"{ours} OpenAI/Python {openai.__version__}"


def _pause_asked(response: httpx2.Response) -> float:
    header = response.headers.get("Retry-After", "")
    with suppress(ValueError):
        return max(0, float(header))
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(header).timestamp() - time.time())
    return 0


class _OpenAI(openai.OpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The inherited ones take an organisation and any other header from OPENAI_… variables."""
        return {
            "Accept": "application/json",
            "Accept-Encoding": "identity",  # so that the limit of size means what it says
            "Content-Type": "application/json",
            "User-Agent": _user_agent(),
        }


class _Bounded(httpx2.SyncByteStream):
    """A socket's time-out is for each piece, so a reply that trickles needs a deadline too."""

    def __init__(self, stream: httpx2.SyncByteStream, deadline: float) -> None:
        self._stream = stream
        self._deadline = deadline

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for piece in self._stream:
            size += len(piece)
            if size > MAX_REPLY_BYTES:
                raise TooLargeError
            if time.monotonic() > self._deadline:
                raise httpx2.ReadTimeout("The reply trickles.")
            yield piece

    def close(self) -> None:
        self._stream.close()


class Transport:
    """Threads share one."""

    def __init__(self, endpoint: Endpoint, retries: int) -> None:
        self.pace = pace_of(endpoint)
        self.halt = threading.Event()
        # Threads that the official client has put to sleep. They have nothing paid for in hand.
        self.resting: set[threading.Thread] = set()
        self._endpoint = endpoint
        self._retries = retries
        self._served = 0
        self._thread = threading.local()  # its `tries` of the request that it has in hand
        http = httpx2.Client(
            follow_redirects=False,  # a redirect would carry the key to another address
            event_hooks={"request": [self._before], "response": [self._after]},
        )
        # Whatever is left out here, the client would take from the environment or its defaults.
        self._client = _OpenAI(
            base_url=endpoint.url,
            api_key=endpoint.key,
            admin_api_key="",
            organization="",
            project="",
            webhook_secret="",
            timeout=httpx2.Timeout(
                endpoint.timeout, connect=min(endpoint.timeout, CONNECT_SECONDS)
            ),
            max_retries=retries,
            on_retry=self._on_retry,
            http_client=http,
        )

    def close(self) -> None:
        self._client.close()

    def _before(self, request: httpx2.Request) -> None:
        self.resting.discard(threading.current_thread())
        if not self.pace.take_turn(self.halt):
            raise HaltedError
        self._thread.tries += 1
        request.extensions["deadline"] = time.monotonic() + self._endpoint.timeout

    def _after(self, response: httpx2.Response) -> None:
        assert isinstance(response.stream, httpx2.SyncByteStream)
        response.stream = _Bounded(response.stream, response.request.extensions["deadline"])
        if response.status_code == 429:
            fault = read_fault(429, decode(response.read()))
            if fault.is_out_of_credit or fault.can_never_fit:
                response.headers["x-should-retry"] = "false"  # which the client obeys

    def _on_retry(self, retry: openai.RetryEvent) -> None:
        self.resting.add(threading.current_thread())
        if retry.delay_source != "backoff":
            self.pace.hold(retry.planned_delay)
        elif retry.status_code == 429:
            # The client's own waits add up to 15 s. These double up to a whole window.
            self.pace.hold(RATE_WINDOW / 2 ** (RETRIES - retry.attempt))

    def _send(self, request: dict[str, Any]) -> httpx2.Response:
        options: openai.RequestOptions = {}
        if not self._endpoint.key:
            options["headers"] = {"Authorization": openai.omit}
        url = self._endpoint.url
        try:
            return self._client.post(url, cast_to=httpx2.Response, body=request, options=options)
        except openai.APIStatusError as error:
            return error.response
        except openai.APITimeoutError:
            limit = f"{self._endpoint.variable('TIMEOUT')} allows {self._endpoint.timeout:g} s"
            raise self._gave_up(f"it took too long ({limit})") from None
        except openai.APIConnectionError as error:
            cause = self._endpoint.quotable(str(error.__cause__))
            raise self._gave_up(f"the connection failed ({cause})") from None

    def _gave_up(self, cause: str) -> UserError:
        tries = self._thread.tries
        often = f" {tries} times in a row. The last time," if tries > 1 else ":"
        return UserError(f"{self._endpoint} failed{often} {cause}.")

    def _waits_longer(self, response: httpx2.Response, others_were_served: bool) -> bool:
        """Whether to start afresh, where the client has given up on a passing fault."""
        pause = _pause_asked(response)
        if pause > LONGEST_PAUSE:
            minutes = f"{pause / 60:,.0f} minutes"
            raise UserError(f"{self._endpoint} asks for a pause of {minutes}. Try again then.")
        self.pace.hold(pause)
        # The client turns down a pause of over two minutes, even if it has tries left.
        was_turned_down = pause > 0 and self._thread.tries <= self._retries
        lost_race = response.status_code == 429 and others_were_served and self._retries > 0
        return was_turned_down or lost_race

    def post(self, request: dict[str, Any]) -> tuple[Any, Fault | None]:
        """The reply's body, and its error if it has one that waiting will not cure."""
        self._thread.tries = 0
        for _ in range(RETRIES + 1):
            served = self._served
            response = self._send(request)
            status = response.status_code
            body = decode(response.content)
            if response.is_success:
                self._served += 1
                return body, fault_within(body)
            fault = read_fault(status, body)
            may_pass = status in (408, 409, 429) or status >= 500
            if not may_pass or response.headers.get("x-should-retry") == "false":
                return body, fault
            if not self._waits_longer(response, self._served > served):
                break
        cause = answered(fault, self._endpoint)
        if status == 429:
            cause += f". If that goes on, lower {self._endpoint.variable('PER_MINUTE')}"
        error = self._gave_up(cause)
        raise ServerError(str(error), cause) if status >= 500 else error


def answered(fault: Fault, endpoint: Endpoint) -> str:
    """A fault, in words that can be shown."""
    said = fault.message.rstrip(". ")
    if fault.code and fault.code not in said:
        said = f"{fault.code}: {said}"
    opening = "it reported an error" if fault.status == 200 else f"it answered {fault.status}"
    return f"{opening} ({endpoint.quotable(said)})" if said.strip() else opening
