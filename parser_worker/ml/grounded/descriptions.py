"""True statements about the target and the work that is left.

All hold however the target is turned.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import Colour, World
from parser_worker.ml.grounded.shapes import extent, name_shapes
from parser_worker.ml.grounded.situation import Plan, Situation
from parser_worker.ml.planner.steps import DOWN, Float, Line, moved
from parser_worker.ml.planner.viewpoint import counted, number

_LAYERS = ("bottom", "second", "third", "fourth", "fifth")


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


def of_a_colour(colour: Colour, situation: Situation) -> Iterator[str]:
    """For a colour that is still to be placed."""
    target = situation.moment.target
    built = situation.built[colour]
    cells = [cell for cell, found in target.items() if found == colour]
    if built and not situation.strays:
        yield f"we need {counted(len(cells) - built, f'more {colour} block')}"
    else:
        only = "only " if len(cells) == 1 else ""
        yield f"there will be {only}{counted(len(cells), f'{colour} block')} in total"
    noun = f"{colour} blocks" if len(cells) > 1 else f"{colour} block"
    subject = f"all of the {noun}" if len(cells) > 2 else f"the {noun}"
    if shape := name_shapes(cells):
        yield f"the {colour} blocks will make {shape}"
    bases = {target.get(moved(cell, DOWN)) for cell in cells}
    if all(y == MDC_ARENA.floor for _, y, _ in cells):
        yield f"{subject} will be on the ground"
    elif len(bases) == 1 and (base := bases.pop()) and len(cells) > 1:
        article = "" if base == colour else "the "
        yield f"{subject} will be on top of {article}{base} blocks"
    elif not built and all(y > MDC_ARENA.floor for _, y, _ in cells):
        yield f"{subject} will be off the ground"


def of_a_layer(level: int, situation: Situation) -> Iterator[str]:
    """For a layer that has hardly been begun, in a structure that has several."""
    target = situation.moment.target
    layer = Counter(colour for (_, y, _), colour in sorted(target.items()) if y == level)
    begun = sum(y == level for _, y, _ in situation.moment.world)
    top = max(y for _, y, _ in target)
    has_name = top > MDC_ARENA.floor and (level == top or level <= len(_LAYERS))
    if 2 * begun < layer.total() > 1 and len(layer) < 3 and has_name:
        blocks = _listed([counted(n, f"{colour} block") for colour, n in layer.most_common()])
        name = "top" if level == top else _LAYERS[level - MDC_ARENA.floor]
        yield f"the {name} layer has {blocks}"


def of_the_next_step(plan: Plan, situation: Situation) -> Iterator[str]:
    step = plan.step
    if isinstance(step, Float):
        yield f"the next {plan.colour} block will be floating"
    elif isinstance(step, Line) and step.length > 1:
        kind = "column" if step.direction[1] else "row"
        line = f"a {kind} of {number(step.length)} {plan.colour} blocks"
        yield f"{'next we are going to make' if situation.built else 'we will start with'} {line}"


def of_the_next_colour(colour: Colour, situation: Situation) -> str:
    return f"the next block is {colour}" if situation.built else f"we'll start with {colour}"


def of_progress(situation: Situation) -> Iterator[str]:
    """While no wrong block stands."""
    if (left := situation.alignments.distance) <= 3 < len(situation.moment.world):
        yield f"we're almost done, just {counted(left, 'more block')}"
    for colour in sorted(set(situation.added.values())):
        if situation.built[colour] == situation.wanted[colour] > 1:
            yield f"that's all of the {colour} blocks"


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
