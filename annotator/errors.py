"""Errors whose message is written for the person who caused them.

Commands print them as one line, the API returns them with their status, and jobs show them.
"""

from typing import Any

from annotator.text import mend


class UserError(Exception):
    """A request that cannot be carried out. `details` go to API clients beside the message."""

    status = 400
    code = "invalid"

    def __init__(self, message: str, **details: Any) -> None:
        super().__init__(mend(message))  # it may quote bad input, and a job stores it
        self.details = details


class ConflictError(UserError):
    """A write that builds on a state which has since changed."""

    status = 409
    code = "conflict"


class InputError(UserError):
    """A file that cannot be read. The message names the file, the place and the cause."""

    def __init__(self, file: str, cause: str, place: str = "") -> None:
        super().__init__(f"{file}, {place}: {cause}" if place else f"{file}: {cause}")
        self.file = mend(file)
        self.cause = mend(cause)
        self.place = mend(place)
