"""What the 3D view draws for a stretch of a game."""

from collections.abc import Sequence

from msgspec import Struct

from annotator.world.alignment import Aligner
from annotator.world.blocks import Block, World, to_blocks
from annotator.world.game import Event, Message, Place, Pose, last_pose, replay


class Fit(Struct, frozen=True):
    """How the target lies on the world at one step."""

    layout: int  # index into `Scene.layouts`
    distance: int
    ties: int  # different aligned targets at this distance, this one included


class Scene(Struct, frozen=True):
    """Step 0 is the world `start`, and step n follows the n-th of `events`."""

    start: list[Block]
    events: list[Event]
    start_pose: Pose | None
    end_pose: Pose | None  # at the last step, if the Builder has moved since the last event
    layouts: list[list[Block]]  # the target, aligned in each way that a step needs
    fits: list[Fit]  # one a step; empty when the game has no target


def _fit_each_step(
    start: World, events: Sequence[Event], target: World
) -> tuple[list[list[Block]], list[Fit]]:
    """Among tied alignments the one already shown stays, so the overlay does not jump.

    The choice never looks ahead, which would tell an evaluator how the game went on.
    """
    aligner = Aligner(start, target)
    layouts: list[list[Block]] = []
    fits: list[Fit] = []
    numbers: dict[int, int] = {}
    shown = -1
    for event in (None, *events):
        if isinstance(event, Message):
            fits.append(fits[-1])
            continue
        if event:
            aligner.put(event.cell, event.colour if isinstance(event, Place) else None)
        best = aligner.best()
        if shown not in best.ids.tolist():
            most_central = int(best.target.off_centre[best.ids].argmin())
            shown = int(best.ids[most_central])
            if shown not in numbers:
                numbers[shown] = len(layouts)
                layouts.append(to_blocks(best.world(most_central)))
        fits.append(Fit(numbers[shown], best.distance, best.count_distinct()))
    return layouts, fits


def build_scene(
    events: Sequence[Event], target: World | None, first: int = 0, end_pose: Pose | None = None
) -> Scene:
    """The scene of `events[first:]`."""
    start = replay(events[:first])
    shown = list(events[first:])
    layouts, fits = _fit_each_step(start, shown, target) if target else ([], [])
    return Scene(to_blocks(start), shown, last_pose(events[:first]), end_pose, layouts, fits)
