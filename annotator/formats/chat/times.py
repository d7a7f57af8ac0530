"""The times in a chat table, as seconds since their dialogue began."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import pairwise
from typing import NamedTuple

_NUMBER = re.compile(r"[0-9]{1,15}(?:[.,][0-9]+)?")
_CLOCK = re.compile(
    r"(?:(?P<day>.*\S)\s)??(?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])"
    r"(?::(?P<second>[0-5][0-9](?:[.,][0-9]+)?))?\s*(?P<half>[ap]m)?",
    re.IGNORECASE,
)
_SINCE_1970 = 10**8  # seconds: no dialogue lasts three years
_IN_MILLISECONDS = 10**11
_SPREADSHEET_DAYS = range(30_000, 60_000)  # from 1982 to 2064
_DAY = 86_400


class Times(NamedTuple):
    seconds: list[float]
    how: str = ""  # for a note, if they could have been read otherwise


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _from_first(seconds: Sequence[float]) -> list[float]:
    first = min(seconds)
    return [round(each - first, 3) for each in seconds]


def _numbers(cells: Sequence[str]) -> Times | None:
    if not all(map(_NUMBER.fullmatch, cells)):
        return None
    numbers = list(map(_number, cells))
    if min(numbers) >= _IN_MILLISECONDS:
        return Times(_from_first([each / 1000 for each in numbers]), "milliseconds since 1970")
    if min(numbers) >= _SINCE_1970:
        return Times(_from_first(numbers), "seconds since 1970")
    first = min(numbers)
    if int(first) in _SPREADSHEET_DAYS and first % 1 and max(numbers) - first < 1:
        seconds = [round(each * _DAY, 1) for each in numbers]
        return Times(_from_first(seconds), "a spreadsheet’s dates")
    return Times(numbers, "seconds")


def _dates(cells: Sequence[str]) -> Times | None:
    try:
        dates = list(map(datetime.fromisoformat, cells))
        stamps = [each.replace(tzinfo=each.tzinfo or UTC).timestamp() for each in dates]
    except (ValueError, OverflowError):
        return None
    return Times(_from_first(stamps))


def _on_the_clock(found: re.Match[str]) -> float:
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].lower() == "pm" else 0)
    return hour * 3600 + int(found["minute"]) * 60 + _number(found["second"] or "0")


def _clocks(cells: Sequence[str]) -> Times | None:
    """A date such as 01/02/2024 need not be understood while it stays the same.

    With no date, a clock that goes back may have passed midnight, or the rows may be out of order.
    """
    found = [each for cell in cells if (each := _CLOCK.fullmatch(cell))]
    if len(found) < len(cells) or len({each["day"] for each in found}) > 1:
        return None
    seconds = list(map(_on_the_clock, found))
    if not found[0]["day"] and any(later < earlier for earlier, later in pairwise(seconds)):
        return None
    return Times(_from_first(seconds), "" if found[0]["second"] else "hours and minutes")


def read_times(cells: Sequence[str]) -> Times | None:
    """Of one dialogue, none of them blank. None if they cannot all be read in one way."""
    return _numbers(cells) or _dates(cells) or _clocks(cells)
