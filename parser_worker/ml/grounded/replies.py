"""Every reply that is true and in order at a moment. A reply is an opening, a body, or both."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from parser_worker.ml.grounded import descriptions
from parser_worker.ml.grounded.chat import Act
from parser_worker.ml.grounded.paraphrases import in_digits, paraphrases
from parser_worker.ml.grounded.situation import Plan, Situation
from parser_worker.ml.planner.steps import Line

Kind = Literal["opening", "instruction", "whole", "part", "next", "progress", "mistakes", "done"]
KINDS: tuple[Kind, ...] = get_args(Kind)

YES = ("yes", "yeah", "yep", "yup")
PRAISE = ("perfect", "great", "good", "nice")
NO = ("no", "nope", "not quite")
DONE = (
    "we're done",
    "that's it, we're done!",
    "that's it!",
    "all done",
    "the structure is finished",
)
EARLY = 3  # blocks built, up to which the whole target is still news


class Part(NamedTuple):
    text: str
    kind: Kind
    plan: Plan | None = None


class Frame(NamedTuple):
    """Any of the openings may go before any of the bodies. An empty text leaves its part out."""

    acts: frozenset[Act]
    openings: Sequence[Part]
    bodies: Sequence[Part]


NOTHING = Part("", "opening")


def _frame(
    acts: Iterable[Act], openings: Iterable[str], bodies: Sequence[Part] = (NOTHING,)
) -> Frame:
    return Frame(frozenset(acts), [Part(text, "opening") for text in openings], bodies)


def _then(words: Iterable[str], *links: str) -> list[str]:
    return [word + link for word in words for link in links]


def frames(situation: Situation) -> list[Frame]:
    """Never empty."""
    if situation.done:
        return [_ending(situation)]
    replies = _Replies(situation)
    fitting = [frame for frame in replies.fitting() if frame.bodies]
    return fitting or [_frame(["instruct"], [""], replies.instructions)]


def _ending(situation: Situation) -> Frame:
    said = " ".join(situation.said_since_move).lower()
    bodies = [Part(text, "done") for text in DONE]
    topic = situation.question.topic
    if topic == "finished" or (topic == "check" and situation.moved):
        return _frame(["answer", "confirm"], _then(YES, ","), bodies)
    if situation.question.topic == "none" and re.search(r"\b(done|finished|that'?s it)\b", said):
        return _frame(["other"], ["thanks!", "good job!", "nice work, thank you!"])
    praises = situation.moved and situation.question.topic == "none"
    return _frame(["confirm"], _then(PRAISE, ",", "!") if praises else [""], bodies)


class _Replies:
    def __init__(self, situation: Situation) -> None:
        self.situation = situation
        self.instructions = [
            Part(text, "instruction", plan)
            for plan in situation.plans
            for text in paraphrases(plan, situation)
        ]
        self.statements = self._fresh(self._statements())

    def _fresh(self, parts: Iterable[Part]) -> list[Part]:
        """Each statement once, in words and in digits, unless it has been made before."""
        said = in_digits(" ".join(self.situation.said))
        found: dict[str, Part] = {}
        for part in parts:
            if (digits := in_digits(part.text)) not in said:
                for text in (part.text, digits):
                    found.setdefault(text, part._replace(text=text))
        return list(found.values())

    def _statements(self) -> Iterator[Part]:
        situation = self.situation
        if situation.strays:
            if any(plan.mends for plan in situation.plans):
                yield from (Part(text, "mistakes") for text in descriptions.of_mistakes(situation))
            if situation.moved:
                return
        else:
            yield from (Part(text, "progress") for text in descriptions.of_progress(situation))
        if len(situation.moment.world) - situation.strays <= EARLY:
            whole = descriptions.of_the_whole(situation.moment.target)
            yield from (Part(text, "whole") for text in whole)
        for plan in (plan for plan in situation.plans if not plan.mends and not plan.tidies):
            for text in descriptions.of_a_colour(plan.colour, situation):
                yield Part(text, "part", plan)
            for text in descriptions.of_the_next_step(plan, situation):
                yield Part(text, "next", plan)
            if isinstance(plan.step, Line):
                for text in descriptions.of_a_layer(plan.step.start[1], situation):
                    yield Part(text, "part", plan)

    def fitting(self) -> Iterable[Frame]:
        situation = self.situation
        topic = situation.question.topic
        if topic in ("check", "none") and situation.verdict == "wrong":
            return self._objections(asked=topic == "check")
        if topic in ("check", "none") and situation.verdict == "right":
            return self._approvals(asked=topic == "check")
        if topic == "check" and (building := self._from_a_support()):
            return [_frame(["answer", "instruct"], ["we can use that as a support, now"], building)]
        return self._unprompted() if topic == "none" else self._answers()

    def _from_a_support(self) -> list[Part]:
        plans = set(filter(self.situation.builds_on_a_support, self.situation.plans))
        return [part for part in self.instructions if part.plan in plans]

    def _objections(self, asked: bool) -> Iterator[Frame]:
        acts: list[Act] = ["correct", "answer"] if asked else ["correct"]
        openings = _then(NO if asked else ["not quite"], ",")
        yield _frame([*acts, "instruct"], openings if asked else [*openings, ""], self.instructions)
        mistakes = [part for part in self.statements if part.kind == "mistakes"]
        yield _frame([*acts, "describe"], openings, mistakes)

    def _approvals(self, asked: bool) -> Iterator[Frame]:
        acts: list[Act] = ["confirm", "answer"] if asked else ["confirm"]
        before = " ".join(self.situation.said[-1:]).lower()
        words = YES if asked else [word for word in PRAISE if not before.startswith(word)]
        if self.situation.strays:
            # The latest moves were right, but a bare yes would pass off the blocks that still have
            # to go.
            mending = [part for part in self.instructions if part.plan and part.plan.mends]
            tidying = [part for part in self.instructions if part.plan and part.plan.tidies]
            yield _frame([*acts, "instruct"], _then(words, ", now"), tidying)
            turning = _then(words, ", but" if asked else ", now")
            yield _frame([*acts, "instruct", "correct"], turning, mending)
            yield _frame([*acts, "describe", "correct"], _then(words, ", but"), self.statements)
            return
        yield _frame(acts, _then(words, "", "!", *([", like that", ", perfect"] if asked else [])))
        yield _frame([*acts, "instruct"], _then(words, ", now", "! now"), self.instructions)
        yield _frame([*acts, "describe"], _then(words, ",", "!"), self.statements)
        if not asked:
            going_on = ["now", "ok now", "okay, now", "then", "and then"]
            yield _frame(["instruct"], going_on, self.instructions)

    def _unprompted(self) -> Iterator[Frame]:
        situation = self.situation
        heard = " ".join(situation.heard).lower()
        if not situation.said:
            greeted = re.search(r"\b(hi|hello|hey)\b", heard)
            openings = ["hi!", "hello!", "hey,"] if greeted else ["hi!", "ok,", ""]
        elif re.search(r"\b(sorry|my bad|oops)\b", heard):
            openings = ["no worries,"]
        else:
            openings = ["", "ok,", "so"]
        yield _frame(["describe"], openings, self._worth_saying())
        if situation.said or situation.built:
            follows = situation.builder_waits and situation.built and not situation.plans[0].mends
            going_on = ["now", "ok now"] if follows else []
            yield _frame(["instruct"], [*openings, *going_on], self.instructions)

    def _worth_saying(self) -> list[Part]:
        """Statements that keep to the subject, and never leave the Builder idle for long."""
        situation = self.situation
        if situation.builder_waits and len(situation.said_since_move) > 1:
            return []
        if not situation.said:
            return [part for part in self.statements if part.kind == "whole"]
        return self.statements

    def _answers(self) -> Iterator[Frame]:
        situation = self.situation
        topic = situation.question.topic
        named = situation.question.colours
        if topic == "finished":
            yield _frame(["answer", "instruct"], ["not yet,"], self.instructions)
            starts = ("we need", "we're almost")
            progress = [part for part in self.statements if part.text.startswith(starts)]
            yield _frame(["answer", "describe"], ["not yet,"], progress)
        elif topic == "goal":
            whole = descriptions.of_the_whole(situation.moment.target)
            fresh = self._fresh(Part(text, "whole") for text in whole)
            yield _frame(["answer", "describe"], [""], fresh)
        elif topic == "which colour" and not situation.strays:
            yield _frame(["answer"], [""], self._next_colours(situation.plans))
        elif topic == "colour" and not situation.strays and not situation.moved:
            # After a move, "red?" might be about the block that was placed or about the next.
            if fitting := [plan for plan in situation.plans if plan.colour in named]:
                yield _frame(["answer"], _then(YES, ","), self._next_colours(fitting))
            elif situation.built[named[0]] == situation.wanted[named[0]]:
                yield _frame(["answer", "correct"], ["no,"], self._next_colours(situation.plans))
            else:
                yield _frame(["answer"], [""], self._next_colours(situation.plans))
        else:
            # Any opening, even "ok", could pass for an answer to a question that has not been
            # understood.
            yield _frame(["instruct"], [""], self.instructions)
            on_topic = [part for part in self.statements if part.plan and part.plan.colour in named]
            yield _frame(["answer", "describe"], [""], on_topic)

    def _next_colours(self, plans: Sequence[Plan]) -> list[Part]:
        easiest = {plan.colour: plan for plan in reversed(plans)}
        return [
            Part(descriptions.of_the_next_colour(colour, self.situation), "next", plan)
            for colour, plan in easiest.items()
        ]
