"""What the readers of graphs share."""

from collections.abc import Iterable, Sequence

from annotator.errors import InputError
from annotator.notes import note
from annotator.sdrt.checks import too_large
from annotator.sdrt.cycles import find_cycle
from annotator.sdrt.graph import Dialogue, Unit, unit_id
from annotator.sdrt.moves import evident_moves, is_tokenised, spell_moves
from annotator.wording import counted
from annotator.world.game import BUILDER, Pick, Place


def make_unit(
    index: int,
    speaker: str,
    text: str,
    moves: Sequence[Place | Pick] = (),
    *,
    builder: str = BUILDER,
) -> Unit:
    """A unit that is not yet anchored: the `builder`'s moves if there are any, or else speech."""
    if moves:
        anchors = (None,) * len(moves)
        return Unit(unit_id(index), float(index), builder, spell_moves(moves), moves=anchors)
    return Unit(unit_id(index), float(index), speaker, text)


def note_joined_signs(texts: Iterable[str], file: str) -> None:
    """`texts` are those of the units that may be the Builder's."""
    if joined := sum(is_tokenised(text) and bool(evident_moves(text)) for text in texts):
        how = "a minus that stands apart was joined to its number"
        note(f"{file}: in {counted(joined, 'action unit')}, {how}.", "signs")


def refuse_size(units: int, links: int, file: str, name: str) -> None:
    if excess := too_large(units, links):
        raise InputError(file, f"it has {excess}.", f"dialogue {name}")


def refuse_cycle(dialogue: Dialogue, file: str) -> None:
    if cycle := find_cycle(dialogue.graph.links, dialogue.graph.groups):
        index = {unit.id: str(number) for number, unit in enumerate(dialogue.graph.units)}
        path = " → ".join(index.get(name, "a group") for name in cycle)
        cause = f"the links form a cycle through units {path}."
        raise InputError(file, cause, f"dialogue {dialogue.id}")
