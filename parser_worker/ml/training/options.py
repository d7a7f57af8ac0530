"""Reading the settings of a training. That needs no PyTorch, so pages can list and check them."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec
from msgspec import Meta, Struct

from annotator.errors import UserError

Count = Annotated[int, Meta(ge=1)]
Width = Annotated[int, Meta(ge=1, le=2048)]
Dropout = Annotated[float, Meta(ge=0, lt=1)]

_TYPES = {
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "string": "text",
}
_BOUNDS = {
    "minimum": "at least {}",
    "exclusiveMinimum": "above {}",
    "maximum": "at most {}",
    "exclusiveMaximum": "below {}",
}


class Options(Struct, frozen=True):
    """A model's settings are the fields of a subclass, each a number, a truth value or text, with a
    default."""


Own = TypeVar("Own", bound=Options)


class Setting(NamedTuple):
    name: str
    default: str  # as one would type it
    meaning: str
    names_a_file: bool


def _schemas(kind: type[Options]) -> dict[str, dict[str, Any]]:
    return dict(msgspec.json.schema_components([kind])[1][kind.__name__]["properties"])


def _in_words(schema: Mapping[str, Any]) -> str:
    bounds = [words.format(schema[bound]) for bound, words in _BOUNDS.items() if bound in schema]
    return ", ".join(filter(None, [_TYPES[schema["type"]], " and ".join(bounds)]))


def list_settings(kind: type[Options]) -> list[Setting]:
    settings = []
    for name, schema in _schemas(kind).items():
        default = str(schema["default"])
        if schema["type"] == "boolean":
            default = default.lower()
        meaning = schema.get("description", "")
        settings.append(Setting(name, default, meaning, schema.get("format") == "path"))
    return settings


def read_options(settings: Mapping[str, str], kind: type[Own]) -> Own:
    for name, value in settings.items():
        if name not in kind.__struct_fields__:
            known = " ".join(f"{each.name}={each.default}" for each in list_settings(kind))
            others = f"Its settings, with their defaults: {known}" if known else "It has none."
            raise UserError(f"This model has no setting {name!r}. {others}")
        try:
            msgspec.convert({name: value}, kind, strict=False)
        except msgspec.ValidationError:
            wanted = _in_words(_schemas(kind)[name])
            raise UserError(f"The setting {name} cannot be {value!r}. It takes {wanted}.") from None
    return msgspec.convert(settings, kind, strict=False)
