"""Where a file keeps its dialogues: in a list, one a line, or within an object."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from annotator.errors import InputError
from annotator.formats.decoding import decode_text, parse_json
from annotator.notes import note
from annotator.spelling import fold
from annotator.wording import listed

_DEEPEST = 3  # objects around the dialogues


class Found(NamedTuple):
    value: Any
    path: str
    key: str = ""  # its own, in an object of dialogues
    part: str = ""  # the key of its list


def is_dialogue(value: object) -> bool:
    return isinstance(value, dict) and "edus" in map(fold, value)


def _is_json(text: str) -> bool:
    try:
        parse_json(text, "", object)
    except InputError:
        return False
    return True


def _lines(text: str, file: str) -> Iterator[Any]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            value = parse_json(line, file, object) if line.strip() else []
        except InputError as error:
            raise InputError(file, error.cause, f"line {number}") from None
        yield from value if isinstance(value, list) else [value]


def _decode(text: str, file: str) -> Any:
    first, _, rest = text.strip().partition("\n")
    if not (rest and _is_json(first)):
        return parse_json(text, file, object)
    note(f"{file} was read as JSON Lines, with a dialogue on each line.", "layout")
    return list(_lines(text, file))


def _listed(values: list[Any], path: str, part: str = "") -> list[Found]:
    return [Found(value, f"{path}[{number}]", part=part) for number, value in enumerate(values)]


def _within(wrapper: dict[str, Any], path: str, unused: Counter[str], depth: int) -> list[Found]:
    found = []
    for key, value in wrapper.items():
        inner = f"{path}.{key}"
        others: Counter[str] = Counter()
        here = []
        if is_dialogue(value):
            here = [Found(value, inner, key=key)]
        elif isinstance(value, list) and any(map(is_dialogue, value)):
            here = _listed(value, inner, key)
        elif isinstance(value, dict) and depth < _DEEPEST:
            here = _within(value, inner, others, depth + 1)
            here = [each._replace(part=f"{key} {each.part}".strip()) for each in here]
        found += here
        unused.update(others if here else [key])
    return found


def find_dialogues(data: bytes, file: str, unused: Counter[str]) -> list[Found]:
    """`unused` gains the other keys of a wrapping object. Only one of several lists is a `part`."""
    value = _decode(decode_text(data, file), file)
    if isinstance(value, list):
        return _listed(value, "$")
    if is_dialogue(value):
        return [Found(value, "$")]
    found = _within(value, "$", unused, 1) if isinstance(value, dict) else []
    if not found:
        keys = f" Its keys are {listed(value)}." if value and isinstance(value, dict) else ""
        raise InputError(file, f"it holds no dialogue, which is an object with “edus”.{keys}")
    parts = list(dict.fromkeys(each.part for each in found))
    where = f"under {listed(parts)}" if all(parts) else "from the values of its object"
    note(f"{file}: the dialogues were read {where}.", "layout")
    return found if len(parts) > 1 else [each._replace(part="") for each in found]
