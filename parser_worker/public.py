"""All that another package's generator or Builder needs.

Unlike other modules, it stays the same in later releases.

It imports no Django, so a model can be tested without an installation.
"""

from annotator.world.acting import Act, carry_out
from annotator.world.alignment import align
from annotator.world.arena import MDC_ARENA, Arena, Paint
from annotator.world.blocks import World
from annotator.world.game import Backdrop, Message, Moment, Pick, Place, Pose
from annotator.world.needs import Needs
from annotator.world.roles import Roles

__all__ = [
    "MDC_ARENA",
    "Act",
    "Arena",
    "Backdrop",
    "Message",
    "Moment",
    "Needs",
    "Paint",
    "Pick",
    "Place",
    "Pose",
    "Roles",
    "aligned_target",
    "carry_out",
]


def aligned_target(moment: Moment) -> World:
    """The target, turned and shifted to fit what is built if its corpus allows that.

    Of alignments that tie, it is the most central, so that a first block is not asked for in a
    corner.
    """
    arena = moment.backdrop.arena
    if arena is None or not moment.target:
        return moment.target
    alignments = align(moment.world, moment.target, arena)
    return alignments.world(alignments.most_central())
