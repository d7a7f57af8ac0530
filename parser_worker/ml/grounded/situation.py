"""What is so at a moment: the open question, whether the latest moves were right, and the steps
that could follow."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from annotator.errors import UserError
from annotator.world.alignment import Alignments, align, to_remove
from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import Cell, Colour, World, neighbours
from annotator.world.game import Message, Moment, Move, architect_turns, replay
from parser_worker.ml.grounded.chat import colours_in, instructs, open_question
from parser_worker.ml.planner.generator import STEPPING_BACK, UNBUILDABLE
from parser_worker.ml.planner.scaffolding import spent_supports
from parser_worker.ml.planner.step_choice import PER_EXTRA_BLOCK, Option, next_steps
from parser_worker.ml.planner.steps import STOCK, Cover, Float, Line, Remove, Replace, Shift, Step
from parser_worker.ml.planner.viewpoint import Viewpoint
from parser_worker.ml.planner.wording import Wording

Verdict = Literal["right", "wrong", "unclear"]

MOST_PLANS = 6
SLACK = 3.0  # how much more than the easiest plan another may cost
_OPENING = "Mission has started."  # the game's own first line, which the logs give to the Builder


class Plan(NamedTuple):
    """A step in the planner's words."""

    cost: float
    step: Step
    text: str
    colour: Colour

    @property
    def mends(self) -> bool:
        return bool(_faulted(self.step))

    @property
    def tidies(self) -> bool:
        return _tidies(self.step)


def _tidies(step: Step) -> bool:
    return isinstance(step, Remove) and step.were_supports


def _faulted(step: Step) -> Collection[Cell]:
    """The blocks that a step treats as mistakes."""
    if isinstance(step, Replace | Shift):
        return [step.cell]
    return step.cells if isinstance(step, Remove) and not step.were_supports else []


