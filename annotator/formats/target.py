"""An MDC target, `C<n>.xml`: `DrawBlock` elements with no root, x and z offset by 100."""

from xml.etree.ElementTree import Element

from annotator.errors import InputError
from annotator.formats.block_types import block_colour
from annotator.formats.decoding import decode_xml, whole_number
from annotator.formats.files import File
from annotator.formats.format import Format, Reader
from annotator.formats.game_names import usual_name
from annotator.formats.material import Material, put
from annotator.limits import MAX_LABEL
from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import Cell, Colour

_OFFSET = 100


def read_target(data: bytes, file: str) -> dict[Cell, Colour]:
    return _blocks(decode_xml(data, file), file)


def _blocks(root: Element, file: str) -> dict[Cell, Colour]:
    target: dict[Cell, Colour] = {}
    for number, element in enumerate(root.iter("drawblock"), 1):
        place = f"block {number}"
        x, y, z = (whole_number(element, axis, file, place) for axis in "xyz")
        cell = (x - _OFFSET, y, z - _OFFSET)
        if not (colour := block_colour(element.get("type", ""))):
            raise InputError(file, f"unknown block type {element.get('type', '')!r}.", place)
        if not MDC_ARENA.holds(cell):
            cause = f"({x}, {y}, {z}) is outside the region: x and z 95 to 105, y 1 to 9."
            raise InputError(file, cause, place)
        if target.setdefault(cell, colour) != colour:
            raise InputError(file, f"({x}, {y}, {z}) already holds a {target[cell]} block.", place)
    if not target:
        raise InputError(file, "it holds no DrawBlock element.")
    return target


def _add(material: Material, file: File, data: bytes) -> None:
    name = usual_name(file.path.stem)[:MAX_LABEL]
    root = decode_xml(data, str(file.path))
    blocks = None
    with material.document(file, "target", name, whole_file=True):
        blocks = _blocks(root, str(file.path))
    if blocks:
        put(material.targets, name, blocks, file)


FORMAT = Format(
    "a target",
    "C1.xml and so on, or other XML of DrawBlock elements",
    readers=(
        Reader(r"c\d+\.xml", _add),
        Reader(r".*\.xml", _add, mark="<DrawBlock[^>]*cwc_", unless=r"<Mission|<Draw(?!Block|ing)"),
    ),
)
