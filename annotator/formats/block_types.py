"""Minecraft's names for the MDC's six blocks, which logs and targets share."""

from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import Colour

_BY_TYPE = {
    f"{mod}cwc_{infix}{colour}_rn": colour
    for colour in MDC_ARENA.names
    for mod in ("", "cwcmod:")
    for infix in ("", "minecraft_")
}


def block_colour(block_type: str) -> Colour | None:
    return _BY_TYPE.get(block_type) or _BY_TYPE.get(block_type.strip().lower())
