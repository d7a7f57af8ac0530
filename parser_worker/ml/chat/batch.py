"""Asking for many replies, several at a time, and telling a bad prompt from bad settings."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

from annotator.errors import UserError
from annotator.notes import note
from annotator.wording import counted
from evaluation.protocol.chat import Tick, Usage
from parser_worker.ml.chat.client import Client, Messages
from parser_worker.ml.chat.replies import Reply
from parser_worker.ml.chat.transport import ServerError

K = TypeVar("K")

TICK_SECONDS = 0.2
SUSPICIOUS = 5  # prompts in a row without a reply, after which the control is asked
HOPELESS = 20  # after which it stops whatever the control says, unless going on is free


@dataclass
class _Request(Generic[K]):
    key: K | None  # none for the control
    messages: Messages
    spent: list[Usage] = field(default_factory=list)
    outcome: Reply | Exception | None = None


@dataclass
class Batch(Generic[K]):
    """`keep` and `tick` are called in the caller's own thread, so they may use its database.

    `keep` gets each reply as it arrives. With no key, it gets tokens that answered no prompt.
    `control` is the shortest prompt of its kind. If that fails too, the prompts are not at fault.
    `proven` says that these settings have been answered before.
    """

    client: Client
    keep: Callable[[K | None, Reply], None]
    tick: Tick
    control: Messages | None = None
    proven: bool = False

    def __post_init__(self) -> None:
        self._arrived: SimpleQueue[_Request[K]] = SimpleQueue()
        self._flying = 0
        self._width = 1  # until a reply shows that the settings work
        self._failures: list[Reply] = []  # since the last whole reply
        self._next_check = SUSPICIOUS
        # Rejections cost nothing, and are held back until it is clear that their prompts are at
        # fault. Otherwise they would stay skipped after the real cause had been cured.
        self._doubtful: list[tuple[K, Reply]] = []

    def _start(self, key: K | None, messages: Messages) -> None:
        request = _Request(key, messages)

        def ask() -> None:
            try:
                request.outcome = self.client.ask(messages, request.spent)
            except Exception as error:
                request.outcome = error
            self.client.transport.resting.discard(threading.current_thread())
            self._arrived.put(request)

        # A daemon, since a thread that sleeps until its next try must not keep a command alive.
        threading.Thread(target=ask, daemon=True).start()
        self._flying += 1

    def _confirm(self) -> None:
        while self._doubtful:
            self.keep(*self._doubtful.pop(0))

    def _take(self) -> Reply | None:
        """Deal with the next reply, if one arrives soon."""
        try:
            request = self._arrived.get(timeout=TICK_SECONDS)
        except Empty:
            return None
        self._flying -= 1
        reply = request.outcome
        assert reply is not None
        is_answer = isinstance(reply, Reply) and request.key is not None
        if not is_answer and (usage := sum(request.spent, Usage())):
            self.keep(None, Reply(usage=usage))
        if isinstance(reply, ServerError) and request.key is not None and self.control:
            reply = Reply(reason=reply.cause, rejected=True)
            self._next_check = 0  # the control shows at once whether the endpoint is down
        if isinstance(reply, Exception):
            raise reply
        if request.key is not None:
            self._note(request.key, reply)
        return reply

    def _note(self, key: K, reply: Reply) -> None:
        if reply.rejected:
            self._doubtful.append((key, reply))
        else:
            self.keep(key, reply)
        if not reply.text:
            self._failures.append(reply)
            return
        self._confirm()
        self._failures.clear()
        self._next_check = SUSPICIOUS
        self._width = self.client.endpoint.concurrency
        self.proven = True

    def _wait(self, most: int) -> Reply | None:
        """Until at most so many requests are under way. Returns the last reply."""
        reply = None
        while self._flying > most:
            self.tick(self.client.transport.pace.is_held)
            reply = self._take()
        return reply

    def _stop(self, verdict: str) -> UserError:
        prompts = counted(len(self._failures), "prompt")
        opening = f"{self.client.endpoint} gave no usable reply to {prompts} in a row"
        return UserError(f"{opening}{verdict}. The last time, {self._failures[-1].reason}.")

    def _check(self) -> None:
        """Stop, unless the failures are those of single prompts."""
        self._wait(0)
        if not self._failures or self.control is None:
            return
        self._start(None, self.control)
        control = self._wait(0)
        if not (control and control.text):
            raise self._stop(", nor to a very short one")
        self._confirm()
        self._next_check = 2 * len(self._failures)
        paid = [reply for reply in self._failures if not reply.rejected]
        if len(paid if self.proven else self._failures) >= HOPELESS:
            raise self._stop(", which have been skipped")

    def _ask(self, prompts: Iterator[tuple[K, Messages]]) -> None:
        for key, messages in prompts:
            self._wait(self._width - 1)
            if len(self._failures) >= self._next_check:
                self._check()
            self.tick(False)
            self._start(key, messages)
        self._wait(0)
        if not self.proven or len(self._failures) >= self._next_check:
            self._check()
        self._confirm()

    def _land(self) -> None:
        """Send nothing more, but keep the replies that are on their way, which are paid for."""
        transport = self.client.transport
        transport.halt.set()
        while self._flying > len(transport.resting):
            with suppress(Exception):  # the first fault is the one to report
                self._take()

    def ask_all(self, prompts: Iterable[tuple[K, Messages]]) -> None:
        try:
            self._ask(iter(prompts))
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) and self._flying:
                note("Waiting for the replies that are on their way. Ctrl-C again gives them up.")
            self._land()
            raise