class Situation:
    def __init__(self, moment: Moment) -> None:
        self.moment = moment
        events = moment.events
        world = moment.world
        turns = architect_turns(events)
        start = turns[-1] + 1 if turns else 0
        self.said = [e.text for e in events if isinstance(e, Message) and e.part == "architect"]
        since = [event.text for event in events[start:] if isinstance(event, Message)]
        self.heard = [text for text in since if text != _OPENING]
        self.question = open_question(self.heard)

        # What has changed since the Architect last spoke.
        before = replay(events[:start], moment.backdrop.start)
        self.added = {cell: colour for cell, colour in world.items() if before.get(cell) != colour}
        self.taken = {cell: colour for cell, colour in before.items() if cell not in world}
        self.moved = bool(self.added or self.taken)
        moves = (index for index, event in enumerate(events) if isinstance(event, Move))
        last_move = max(moves, default=-1)
        self.said_since_move = self.said[sum(turn < last_move for turn in turns) :]

        self.alignments = align(world, moment.target)
        self.done = self.alignments.distance == 0
        self.strays = (len(world) + self.alignments.distance - len(moment.target)) // 2
        self.built = Counter(world.values())
        self.wanted = Counter(moment.target.values())
        self.verdict, self._options = self._judge(next_steps(moment, self._loyal))

    @property
    def builder_waits(self) -> bool:
        """Whether the Architect has spoken since the last move, and has given the Builder nothing
        to do."""
        return bool(self.said_since_move) and not any(map(instructs, self.said_since_move))

    def _judge(self, options: list[Option]) -> tuple[Verdict, list[Option]]:
        """The verdict on the latest changes, and the options that agree with it."""
        if self.done or not self.moved:
            return "right" if self.moved else "unclear", options
        lost = any(not self.taken.items().isdisjoint(each.items()) for each in self._aligned)
        if not lost and any(map(self._suits, self._loyal.worlds())):
            agreeing = [o for o in options if self.added.keys().isdisjoint(_faulted(o.step))]
            if self.question.topic == "check":
                # The Builder may be asking whether the supports can stay.
                agreeing = [option for option in agreeing if _tidies(option.step)] or agreeing
            return ("right", agreeing) if agreeing else ("unclear", options)
        # With no step against them, the blocks are a scaffold under way.
        undoing = [each for each in options if self._undoes(each.step)] or self._recolourings()
        return ("wrong", undoing) if undoing else ("unclear", options)

    @cached_property
    def _loyal(self) -> Alignments:
        """Where alignments tie, those that keep the most older blocks: it is the new ones that are
        on trial."""
        best = self.alignments
        if not self.added or not self.strays:
            return best
        worlds = map(best.world, range(len(best)))
        doubted = np.array([len(to_remove(self.added, aligned)) for aligned in worlds])
        return replace(best, ids=best.ids[doubted == doubted.max()])

    def _suits(self, aligned: World) -> bool:
        """Whether each new block is right or has held up a right one."""
        world = self.moment.world
        wrong = to_remove(world, aligned).keys()
        new = wrong & self.added.keys()
        # A block in a cell that the target fills is the wrong colour, whatever it has held up.
        outside = wrong - aligned.keys()
        return not new or new <= spent_supports(world, wrong) & spent_supports(world, outside)

    def builds_on_a_support(self, plan: Plan) -> bool:
        """Whether a plan starts from a new block that is no part of the target, wherever that is
        laid."""
        if not isinstance(plan.step, Line | Float):
            return False
        first = plan.step.supports[0] if isinstance(plan.step, Float) else plan.step
        bases = self.added.keys() & neighbours(first.start)
        return any(all(base not in aligned for aligned in self._aligned) for base in bases)

    @cached_property
    def _aligned(self) -> list[dict[Cell, Colour]]:
        return self.alignments.worlds()

    def _undoes(self, step: Step) -> bool:
        if isinstance(step, Line) and step.colour in map(self.taken.get, step.cells):
            return True
        return not self.added.keys().isdisjoint(_faulted(step))

    def _recolourings(self) -> list[Option]:
        """A block in the right place but not in the colour that was asked for, which the planner
        would build on."""
        world = self.moment.world
        asked = colours_in(" ".join(self.said[-1:]))
        return [
            Option(0, Replace(cell, wanted))
            for cell, colour in self.added.items()
            for wanted in asked
            if colour not in asked
            and self.built[wanted] < STOCK[wanted]
            and MDC_ARENA.is_feasible(
                {other: found for other, found in world.items() if other != cell}, cell
            )
            and any(aligned.get(cell) == wanted for aligned in self._aligned)
        ]

    @cached_property
    def plans(self) -> list[Plan]:
        """The few easiest steps, easiest first. There are none when the structure is done."""
        if self.done:
            return []
        options = [*self._options, *_first_blocks(self._options)]
        options.sort(key=lambda option: option.cost)
        plans = self._worded(options, Viewpoint(self.moment))
        if not plans or options[0].cost + STEPPING_BACK < plans[0].cost:
            back = self._worded(options, Viewpoint(self.moment, stepped_back=True))[:1]
            if back and (not plans or back[0].cost + STEPPING_BACK < plans[0].cost):
                return [back[0]._replace(text=f"step back, then {back[0].text}")]
        if not plans:
            raise UserError(UNBUILDABLE)
        return plans

    @cached_property
    def timeless(self) -> Wording:
        """Wording for a Builder who does not recall what they placed last."""
        view = Viewpoint(self.moment)
        view.just_placed = []
        return Wording(view)

    def _worded(self, options: Iterable[Option], view: Viewpoint) -> list[Plan]:
        wording = Wording(view)
        plans: list[Plan] = []
        bound = float("inf")
        for option in options:
            if option.cost >= bound:
                break  # words never cost less than nothing
            phrase = wording.say(option.step)
            if phrase and all(plan.text != phrase.text for plan in plans):
                colour = self._colour(option.step)
                plans.append(Plan(option.cost + phrase.cost, option.step, phrase.text, colour))
                plans.sort(key=lambda plan: plan.cost)
                bound = min([plans[0].cost + SLACK, *(plan.cost for plan in plans[MOST_PLANS:])])
        return [plan for plan in plans[:MOST_PLANS] if plan.cost <= bound]

    def _colour(self, step: Step) -> Colour:
        if isinstance(step, Line | Cover | Replace):
            return step.colour
        if isinstance(step, Float):
            return step.block.colour
        cells = step.cells if isinstance(step, Remove) else _faulted(step)
        return self.moment.world[next(iter(cells))]


def _first_blocks(options: Iterable[Option]) -> list[Option]:
    """People often ask for a line's first block alone, and for the rest once that is in place."""
    firsts = []
    for option in options:
        if isinstance(line := option.step, Line) and line.length > 1:
            cost = option.cost - PER_EXTRA_BLOCK * min(line.length - 1, 5)
            firsts.append(Option(cost, Line(line.colour, line.start)))
    return firsts
