"""Picks the next step and its words."""

import math

from annotator.errors import UserError
from annotator.world.game import Moment, Move
from parser_worker.ml.planner.step_choice import Option, next_steps
from parser_worker.ml.planner.steps import Done, Remove, Replace, Shift, Step
from parser_worker.ml.planner.viewpoint import Viewpoint
from parser_worker.ml.planner.wording import Wording

STEPPING_BACK = 2.5
UNBUILDABLE = "The target cannot be built with the blocks that the Builder has."


class Planner:
    def generate(self, moment: Moment) -> str:
        """The step that is best once the effort of following its words is counted too."""
        options = next_steps(moment)
        here = _easiest(options, Wording(Viewpoint(moment)), math.inf)
        bound = here[0] - STEPPING_BACK if here else math.inf
        if options and options[0].cost < bound:
            back = _easiest(options, Wording(Viewpoint(moment, stepped_back=True)), bound)
            if back:
                return f"step back, then {back[2]}"
        if here is None:
            raise UserError(UNBUILDABLE)
        _, step, text = here
        return f"now {text}" if _follows_on(moment, step) else text


def _easiest(
    options: list[Option], wording: Wording, bound: float
) -> tuple[float, Step, str] | None:
    """The option with the least total cost under `bound`, with that cost and its words."""
    best = None
    for option in options:
        if option.cost >= bound:
            break  # the options are sorted, and words never cost less than nothing
        phrase = wording.say(option.step)
        if phrase and option.cost + phrase.cost < bound:
            bound = option.cost + phrase.cost
            best = (bound, option.step, phrase.text)
    return best


def _follows_on(moment: Moment, step: Step) -> bool:
    """Whether "now" fits. It sounds like approval, so it never opens a correction."""
    removes_mistake = isinstance(step, Remove) and not step.were_supports
    corrects = removes_mistake or isinstance(step, Replace | Shift)
    just_moved = bool(moment.events) and isinstance(moment.events[-1], Move)
    return just_moved and not corrects and not isinstance(step, Done)
