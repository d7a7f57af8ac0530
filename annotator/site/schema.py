"""Describing the API in OpenAPI."""

from collections.abc import Mapping
from typing import Any

import msgspec
from django.forms import Form
from drf_spectacular.drainage import warn
from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent
from drf_spectacular.utils import Direction, OpenApiParameter


def _as_alternatives(schema: dict[str, Any]) -> dict[str, Any]:
    """An object that has exactly one of its fields marked `x-one-of` is one of as many shapes.

    `x-required` marks a field that has a default only because it follows one of those.
    """
    fields = schema.get("properties", {})
    if not (marked := [name for name in fields if fields[name].get("x-one-of")]):
        return schema
    required = [*schema["required"], *(name for name in fields if fields[name].get("x-required"))]
    shapes = []
    for chosen in marked:
        kept = {name: fields[name] for name in fields if name == chosen or name not in marked}
        title = f"{schema['title']} with {chosen}"
        shapes.append(
            schema | {"title": title, "properties": kept, "required": [*required, chosen]}
        )
    return {"title": schema["title"], "oneOf": shapes}


class StructSchema(OpenApiSerializerExtension):  # type: ignore[no-untyped-call]
    """Lets `extend_schema` take msgspec types. To document a page, subclass `Page[Row]`."""

    target_class = "msgspec.Struct"
    match_subclasses = True

    def get_name(self, auto_schema: AutoSchema, direction: Direction) -> str:
        return str(self.target.__name__)

    def get_identity(self, auto_schema: AutoSchema, direction: Direction) -> str:
        return self.get_name(auto_schema, direction)

    def map_serializer(self, auto_schema: AutoSchema, direction: Direction) -> dict[str, Any]:
        template = "#/components/schemas/{name}"
        _, parts = msgspec.json.schema_components([self.target], ref_template=template)
        parts = {name: _as_alternatives(schema) for name, schema in parts.items()}
        for name, schema in parts.items():
            kind = ResolvedComponent.SCHEMA
            component = ResolvedComponent(name, kind, schema, name)  # type: ignore[no-untyped-call]
            auto_schema.registry.register_on_missing(component)
            if auto_schema.registry[component].schema not in (None, schema):
                warn(f"Two different types are called {name}.")
        return dict(parts[self.target.__name__])


FILE = {"type": "string", "format": "binary"}
FILES = {"type": "array", "items": FILE}
_NOTES = {
    "type": "array",
    "items": {"type": "string"},
    "description": "Each choice that was made in reading the file that was sent, if there was any.",
}
_ERROR = {
    "type": "object",
    "required": ["error"],
    "properties": {
        "error": {
            "type": "object",
            "required": ["code", "message"],
            "properties": {"code": {"type": "string"}, "message": {"type": "string"}},
        },
        "notes": _NOTES,
    },
}


def multipart(*required: str, **fields: Mapping[str, Any]) -> dict[str, Any]:
    """The `request` of a route that takes files."""
    schema = {"type": "object", "properties": fields, "required": list(required)}
    return {"multipart/form-data": schema}


def form_parameters(form: type[Form]) -> list[OpenApiParameter]:
    """For a route that reads its query with a form."""
    return list(map(OpenApiParameter, form.base_fields))


def add_errors(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Every route fails in the same shape."""
    result["components"]["schemas"]["Error"] = _ERROR
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    for operations in result["paths"].values():
        for operation in operations.values():
            operation["responses"]["default"] = {"description": "An error", "content": content}
    return result


def add_notes(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """`renderers.py` adds them to the reply of any route that has read a file."""
    for operations in result["paths"].values():
        for operation in operations.values():
            if "multipart/form-data" not in operation.get("requestBody", {}).get("content", ()):
                continue
            for reply in operation["responses"].values():
                schema = reply.get("content", {}).get("application/json", {}).get("schema", {})
                name = schema.get("$ref", "").rpartition("/")[2]
                schema = result["components"]["schemas"].get(name, schema)
                schema.get("properties", {}).setdefault("notes", _NOTES)
    return result
