"""What a sheet shows besides its scene and its texts, in a study, its practice or its preview."""

from collections.abc import Sequence

from msgspec import Struct

from annotator.world.game import Event, Message
from annotator.world.scene import Scene
from annotator.world.shown_acts import ShownAct, show_acts
from evaluation.protocol.acts import read_act
from evaluation.protocol.design import Design


class Earlier(Struct):
    """How much came before the scene's first event."""

    messages: int
    moves: int
    url: str | None  # of the scene that holds it all


def acts_of(texts: Sequence[str], scene: Scene, design: Design) -> list[ShownAct] | None:
    if design.role != "builder":
        return None
    return show_acts(map(read_act, texts), scene, net=design.net_effects)


def earlier_than(scene: Scene, so_far: Sequence[Event], url: str | None = None) -> Earlier | None:
    """`so_far` is the game up to the scene's end. None if the scene holds all of it."""
    before = so_far[: len(so_far) - len(scene.events)]
    messages = sum(isinstance(event, Message) for event in before)
    return Earlier(messages, len(before) - messages, url) if before else None
