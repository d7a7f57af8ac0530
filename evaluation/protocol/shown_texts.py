"""From a system's output to the text that evaluators judge, for either role."""

from collections.abc import Sequence

from annotator.world.acting import Act, carry_out
from annotator.world.blocks import World
from annotator.world.game import Event, Message
from annotator.world.turns import Player, real_act
from evaluation.protocol.acts import read_act, spell_act
from evaluation.protocol.blinding import surface_form
from evaluation.protocol.design import Design
from evaluation.protocol.setting import Setting


def real_output(role: Player, events: Sequence[Event], index: int) -> str:
    """What the real player said or did in the turn that starts at this event."""
    if role == "builder":
        return spell_act(real_act(events, index))
    said = events[index]
    return said.text if isinstance(said, Message) else ""


def _words(text: str, design: Design, setting: Setting) -> str:
    if design.one_surface_form:
        return surface_form(text, english=setting.is_english)
    return " ".join(text.split())


def shown_form(output: str, design: Design, setting: Setting, world: World) -> str:
    """Outputs with the same form are shown once. Only a Builder's needs the `world` before it."""
    if design.role == "architect":
        return _words(output, design, setting)
    act = read_act(output)
    moves = act.moves if setting.arena else ()
    if design.net_effects and setting.arena:
        moves = carry_out(moves, world, setting.arena).moves
    return spell_act(Act(moves, _words(act.text, design, setting)))
