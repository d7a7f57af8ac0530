"""The ways in which scripts write a dialogue's links, brought to a list of objects."""

import re

from annotator.spelling import fold

LINKS = "relations"
LINK_FIELDS = {
    **dict.fromkeys(("source", "src", "from", "head"), "x"),
    **dict.fromkeys(("target", "tgt", "to", "dep", "dependent"), "y"),
    **dict.fromkeys(("label", "relation", "rel"), "type"),
}
_CALL = re.compile(r"([\w-]+)\( *([0-9]{1,6}) *, *([0-9]{1,6}) *\)")  # Llamipa's RES(0,1)


def _is_triple(value: object) -> bool:
    return isinstance(value, list) and list(map(type, value)) == [int, int, str]


def _link(x: object, y: object, kind: object) -> dict[str, object]:
    return {"x": x, "y": y, "type": kind}


def _are_calls(text: str) -> bool:
    return all(map(_CALL.fullmatch, filter(None, re.split(r"(?<=\))[\s,;]*", text.strip()))))


def usual_links(value: object) -> tuple[object, str]:
    """With how they were written, if that was not the usual way. Anything else stays as it is."""
    if isinstance(value, dict) and LINKS in value:
        return value[LINKS], f"within an object, under “{LINKS}”"
    if isinstance(value, str) and _are_calls(value):
        return [_link(x, y, kind) for kind, x, y in _CALL.findall(value)], "as TYPE(x,y)"
    if isinstance(value, list) and value and all(map(_is_triple, value)):
        return [_link(*triple) for triple in value], "as [x, y, type]"
    return value, ""


def are_links(value: object) -> bool:
    """Whether it has at least one, going by the first."""
    links, _ = usual_links(value)
    first = links[0] if isinstance(links, list) and links else None
    names = map(fold, first) if isinstance(first, dict) else ()
    return {"x", "y"} <= {LINK_FIELDS.get(name, name) for name in names}
