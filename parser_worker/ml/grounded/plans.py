"""The few steps that are worth asking for at a moment, each in the planner's words."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from annotator.world.blocks import Cell, Colour, World
from annotator.world.game import Moment, Move, Place
from parser_worker.ml.grounded.agenda import colour_placed
from parser_worker.ml.planner.generator import STEPPING_BACK
from parser_worker.ml.planner.step_choice import PER_EXTRA_BLOCK, Option
from parser_worker.ml.planner.steps import Line, Remove, Replace, Shift, Step, moved
from parser_worker.ml.planner.viewpoint import Viewpoint
from parser_worker.ml.planner.wording import Wording

MOST_PLANS = 6
SLACK = 3.0  # how much more than the easiest plan another may cost
AT_A_GLANCE = 2.0  # the most that words cost if a person finds their block at once
PUZZLING = 2.0  # the extra weight of what they cost beyond that
STEP_BACK = "step back, then "


class Plan(NamedTuple):
    """A step in the planner's words."""

    cost: float
    step: Step
    text: str
    colour: Colour
    puzzle: float  # what the words cost beyond `AT_A_GLANCE`

    @property
    def mends(self) -> bool:
        return bool(faulted(self.step))

    @property
    def tidies(self) -> bool:
        return tidies(self.step)


def tidies(step: Step) -> bool:
    return isinstance(step, Remove) and step.were_supports


def faulted(step: Step) -> Collection[Cell]:
    """The blocks that a step treats as mistakes."""
    if isinstance(step, Replace | Shift):
        return [step.cell]
    return step.cells if isinstance(step, Remove) and not step.were_supports else []


def with_first_blocks(options: Sequence[Option], begun: Move | None) -> list[Option]:
    """People often ask for a line's first block alone, and for the rest once that is in place.

    A line that carries on from the move `begun` is that rest, so it is asked for whole.
    """
    firsts = []
    for option in options:
        if isinstance(line := option.step, Line) and line.length > 1:
            before = moved(line.start, line.direction, -1)
            if isinstance(begun, Place) and (begun.cell, begun.colour) == (before, line.colour):
                continue
            cost = option.cost - PER_EXTRA_BLOCK * min(line.length - 1, 5)
            firsts.append(Option(cost, Line(line.colour, line.start)))
    return [*options, *firsts]


def easiest_plans(options: Iterable[Option], moment: Moment) -> list[Plan]:
    """Easiest first. There are none if no option can be put into words."""
    ranked = sorted(options, key=lambda option: option.cost)
    plans = _worded(ranked, Viewpoint(moment), moment.world)
    if ranked and (not plans or ranked[0].cost + STEPPING_BACK < plans[0].cost):
        back = _worded(ranked, Viewpoint(moment, stepped_back=True), moment.world)
        if back and (not plans or back[0].cost + STEPPING_BACK < plans[0].cost):
            return [back[0]._replace(text=STEP_BACK + back[0].text)]
    return plans


def _worded(options: Iterable[Option], view: Viewpoint, world: World) -> list[Plan]:
    wording = Wording(view)
    plans: list[Plan] = []
    bound = float("inf")
    for option in options:
        if option.cost >= bound:
            break  # words never cost less than nothing
        phrase = wording.say(option.step)
        if phrase and all(plan.text != phrase.text for plan in plans):
            puzzle = max(0, phrase.cost - AT_A_GLANCE)
            cost = option.cost + phrase.cost + PUZZLING * puzzle
            plans.append(Plan(cost, option.step, phrase.text, _colour(option.step, world), puzzle))
            plans.sort(key=lambda plan: plan.cost)
            bound = min([plans[0].cost + SLACK, *(plan.cost for plan in plans[MOST_PLANS:])])
    near = [plan for plan in plans[:MOST_PLANS] if plan.cost <= bound]
    # The network knows only which words people use, so it must not be offered a needless puzzle.
    least = min((plan.puzzle for plan in near), default=0)
    return [plan for plan in near if plan.puzzle <= least + 0.3]


def _colour(step: Step, world: World) -> Colour:
    if isinstance(step, Replace):
        return step.colour
    cells = step.cells if isinstance(step, Remove) else faulted(step)
    return colour_placed(step) or world[next(iter(cells))]
