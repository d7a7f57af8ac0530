"""The ways in which scripts write a dialogue's links, brought to a list of objects."""

import re

from annotator.spelling import fold

LINKS = "relations"
LINK_FIELDS = {
    **dict.fromkeys(("source", "src", "from", "head"), "x"),
    **dict.fromkeys(("target", "tgt", "to", "dep", "dependent"), "y"),
    **dict.fromkeys(("label", "relation", "rel"), "type"),
}
_CALL = re.compile(r"(?<![\w-])([\w-]+)\( *([0-9]{1,6}) *, *([0-9]{1,6}) *\)")  # Llamipa's RES(0,1)
# By the types of their values: how they are written, and where x, y and the type stand.
_TRIPLES: dict[tuple[type, ...], tuple[str, tuple[int, int, int]]] = {
    (int, int, str): ("as [x, y, type]", (0, 1, 2)),
    (int, int, int): ("as [x, y, type]", (0, 1, 2)),
    (str, int, int): ("as [type, x, y]", (1, 2, 0)),
}


def _shape(value: object) -> tuple[type, ...]:
    return tuple(map(type, value)) if isinstance(value, list) else ()


def _link(x: object, y: object, kind: object) -> dict[str, object]:
    return {"x": x, "y": y, "type": kind}


def _are_calls(text: str) -> bool:
    return all(map(_CALL.fullmatch, filter(None, re.split(r"(?<=\))[\s,;]*", text.strip()))))


def has_calls(value: object) -> bool:
    """Whether it is a text with a link in it, even if a model went on with something else."""
    return isinstance(value, str) and bool(_CALL.search(value))


def usual_links(value: object) -> tuple[object, str]:
    """With how they were written, if that was not the usual way. Anything else stays as it is."""
    if isinstance(value, dict) and LINKS in value:
        return value[LINKS], f"within an object, under “{LINKS}”"
    items = value if isinstance(value, list) else [value]
    if items and all(isinstance(each, str) and _are_calls(each) for each in items):
        calls = _CALL.findall(" ".join(map(str, items)))
        return [_link(x, y, kind) for kind, x, y in calls], "as TYPE(x,y)"
    if isinstance(value, list) and value and all(_shape(each) in _TRIPLES for each in value):
        links = [_link(*(each[at] for at in _TRIPLES[_shape(each)][1])) for each in value]
        return links, _TRIPLES[_shape(value[0])][0]
    return value, ""


def are_links(value: object) -> bool:
    """Whether it has at least one, going by the first. Three numbers may as well be a cell."""
    if isinstance(value, list) and value and _shape(value[0]) == (int, int, int):
        return False
    links, _ = usual_links(value)
    first = links[0] if isinstance(links, list) and links else None
    names = map(fold, first) if isinstance(first, dict) else ()
    return {"x", "y"} <= {LINK_FIELDS.get(name, name) for name in names}
