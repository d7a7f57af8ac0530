"""How long work reports on itself, to a terminal or to the job table alike."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, stage: str, done: int = 0, total: int | None = None) -> None:
        """Called often. It raises when the work has been cancelled."""


def silent(stage: str, done: int = 0, total: int | None = None) -> None:
    """The progress of work that nobody watches."""
