"""An MDC target, `C<n>.xml`: `DrawBlock` elements with no root, x and z offset by 100."""

import re
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from annotator.errors import InputError
from annotator.formats.block_types import block_colour
from annotator.formats.decoding import decode_text
from annotator.world.blocks import Cell, Colour, in_region

_OFFSET = 100
_DECLARATION = re.compile(r"<\?xml[^>]*\?>")
_WHOLE = re.compile(r"\s*([-+]?[0-9]{1,9})(?:\.0*)?\s*")


def _coordinate(element: Element, axis: str, file: str, place: str) -> int:
    if not (number := _WHOLE.fullmatch(element.get(axis, ""))):
        raise InputError(file, f"{axis} must be a whole number, not {element.get(axis, '')!r}.", place)
    return int(number[1])


def read_target(data: bytes, file: str) -> dict[Cell, Colour]:
    # Wrapping the text in a root also makes a DOCTYPE, and so any entity, a syntax error.
    try:
        root = fromstring(f"<target>{_DECLARATION.sub('', decode_text(data, file), count=1)}</target>")
    except ParseError as error:
        raise InputError(file, f"the XML is {str(error).split(':')[0]}.", f"line {error.position[0]}") from None
    target: dict[Cell, Colour] = {}
    for number, element in enumerate(root.iterfind(".//{*}DrawBlock"), 1):
        place = f"block {number}"
        x, y, z = (_coordinate(element, axis, file, place) for axis in "xyz")
        cell = (x - _OFFSET, y, z - _OFFSET)
        if not (colour := block_colour(element.get("type", ""))):
            raise InputError(file, f"unknown block type {element.get('type', '')!r}.", place)
        if not in_region(cell):
            raise InputError(file, f"({x}, {y}, {z}) is outside the region: x and z 95 to 105, y 1 to 9.", place)
        if target.setdefault(cell, colour) != colour:
            raise InputError(file, f"({x}, {y}, {z}) already holds a {target[cell]} block.", place)
    if not target:
        raise InputError(file, "it holds no DrawBlock element.")
    return target
