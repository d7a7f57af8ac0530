"""Words that someone marked and labelled. An answer lists them as texts, such as `4-9 Colour`."""

import re
from typing import NamedTuple

from annotator.rubrics.rubric import Value, chosen

_WRITTEN = re.compile(r"([0-9]{1,9})-([0-9]{1,9}) (.+)", re.DOTALL)


class Span(NamedTuple):
    """Among the code points of the text that was shown. `end` is the first that is not marked."""

    start: int
    end: int
    label: str

    def __str__(self) -> str:
        return f"{self.start}-{self.end} {self.label}"

    @classmethod
    def read(cls, written: str) -> "Span":
        found = _WRITTEN.fullmatch(written)
        if not found or int(found[1]) >= int(found[2]):
            raise ValueError(f"takes spans such as “4-9 Label”, and not {written!r}")
        return cls(int(found[1]), int(found[2]), found[3])


def spans_in(value: Value | None) -> list[Span]:
    """Where the question was asked, an empty list or no answer says that nothing was marked."""
    return [Span.read(written) for written in chosen(value)]
