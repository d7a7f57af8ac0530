"""True statements about the target and the work that is left.

All hold however the target is turned.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import Colour, World
from parser_worker.ml.grounded.plans import Plan
from parser_worker.ml.grounded.shapes import extent, name_shapes
from parser_worker.ml.grounded.situation import Situation
from parser_worker.ml.planner.steps import STOCK, Line
from parser_worker.ml.planner.viewpoint import counted, number


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def of_the_whole(target: World) -> Iterator[str]:
    counts = Counter(target.values())
    colours = sorted(counts, key=lambda colour: (-counts[colour], colour))
    blocks = counted(len(target), "block")
    height = max(y for _, y, _ in target)
    if len(colours) == 1:
        yield f"this one is made of {counted(len(target), f'{colours[0]} block')}"
    elif len(colours) < 4:
        yield f"this one is made of {len(target)} {_listed(colours)} blocks"
    across, _, along = extent(target)
    if height == MDC_ARENA.floor:
        yield f"this one has {blocks} and is flat on the ground"
    elif min(across, along) == 1 < max(across, along):
        width = number(max(across, along))
        yield f"this one stands up like a wall, {width} wide and {number(height)} tall"
    else:
        yield f"this one has {blocks} and is {number(height)} blocks tall"
    if shape := name_shapes(target):
        yield f"we are going to make {shape}"


def in_brief(target: World) -> str:
    """Nothing if it has no shape with a name, since a count does not help with the first step."""
    shape = name_shapes(target)
    return f"we are going to make {shape}" if shape else ""


def of_a_new_part(plan: Plan | None, situation: Situation) -> str:
    """The shape of the colour that a plan begins, if that is more than the plan itself says."""
    if not plan or plan.mends or situation.built[plan.colour] or len(situation.wanted) == 1:
        return ""
    cells = [cell for cell, found in situation.moment.target.items() if found == plan.colour]
    shape = name_shapes(cells)
    is_news = shape and not shape.startswith(("a row", "a column"))
    return f"the {plan.colour} blocks will make {shape}" if is_news else ""


def of_the_next_colour(colour: Colour, situation: Situation) -> str:
    return f"the next block is {colour}" if situation.built else f"we'll start with {colour}"


def of_what_is_left(situation: Situation) -> Iterator[str]:
    if missing := situation.alignments.distance - situation.strays:
        yield f"we need {counted(missing, 'more block')}"


def of_the_size(plan: Plan | None) -> str:
    if plan and isinstance(plan.step, Line):
        return f"just {counted(plan.step.length, 'block')} for now"
    return ""


def of_the_end(situation: Situation) -> Iterator[str]:
    left = situation.alignments.distance
    if not situation.strays and left <= 3 < len(situation.moment.world):
        yield f"we're almost done, just {counted(left, 'more block')}"


def of_what_stands(situation: Situation) -> Iterator[str]:
    if situation.built and not situation.strays:
        yield "what's built so far is right"


def of_the_stock(colour: Colour, situation: Situation) -> str:
    if (left := STOCK[colour] - situation.built[colour]) > 0:
        return f"you still have {counted(left, f'{colour} block')}"
    if situation.strays:
        return "you get back each block that you remove"
    return f"that's all of the {colour} blocks"


def of_mistakes(situation: Situation) -> Iterator[str]:
    """For more wrong blocks than one instruction mends.

    One or two are better mended than talked about.
    """
    if situation.strays > 2:
        yield f"{number(situation.strays)} of the blocks are in the wrong place"
    for colour in sorted({plan.colour for plan in situation.plans if plan.mends}):
        wanted = situation.wanted[colour]
        if situation.built[colour] > wanted > 0 and situation.strays > 1:
            yield f"there should only be {counted(wanted, f'{colour} block')}"
