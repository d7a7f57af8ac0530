"""Word that a match has changed, or that its Builder has looked elsewhere.

It goes to this process directly, and to the others through Redis if there is one. It only saves
time: whoever listens also looks in the database several times a second.
"""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from queue import Full, Queue
from secrets import token_hex
from threading import Thread
from typing import TYPE_CHECKING

import msgspec
from django.conf import settings

from annotator.site import broker
from annotator.world.game import Pose

if TYPE_CHECKING:
    from redis import Redis

logger = logging.getLogger(__name__)

Listener = Callable[[int, Pose | None], None]

_RETRY_SECONDS = 2
_THIS_PROCESS = token_hex(8)
_listeners: list[Listener] = []


class _Word(msgspec.Struct):
    sender: str
    match: int
    pose: Pose | None


def _channel() -> str:
    return f"{settings.CELERY_BROKER_TRANSPORT_OPTIONS['global_keyprefix']}play"


def _has_redis() -> bool:
    return bool(settings.CELERY_BROKER_URL != broker.FILES)


def _keep_trying(work: Callable[["Redis"], None]) -> None:
    from redis import Redis, RedisError

    def run() -> None:
        address = settings.CELERY_BROKER_URL
        client = Redis.from_url(address, socket_connect_timeout=2, socket_timeout=5)
        while True:
            try:
                work(client)
            except RedisError as error:
                logger.warning("Games are played without Redis: %s", type(error).__name__)
                time.sleep(_RETRY_SECONDS)

    Thread(target=run, daemon=True).start()


@cache
def _outgoing() -> Queue[_Word]:
    """A thread sends them, so that no request waits for a Redis that is down."""
    words: Queue[_Word] = Queue(maxsize=200)

    def send(client: "Redis") -> None:
        client.publish(_channel(), msgspec.json.encode(words.get()))

    _keep_trying(send)
    return words


def _receive(client: "Redis") -> None:
    with client.pubsub(ignore_subscribe_messages=True) as subscription:
        subscription.subscribe(_channel())
        while True:
            if message := subscription.get_message(timeout=1):
                word = msgspec.json.decode(message["data"], type=_Word)
                if word.sender != _THIS_PROCESS:
                    _tell(word)


def _tell(word: _Word) -> None:
    for listener in _listeners:
        listener(word.match, word.pose)


def listen(listener: Listener) -> None:
    _listeners.append(listener)
    if _has_redis() and len(_listeners) == 1:
        _keep_trying(_receive)


def announce(match: int, pose: Pose | None = None) -> None:
    word = _Word(_THIS_PROCESS, match, pose)
    _tell(word)
    if _has_redis():
        with suppress(Full):
            _outgoing().put_nowait(word)
