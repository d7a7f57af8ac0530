"""Saying an instruction again, for a Builder who has not followed it."""

import re
from collections.abc import Iterator

from annotator.world.arena import MDC_ARENA
from annotator.world.game import Place
from parser_worker.ml.grounded.chat import has_directions
from parser_worker.ml.grounded.paraphrases import paraphrases, variants
from parser_worker.ml.grounded.plans import AT_A_GLANCE, STEP_BACK, Plan
from parser_worker.ml.grounded.situation import Situation
from parser_worker.ml.planner.steps import Line, Step
from parser_worker.ml.planner.viewpoint import number

_ASKEW = 25  # degrees from facing a side of the grid, beyond which left and right blur


def standing(situation: Situation) -> Plan | None:
    """The plan that one of our own messages asked for, if the Builder has not moved since."""
    said = situation.said_since_move[-2:]
    for plan in situation.plans if said else ():
        bases = [plan.text, *_ways(plan.step, plan, situation)]
        texts = (text for base in bases for text in _forms(base, situation))
        if any(message.endswith(text) for text in texts for message in said):
            return plan
    return None


def reworded(plan: Plan, situation: Situation) -> str:
    """From another landmark, or else only its first block, or else in other words."""
    # A question about the step's size or colour is no sign that it is too much.
    whole = situation.need == "number" or situation.question.topic not in ("none", "unknown")
    said = situation.said_since_move
    bases = [plan.text, *_ways(plan.step, plan, situation)]
    if isinstance(line := plan.step, Line) and line.length > 1 and not whole:
        bases += _ways(Line(line.colour, line.start), plan, situation)

    def last_said(text: str) -> int:
        return max((n for n, message in enumerate(said) if message.endswith(text)), default=-1)

    untried = (base for base in bases if max(map(last_said, _forms(base, situation))) < 0)
    # The planner's own words are the fullest, so they come before any shorter form.
    return next(untried, None) or min([*bases, *paraphrases(plan, situation)], key=last_said)


def _forms(base: str, situation: Situation) -> list[str]:
    """All that it may have been said as. "That" was said of the last block while it was new."""
    last = situation.moment.last_move
    return variants(base, situation, [last.cell] if isinstance(last, Place) else [])


def _ways(step: Step, plan: Plan, situation: Situation) -> Iterator[str]:
    """Wordings that are about as easy as the plan's, first those that need no memory."""
    stepped_back = plan.text.startswith(STEP_BACK)
    for wording in situation.wordings(stepped_back):
        for phrase in wording.ways(step):
            if phrase.cost <= AT_A_GLANCE + plan.puzzle + 0.5:
                yield STEP_BACK * stepped_back + phrase.text


def explanations(text: str, plan: Plan | None, situation: Situation) -> Iterator[str]:
    """What may help a Builder to find the place that an instruction means, the best first."""
    askew = (situation.moment.pose.yaw + 45) % 90 - 45
    if abs(askew) > _ASKEW and has_directions(text):
        yield f"turn a little to your {'left' if askew > 0 else 'right'} to face the grid squarely"
    if "behind" in text:
        yield "behind means on the side away from you"
    if "your side" in text:
        yield "your side is the one nearest to you"
    if re.search("left|right", text):
        yield "left and right are as you see them now"
    if plan and isinstance(plan.step, Line):
        level = plan.step.start[1] - MDC_ARENA.floor + 1
        where = f"at height {number(level)}" if level > 1 else "on the ground"
        yield f"it {'starts' if plan.step.length > 1 else 'goes'} {where}"
