"""What is so at a moment: the open question, whether the latest moves were right, and the steps
that could follow."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np

from annotator.errors import UserError
from annotator.world.alignment import Alignments, align, to_remove
from annotator.world.arena import MDC_ARENA
from annotator.world.blocks import Cell, Colour, World, neighbours
from annotator.world.game import Message, Moment, Move, architect_turns, last_pose, replay
from annotator.world.perspective import to_view
from parser_worker.ml.grounded.agenda import Agenda, request_in
from parser_worker.ml.grounded.chat import (
    colours_in,
    has_directions,
    instructs,
    need_in,
    open_question,
)
from parser_worker.ml.grounded.plans import Plan, easiest_plans, faulted, tidies, with_first_blocks
from parser_worker.ml.planner.generator import UNBUILDABLE
from parser_worker.ml.planner.scaffolding import spent_supports
from parser_worker.ml.planner.step_choice import Option, next_steps
from parser_worker.ml.planner.steps import STOCK, Float, Line, Replace, Step
from parser_worker.ml.planner.viewpoint import Viewpoint
from parser_worker.ml.planner.wording import Wording

Verdict = Literal["right", "wrong", "unclear"]

_ANY_WAY = (1, 0, 0)
_OPENING = "Mission has started."  # the game's own first line, which the logs give to the Builder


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
        self.need = need_in(self.heard)
        self.agenda = Agenda(moment)

        # What has changed since the Architect last spoke.
        before = replay(events[:start], moment.backdrop.start)
        self.added = {cell: colour for cell, colour in world.items() if before.get(cell) != colour}
        self.taken = {cell: colour for cell, colour in before.items() if cell not in world}
        self.moved = bool(self.added or self.taken)
        then = last_pose(events[:start]) or moment.pose
        faces_anew = to_view(_ANY_WAY, then.yaw) != to_view(_ANY_WAY, moment.pose.yaw)
        self._faces_anew = faces_anew and not self.moved
        moves = (index for index, event in enumerate(events) if isinstance(event, Move))
        last_move = max(moves, default=-1)
        self.said_since_move = self.said[sum(turn < last_move for turn in turns) :]

        self.alignments = align(world, moment.target)
        self.done = self.alignments.distance == 0
        self.strays = (len(world) + self.alignments.distance - len(moment.target)) // 2
        self.built = Counter(world.values())
        self.wanted = Counter(moment.target.values())
        self.verdict, self._options = self._judge(next_steps(moment, self._loyal))
        self._wordings: dict[bool, tuple[Wording, Wording]] = {}

    @property
    def builder_waits(self) -> bool:
        """Whether the Architect has spoken since the last move, and has given the Builder nothing
        to do."""
        return bool(self.said_since_move) and not any(map(instructs, self.said_since_move))

    @property
    def turned(self) -> bool:
        """Whether left and right have changed since an instruction that is still to be followed."""
        last = self.said_since_move[-1:]
        return self._faces_anew and any(has_directions(text) and instructs(text) for text in last)

    @property
    def tries_again(self) -> bool:
        """Whether the Builder has just taken back what they made of an instruction's directions."""
        if len(self.said) < 2 or self.added or not self.taken or self.verdict != "right":
            return False
        asked, mend = (request_in(text, MDC_ARENA.names) for text in self.said[-2:])
        misread = has_directions(self.said[-2]) and "temporary" not in self.said[-2]
        return bool(misread and asked and asked.size and mend and mend.removes)

    def _judge(self, options: list[Option]) -> tuple[Verdict, list[Option]]:
        """The verdict on the latest changes, and the options that agree with it."""
        request = self.agenda.request
        if request.recolours and request.colour and not self.moved and self.strays:
            options = [*options, *self._recolourings(self.moment.world, [request.colour])]
        if self.done or not self.moved:
            return "right" if self.moved else "unclear", options
        lost = any(not self.taken.items().isdisjoint(each.items()) for each in self._aligned)
        if not lost and any(map(self._suits, self._loyal.worlds())):
            agreeing = [o for o in options if self.added.keys().isdisjoint(faulted(o.step))]
            if self.question.topic == "check":
                # The Builder may be asking whether the supports can stay.
                agreeing = [option for option in agreeing if tidies(option.step)] or agreeing
            return ("right", agreeing) if agreeing else ("unclear", options)
        # With no step against them, the blocks are a scaffold under way.
        undoing = [each for each in options if self._undoes(each.step)]
        undoing = undoing or self._recolourings(self.added, colours_in(" ".join(self.said[-1:])))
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
        return not self.added.keys().isdisjoint(faulted(step))

    def _recolourings(self, blocks: World, asked: Sequence[Colour]) -> list[Option]:
        """A block in the right place but not in the colour that was asked for, which the planner
        would build on."""
        world = self.moment.world
        return [
            Option(0, Replace(cell, wanted))
            for cell, colour in blocks.items()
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
        begun = None if self.agenda.request.size == 1 else self.moment.last_move
        options = with_first_blocks(self._options, begun)
        plans = (
            easiest_plans(self.agenda.narrow(options), self.moment)
            or easiest_plans(options, self.moment)
            or easiest_plans(next_steps(self.moment), self.moment)
        )
        if not plans:
            raise UserError(UNBUILDABLE)
        return plans

    def wordings(self, stepped_back: bool) -> tuple[Wording, Wording]:
        """For a Builder who does not recall what they placed last, and for one who does."""
        if stepped_back not in self._wordings:
            timeless, usual = (Viewpoint(self.moment, stepped_back) for _ in range(2))
            timeless.just_placed = []
            self._wordings[stepped_back] = (Wording(timeless), Wording(usual))
        return self._wordings[stepped_back]
