"""The differences between two surfaces that would break a program written against the older."""

import math

UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")
LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
WIDER_COUNTS = {1: ("?", "+", "*"), "?": ("*",), "+": ("*",)}


def shape_breaks(old, new):
    for path, kinds in old.items():
        if path not in new:
            yield f"{path} is gone"
        elif kinds != "null" and not set(new[path].split()) <= set(kinds.split()):
            yield f"{path} was {kinds}, and is {new[path]}"


def signature_breaks(old, new):
    for name, before in old.items():
        if name not in new:
            yield f"{name} is gone"
            continue
        places = [[each["name"] for each in side if each["by_place"]] for side in (before, new[name])]
        if places[1][: len(places[0])] != places[0]:
            yield f"{name} takes its arguments in another order"
        then, now = ({each["name"]: each["required"] for each in side} for side in (before, new[name]))
        yield from (f"{name}({each}) is gone" for each in then if each not in now)
        yield from (f"{name}({each}) is required" for each in now if now[each] and not then.get(each))


def _argument_breaks(old, new):
    if new["values"] not in (old["values"], *WIDER_COUNTS.get(old["values"], ())):
        yield "takes another number of values"
    if old["repeats"] and not new["repeats"]:
        yield "cannot be repeated"
    if new["choices"] and not (old["choices"] and set(old["choices"]) <= set(new["choices"])):
        yield "has lost choices"
    if old["default"] not in (None, new["default"]):
        yield "has another default"


def command_breaks(old, new):
    for command, arguments in old.items():
        if command not in new:
            yield f"{command} is gone"
            continue
        for name, argument in new[command].items():
            if argument["required"] and not arguments.get(name, {}).get("required"):
                yield f"{command} {name} is required"
        for name, argument in arguments.items():
            if name not in new[command]:
                yield f"{command} {name} is gone"
                continue
            for fault in _argument_breaks(argument, new[command][name]):
                yield f"{command} {name} {fault}"


def _choices(schema, document):
    """A schema's alternatives, each of one type. The names of components do not matter."""
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return _choices(document["components"]["schemas"][name], document)
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return [choice for option in options for choice in _choices(option, document)]
    if isinstance(schema.get("type"), list):
        return [schema | {"type": kind} for kind in schema["type"]]
    if "enum" in schema and all(isinstance(value, str) for value in schema["enum"]):
        return [schema | {"type": "string"}]
    return [schema]


def _narrowings(old, new):
    """The ways in which an input accepts less than it did."""
    for bound in UPPER_BOUNDS:
        if new.get(bound, math.inf) < old.get(bound, math.inf):
            yield f"has a lower {bound}"
    for bound in LOWER_BOUNDS:
        if new.get(bound, -math.inf) > old.get(bound, -math.inf):
            yield f"has a higher {bound}"
    if new.get("pattern") not in (None, old.get("pattern")):
        yield "has another pattern"
    if "enum" in new and "enum" not in old:
        yield "takes only some values"
    if "default" in old and new.get("default") != old["default"]:
        yield "has another default"
    for name in set(new.get("required", ())) - set(old.get("required", ())):
        yield f"requires {name}"


def _parameters(operation):
    """As the schema of one object."""
    named = {f"{each['in']}:{each['name']}": each for each in operation.get("parameters", ())}
    required = [name for name, each in named.items() if each.get("required")]
    properties = {name: each["schema"] for name, each in named.items()}
    return {"type": "object", "properties": properties, "required": required}


class _Comparison:
    """Of two OpenAPI documents. `sent` tells what a client sends from what it gets."""

    def __init__(self, old, new):
        self.old = old
        self.new = new

    def schema(self, old, new, place, sent):
        before = _choices(old, self.old)
        after = _choices(new, self.new)
        kinds = {choice.get("type") for choice in before}
        if not sent and None not in kinds:
            for kind in {choice.get("type") for choice in after} - kinds:
                yield f"{place} may be {kind or 'anything'}"
        if sent and {} in after:
            return
        for choice in before:
            kind = choice.get("type")
            fitting = (kind, "number") if sent and kind == "integer" else (kind,)
            rivals = [each for each in after if kind is None or each.get("type") in fitting]
            if rivals:
                yield from min((list(self.choice(choice, r, place, sent)) for r in rivals), key=len)
            elif sent:
                yield f"{place} cannot be {kind}"

    def choice(self, old, new, place, sent):
        if sent:
            yield from (f"{place} {fault}" for fault in _narrowings(old, new))
        else:
            for name in set(old.get("required", ())) - set(new.get("required", ())):
                yield f"{place} may lack {name}"
        for value in old.get("enum", ()):
            if value not in new.get("enum", [value]):
                yield f"{place} cannot be {value!r}"
        yield from self.parts(old, new, place, sent)

    def parts(self, old, new, place, sent):
        for name, field in old.get("properties", {}).items():
            if name in new.get("properties", {}):
                yield from self.schema(field, new["properties"][name], f"{place}.{name}", sent)
            else:
                yield f"{place}.{name} is gone"
        for key in ("items", "additionalProperties"):
            if isinstance(old.get(key), dict) and isinstance(new.get(key, {}), dict):
                yield from self.schema(old[key], new.get(key, {}), f"{place}[]", sent)
        before = old.get("prefixItems", ())
        after = new.get("prefixItems", ())
        if len(after) < len(before):
            yield f"{place} is shorter"
        for number, pair in enumerate(zip(before, after, strict=False)):
            yield from self.schema(*pair, f"{place}[{number}]", sent)

    def body(self, old, new, place, sent):
        for key in ("content", "headers"):
            for name, part in old.get(key, {}).items():
                if name in new.get(key, {}):
                    yield from self.schema(part["schema"], new[key][name]["schema"], place, sent)
                else:
                    yield f"{place} {name} is gone"

    def operation(self, old, new, place):
        if new["operationId"] != old["operationId"]:  # generated clients name their methods by it
            yield f"{place} has another operationId"
        if any(way not in new.get("security", ()) for way in old.get("security", ())):
            yield f"{place} has lost a way to sign in"
        yield from self.schema(_parameters(old), _parameters(new), f"{place} parameters", sent=True)
        before = old.get("requestBody", {})
        after = new.get("requestBody", {})
        if after.get("required") and not before.get("required"):
            yield f"{place} requires a body"
        yield from self.body(before, after, f"{place} body", sent=True)
        for status, reply in old["responses"].items():
            if status in new["responses"]:
                yield from self.body(reply, new["responses"][status], f"{place} {status}", False)
            else:
                yield f"{place} {status} is gone"


def openapi_breaks(old, new):
    comparison = _Comparison(old, new)
    for path, operations in old["paths"].items():
        for method, operation in operations.items():
            place = f"{method.upper()} {path}"
            if current := new["paths"].get(path, {}).get(method):
                yield from comparison.operation(operation, current, place)
            else:
                yield f"{place} is gone"
