"""Other ways to word one of the planner's instructions.

None changes which blocks or cells it means.
"""

import re
from collections.abc import Collection, Sequence

from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import Cell
from parser_worker.ml.grounded.plans import STEP_BACK, Plan
from parser_worker.ml.grounded.situation import Situation
from parser_worker.ml.planner.steps import DOWN, Line, distance, moved, offset
from parser_worker.ml.planner.viewpoint import number

Rule = tuple[str, Sequence[str]]  # a pattern, and what may replace it

PLAIN_NAME = 1.5  # the most that the words of a plainly named step cost

_COLOUR = f"(?:{'|'.join(MDC_ARENA.names)})"
_DIGITS = {number(count): str(count) for count in range(2, 13)}
_JUST_PLACED = rf"the (?:(?:{_COLOUR} block|one) you just|last block you) placed"

_RULES: tuple[Rule, ...] = (
    (r"^put a row of (\w+ (?:more )?\w+ blocks to the (?:left|right) of)", [r"put \1"]),
    (r"^(?:put|build) (?=a (?:row|column) of)", ["make ", "build "]),
    (r"^stack ", ["put "]),
    (r"^put (?!that)", ["place ", "add "]),
    (r"\banother\b", ["one more"]),
    (rf"^(put|place|add) an? (?={_COLOUR} block)", [r"\1 one "]),
    (
        rf"^(add \w+ more) {_COLOUR} blocks? (?=on top of|to the)(?!.*(?:, | row|most \w+ column))",
        [r"\1 "],
    ),
    (r"^add (?=\w+ more (?:on top of|to the))", [""]),
    (r"^put (?=another \w+ block|\w+ more \w+ blocks? on top of)", [""]),
    (r"^remove ", ["get rid of ", "delete "]),
    (r"^(move .+ one) space (?=to the)", [r"\1 "]),
    (r"^replace (.+) with an? (\w+) one$", [r"\1 should be \2"]),
    (r"(?<=block )(?=in the middle)", ["on the ground "]),
    (r"\bunder\b", ["below"]),
    (rf"^((?:put|place|add) (?:an?|one more|another)(?: temporary)? {_COLOUR}) block\b", [r"\1"]),
    (rf"^((?:put|place|add) \w+(?: more)? {_COLOUR}) blocks(?= on top of| to the)", [r"\1"]),
    (rf"(, then an? {_COLOUR}) block\b", [r"\1"]),
    # "The top red" is one block, where "the red" could be all of them.
    (rf"((?:of|behind|under|below) the (?:\w+ ){{1,2}}{_COLOUR}) block(?=$|,)", [r"\1"]),
    (r"on top of that$", ["on top"]),
    # One support and its block, unless a second "and" would blur where the first place ends.
    (
        r"^(?!.* and )(\w+ a temporary [^,]+), then (?=(?:an?|another) (?!row|column)[^,]+$)",
        [r"\1 and "],
    ),
    (r", (?:it was only a support|they were only supports)$", [""]),
)


def paraphrases(plan: Plan, situation: Situation) -> list[str]:
    bases = [plan.text, *_without_recency(plan, situation)]
    new = _end_carried_on(plan, situation) or list(situation.added)
    return list(dict.fromkeys(text for base in bases for text in variants(base, situation, new)))


def variants(base: str, situation: Situation, new: Collection[Cell]) -> list[str]:
    """`new` holds the blocks that were placed since the Architect spoke."""
    if base.startswith(STEP_BACK):
        return [STEP_BACK + text for text in variants(base.removeprefix(STEP_BACK), situation, new)]
    texts = [base]
    for pattern, replacements in (*_references(situation, new), *_RULES):
        fitting = [text for text in texts if re.search(pattern, text)]
        texts += [re.sub(pattern, other, text) for text in fitting for other in replacements]
    return list(dict.fromkeys([*texts, *map(in_digits, texts)]))


def in_digits(text: str) -> str:
    return re.sub(r"\w+", lambda word: _DIGITS.get(word[0], word[0]), text)


def _end_carried_on(plan: Plan, situation: Situation) -> list[Cell]:
    """The last block, if the new ones make a line and the plan goes straight on from it.

    Then "that" gives the same place whether it is taken for the block or for the line.
    """
    last = situation.moment.last_move
    if not last or not isinstance(plan.step, Line) or distance(plan.step.start, last.cell) != 1:
        return []
    back = offset(plan.step.start, last.cell)
    line = {moved(last.cell, back, steps) for steps in range(len(situation.added))}
    goes_on = plan.step.length == 1 or plan.step.direction == offset(last.cell, plan.step.start)
    return [last.cell] if line and goes_on and line == situation.added.keys() else []


def _without_recency(plan: Plan, situation: Situation) -> list[str]:
    """The same step with a block named by its looks or place, if that is about as easy as by "you
    just placed"."""
    if " placed" not in plan.text or plan.text.startswith(STEP_BACK):
        return []
    timeless, _ = situation.wordings(stepped_back=False)
    phrase = timeless.say(plan.step)
    return [phrase.text] if phrase and phrase.cost <= PLAIN_NAME else []


def _references(situation: Situation, new: Collection[Cell]) -> list[Rule]:
    """Other names for the block placed last."""
    last = situation.moment.last_move
    if not situation.moment.world:
        # With no blocks about, "the middle" can only be the grid's.
        return [("in the middle of the grid", ["in the middle"])]
    if last is None or last.cell not in situation.moment.world:
        return []
    # "That" is clear only while it can mean nothing else that is new, and before the sentence
    # brings in more.
    alone = r"^(?!.*, then)(.*)"
    briefly = (alone + "the last block you placed", [r"\1the last one"])
    if list(new) == [last.cell]:
        return [
            briefly,
            (alone + _JUST_PLACED, [r"\1that one", r"\1the one you just placed"]),
            (r"(?<= of )that one", ["that"]),
        ]
    with_colour = f"the last {last.colour} block you placed"
    rules: list[Rule] = [("the last block you placed", [with_colour])]
    if new:
        rules.append(briefly)
    if new and set(new) == {moved(last.cell, DOWN, steps) for steps in range(len(new))}:
        rules.append((f"{alone}on top of {_JUST_PLACED}", [r"\1on top of that"]))
    return rules
