"""Where a file keeps its dialogues: in a list, one a line, or within an object."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from annotator.errors import InputError
from annotator.formats.decoding import decode_text, parse_json
from annotator.notes import note
from annotator.spelling import fold
from annotator.wording import listed

_DEEPEST = 4  # objects and lists around the dialogues
_NEXT_VALUE = re.compile(r"(?<=\n[}\]])\n(?=\s*[{\[])")  # as jq prints one after another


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


def _values(pieces: list[str], file: str) -> Iterator[Any]:
    line = 1
    for piece in pieces:
        try:
            value = parse_json(piece, file, object) if piece.strip() else []
        except InputError as error:
            within = int(error.place.split()[1]) - 1 if error.place.startswith("line ") else 0
            raise InputError(file, error.cause, f"line {line + within}") from None
        yield from value if isinstance(value, list) else [value]
        line += piece.count("\n") + 1


def _decode(text: str, file: str) -> Any:
    first, _, rest = text.strip().partition("\n")
    if rest and _is_json(first):
        note(f"{file} was read as JSON Lines, with a dialogue on each line.", "layout")
        return list(_values(text.split("\n"), file))
    if _NEXT_VALUE.search(text) and _is_json((pieces := _NEXT_VALUE.split(text))[0]):
        note(f"{file} was read as several JSON values, one after another.", "layout")
        return list(_values(pieces, file))
    return parse_json(text, file, object)


def _item(value: Any, path: str, unused: Counter[str], depth: int) -> list[Found]:
    """An object around one dialogue lends it its other fields, such as an id."""
    if is_dialogue(value):
        return [Found(value, path)]
    if isinstance(value, list) and depth < _DEEPEST:
        return _listed(value, path, unused, depth + 1)
    if not isinstance(value, dict) or depth >= _DEEPEST:
        return []
    if len(keys := [key for key in value if is_dialogue(value[key])]) == 1:
        others = {key: each for key, each in value.items() if key not in keys}
        return [Found(others | value[keys[0]], f"{path}.{keys[0]}")]
    return _within(value, path, unused, depth + 1)


def _listed(values: list[Any], path: str, unused: Counter[str], depth: int) -> list[Found]:
    """Nothing if it holds no dialogue. Otherwise its other values come too, to be refused."""
    found = []
    for number, value in enumerate(values):
        inner = f"{path}[{number}]"
        found += _item(value, inner, unused, depth) or [Found(value, inner)]
    return found if any(is_dialogue(each.value) for each in found) else []


def _within(wrapper: dict[str, Any], path: str, unused: Counter[str], depth: int) -> list[Found]:
    found = []
    others = []
    for key, value in wrapper.items():
        inner = f"{path}.{key}"
        here = []
        if is_dialogue(value):
            found.append(Found(value, inner, key=key))
            continue
        if isinstance(value, list):
            here = _listed(value, inner, unused, depth)
        elif isinstance(value, dict) and depth < _DEEPEST:
            here = _within(value, inner, unused, depth + 1)
        found += (each._replace(part=f"{key} {each.part}".strip()) for each in here)
        others += [] if here else [key]
    unused.update(others if found else [])
    return found


def find_dialogues(data: bytes, file: str, unused: Counter[str]) -> list[Found]:
    """`unused` gains the other keys of a wrapping object. Only one of several lists is a `part`."""
    value = _decode(decode_text(data, file), file)
    if is_dialogue(value):
        return [Found(value, "$")]
    if isinstance(value, list):
        plain = [Found(each, f"$[{number}]") for number, each in enumerate(value)]
        found = _listed(value, "$", unused, 1) or plain
        if found == plain:
            return plain
        where = "from within the values of its list"
    else:
        found = _within(value, "$", unused, 1) if isinstance(value, dict) else []
        where = "from the values of its object"
    if not found:
        keys = f" Its keys are {listed(value)}." if value and isinstance(value, dict) else ""
        raise InputError(file, f"it holds no dialogue, which is an object with “edus”.{keys}")
    parts = list(dict.fromkeys(each.part for each in found))
    where = f"under {listed(parts)}" if all(parts) else where
    note(f"{file}: the dialogues were read {where}.", "layout")
    return found if len(parts) > 1 else [each._replace(part="") for each in found]
