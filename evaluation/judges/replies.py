"""Finding the answers in a chat judge's reply."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from annotator.rubrics.rubric import Rubric
from annotator.spelling import fold
from evaluation.judges.fitting import TWICE, Fitted, Fitter, Given, criterion_names

_OPENING = re.compile(r"[{\[]")
_NUMBER = re.compile(r"(?:candidate)?#?([0-9]{1,3})\.?")
_MOST_TRIES = 500  # at reading JSON, each of which may go through the whole reply


def _object(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        found[key] = value if found.get(key, value) == value else TWICE
    return found


def _values(reply: str) -> Iterator[Any]:
    """The JSON among its prose and code fences."""
    decoder = json.JSONDecoder(object_pairs_hook=_object, strict=False)
    end = 0
    for opening in _OPENING.finditer(reply):
        if opening.start() < end:
            continue
        try:
            value, end = decoder.raw_decode(reply, opening.start())
        except (ValueError, RecursionError):
            value = None
        yield value


def _by_number(value: Any, count: int, names: dict[str, str]) -> dict[str, Any]:
    """Each candidate's object, under its number. Empty if this is not the answers."""
    if isinstance(value, list):
        if not all(isinstance(each, dict) for each in value):
            return {}
        if all("candidate" in each for each in value):
            value = _object((str(each["candidate"]), each) for each in value)
        else:
            return {str(n): each for n, each in enumerate(value, 1)} if len(value) == count else {}
    if not isinstance(value, dict):
        return {}
    numbers = ((_NUMBER.fullmatch(fold(key)), each) for key, each in value.items())
    if numbered := _object((number[1], each) for number, each in numbers if number):
        # One who counts from 0 means another candidate by every number.
        return numbered if all(1 <= int(number) <= count for number in numbered) else {}
    if any(fold(key) in names for key in value):
        return {"1": value} if count == 1 else {}
    return _by_number(next(iter(value.values())), count, names) if len(value) == 1 else {}


def _given(value: Any, names: dict[str, str]) -> Given:
    if not isinstance(value, dict):
        return {}
    return _object((names[fold(key)], each) for key, each in value.items() if fold(key) in names)


def read_reply(reply: str, rubric: Rubric, words: Sequence[str]) -> Fitted:
    """A model that thinks aloud gives its answers last."""
    count = len(words)
    names = criterion_names(rubric)
    given: list[Given] = [{}] * count
    for value in islice(_values(reply), _MOST_TRIES):
        numbered = _by_number(value, count, names)
        found = [_given(numbered.get(str(number)), names) for number in range(1, count + 1)]
        given = found if any(found) else given
    return Fitter(rubric, count, must_answer=True).fit(given, words)
