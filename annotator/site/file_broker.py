"""Celery's file transport, made to survive a message that is not whole."""

from queue import Empty
from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):  # type: ignore[misc]  # kombu has no types
    def _get(self, queue: str) -> Any:
        """A file can be taken before it is written, or on a full disk. It was a wake-up, and those are repeated."""
        try:
            return super()._get(queue)
        except ValueError:
            raise Empty from None


class Transport(filesystem.Transport):  # type: ignore[misc]
    Channel = Channel
