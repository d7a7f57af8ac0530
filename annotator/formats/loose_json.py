"""JSON that a person may have typed, brought to the spelling of a type before it is checked."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from annotator.errors import InputError
from annotator.formats.decoding import decode_json, invalid_json
from annotator.formats.files import unpacked
from annotator.spelling import spelt_as, whole

T = TypeVar("T")
Mender = Callable[[Any], None]
_type_info = cache(inspect.type_info)
_AS_THEY_ARE = {(str, inspect.StrType), (int, inspect.IntType)}


def _fields(entry: dict[str, Any], shape: inspect.StructType, file: str, path: str) -> object:
    """A key that is spelt right keeps its place, so `_id` beside `id` is just another key."""
    types = {field.encode_name: field.type for field in shape.fields}
    found: dict[str, Any] = {}
    for key, value in entry.items():
        name = key if key in types else spelt_as(key, types.keys() - entry.keys())
        if name in found:
            cause = f"two keys, such as {key!r}, both mean {name!r}. Keep one."
            raise InputError(file, cause, f"at {path}")
        if name in types:
            value = _conform(value, types[name], file, f"{path}.{name}")
        found[name] = value
    return found


def _scalar(value: str | int | float, shapes: tuple[inspect.Type, ...]) -> object:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    kinds = set(map(type, shapes))
    if inspect.StrType in kinds:
        return str(value) if isinstance(value, int) and inspect.IntType not in kinds else value
    number = whole(str(value))
    if number is not None and kinds & {inspect.IntType, inspect.LiteralType}:
        return number
    literals = [each for each in shapes if isinstance(each, inspect.LiteralType)]
    choices = [str(choice) for each in literals for choice in each.values]
    return spelt_as(value, choices) if choices and isinstance(value, str) else value


def _conform(value: Any, shape: inspect.Type, file: str, path: str) -> Any:
    """What fits no spelling is left for the check to name."""
    if (type(value), type(shape)) in _AS_THEY_ARE:
        return value
    options = shape.types if isinstance(shape, inspect.UnionType) else (shape,)
    shapes = tuple(each.type if isinstance(each, inspect.Metadata) else each for each in options)
    if type(value) in (str, int, float):
        return _scalar(value, shapes)
    for each in shapes:
        if isinstance(value, dict) and isinstance(each, inspect.StructType):
            return _fields(value, each, file, path)
        if isinstance(value, dict) and isinstance(each, inspect.DictType):
            inner = each.value_type
            return {key: _conform(v, inner, file, f"{path}.{key}") for key, v in value.items()}
        if isinstance(value, list) and isinstance(each, inspect.CollectionType):
            return [_conform(v, each.item_type, file, f"{path}[{n}]") for n, v in enumerate(value)]
    return value


def read_json(data: bytes, file: str, shape: type[T], mend: Mender | None = None) -> T:
    """Keys and fixed choices may have any case and spacing, and 3, 3.0 and "3" are alike.

    `mend` may change the value once its keys are spelt right, before anything has been checked.
    """
    data, file = unpacked(data, file)
    return as_shape(decode_json(data, file, object), file, shape, mend)


def as_shape(
    value: object, file: str, shape: type[T], mend: Mender | None = None, path: str = "$"
) -> T:
    """As `read_json`, for a value that lies at `path` in its file."""
    info = _type_info(shape)  # type: ignore[arg-type]
    value = _conform(value, info, file, path)
    if mend:
        mend(value)
    try:
        return msgspec.convert(value, shape, strict=False)
    except msgspec.ValidationError as error:
        raise invalid_json(error, file, path, value) from None
