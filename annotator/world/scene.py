"""What the 3D view draws for a stretch of a game."""

from collections.abc import Sequence

from msgspec import Struct

from annotator.world.alignment import Aligner
from annotator.world.arena import Arena
from annotator.world.blocks import Block, World, to_blocks
from annotator.world.game import Backdrop, Event, Message, Place, Pose, last_pose, replay
from annotator.world.roles import Roles

MAX_LAYOUT_BLOCKS = 200_000  # in all of a scene's layouts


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
    arena: Arena | None  # null when the game is only chat
    roles: Roles


def _fit_each_step(
    start: World, events: Sequence[Event], target: World, arena: Arena
) -> tuple[list[list[Block]], list[Fit]]:
    """Among tied alignments the one already shown stays, so the overlay does not jump.

    The choice never looks ahead, which would tell an evaluator how the game went on. A scene
    that holds as many layouts as it can chooses among those.
    """
    aligner = Aligner(start, target, arena)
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
        if not best.has(shown):
            most_central = int(best.target.off_centre[best.ids].argmin())
            shown = int(best.ids[most_central])
            if shown not in numbers:
                numbers[shown] = len(layouts)
                layouts.append(to_blocks(best.world(most_central)))
                if (len(layouts) + 1) * len(target) > MAX_LAYOUT_BLOCKS:
                    aligner.keep_only(list(numbers))
        fits.append(Fit(numbers[shown], best.distance, best.count_distinct()))
    return layouts, fits


def build_scene(
    events: Sequence[Event],
    target: World | None,
    backdrop: Backdrop,
    first: int = 0,
    end_pose: Pose | None = None,
) -> Scene:
    """The scene of `events[first:]`."""
    start = replay(events[:first], backdrop.start)
    shown = list(events[first:])
    arena = backdrop.arena
    layouts, fits = _fit_each_step(start, shown, target, arena) if target and arena else ([], [])
    pose = last_pose(events[:first])
    return Scene(to_blocks(start), shown, pose, end_pose, layouts, fits, arena, backdrop.roles)
