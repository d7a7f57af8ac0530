"""A Builder's act as people are shown it: its effect for the 3D view, and in a few words."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from annotator.world.acting import Act, Effect, carry_out
from annotator.world.arena import Arena
from annotator.world.blocks import Block, World
from annotator.world.game import Pick, Place, replay
from annotator.world.scene import Scene


class ShownAct(Struct, frozen=True):
    """A cell whose colour changed is among both the removed and the added."""

    text: str  # the Builder's words, which spans count into
    moves: tuple[Place | Pick, ...]  # to play
    added: list[Block]
    removed: list[Block]
    summary: str  # of the effect


def _tally(kinds: Iterable[str]) -> str:
    """In an order that says nothing of how the moves were made."""
    counts = sorted(Counter(kinds).items(), key=lambda each: (-each[1], each[0]))
    return ", ".join(f"{count} {kind}" for kind, count in counts)


def effect_in_words(effect: Effect, arena: Arena) -> str:
    """As in `Adds 3 red, 1 blue. Removes 2 green.` Empty if nothing changes."""
    added = {block[:3]: block[3] for block in effect.added}
    removed = {block[:3]: block[3] for block in effect.removed}
    tallies = {
        "Adds": _tally(colour for cell, colour in added.items() if cell not in removed),
        "Removes": _tally(colour for cell, colour in removed.items() if cell not in added),
        "Changes": _tally(f"{removed[cell]} to {added[cell]}" for cell in added if cell in removed),
    }
    sentences = [f"{verb} {tally}." for verb, tally in tallies.items() if tally]
    if outside := sum(not arena.holds(cell) for cell in added):
        sentences.append(f"{outside} {'is' if outside == 1 else 'are'} outside the region.")
    return " ".join(sentences)


def show_acts(acts: Iterable[Act], scene: Scene, *, net: bool = False) -> list[ShownAct]:
    """Each is carried out on the world at the scene's last step.

    With `net`, the moves are those of the effect, without slips and in a fixed order.
    """
    arena = scene.arena
    if arena is None:
        return [ShownAct(act.text, (), [], [], "" if act.text else "Says nothing.") for act in acts]
    start: World = {(x, y, z): colour for x, y, z, colour in scene.start}
    world = replay(scene.events, start)
    shown = []
    for act in acts:
        effect = carry_out(act.moves, world, arena)
        moves = effect.moves if net else act.moves
        idle = "Its moves change nothing." if moves else "Makes no move."
        summary = effect_in_words(effect, arena) or idle
        shown.append(ShownAct(act.text, moves, effect.added, effect.removed, summary))
    return shown
