"""Celery's file transport, made to survive a message that is not whole."""

from queue import Empty
from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):
    def _get(self, queue: str, timeout: float | None = None) -> Any:
        """A file can be taken unwritten, or on a full disk. It is a wake-up, which is repeated."""
        try:
            return super()._get(queue)  # type: ignore[no-untyped-call]
        except ValueError:
            raise Empty from None


class Transport(filesystem.Transport):
    Channel = Channel
