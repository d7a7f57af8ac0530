"""What the 3D view draws for a stretch of a game."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from annotator.world.alignment import Alignments, align
from annotator.world.blocks import Block, World, to_blocks
from annotator.world.game import Event, Message, Pose, apply_event, last_pose, replay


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


def _most_central(best: Alignments) -> int:
    xs, zs = best.columns()
    off_x = xs.min(axis=1) + xs.max(axis=1)
    off_z = zs.min(axis=1) + zs.max(axis=1)
    return int(np.argmin(off_x**2 + off_z**2))


def build_scene(
    events: Sequence[Event], target: World | None, first: int = 0, end_pose: Pose | None = None
) -> Scene:
    """The scene of `events[first:]`.

    Among tied alignments the one already shown stays, so the overlay does not jump. The choice
    never looks ahead, which would tell an evaluator how the game went on.
    """
    world = replay(events[:first])
    start = to_blocks(world)
    layouts: list[list[Block]] = []
    fits: list[Fit] = []
    if target:
        numbers: dict[int, int] = {}
        shown = -1
        for event in (None, *events[first:]):
            if isinstance(event, Message):
                fits.append(fits[-1])
                continue
            if event:
                apply_event(world, event)
            best = align(world, target)
            if shown not in best.ids:
                index = _most_central(best)
                shown = int(best.ids[index])
                if shown not in numbers:
                    numbers[shown] = len(layouts)
                    layouts.append(to_blocks(best.world(index)))
            fits.append(Fit(numbers[shown], best.distance, len(best.distinct())))
    return Scene(start, list(events[first:]), last_pose(events[:first]), end_pose, layouts, fits)
