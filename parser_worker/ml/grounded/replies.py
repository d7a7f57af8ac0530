"""Every reply that is true and in order at a moment.

Until the structure stands, each leaves the Builder something to do: it ends with an instruction,
or else an earlier one is still to be carried out.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from parser_worker.ml.grounded import descriptions
from parser_worker.ml.grounded.agenda import is_open_ended
from parser_worker.ml.grounded.chat import Act, colours_in, has_directions
from parser_worker.ml.grounded.ending import ending
from parser_worker.ml.grounded.frames import (
    NO,
    NOTHING,
    PRAISE,
    YES,
    Frame,
    Kind,
    Part,
    frame,
    linked,
    spelt,
)
from parser_worker.ml.grounded.paraphrases import in_digits, paraphrases
from parser_worker.ml.grounded.rewording import explanations, reworded, standing
from parser_worker.ml.grounded.situation import Situation
from parser_worker.ml.planner.steps import Remove

AGAIN = ("in other words,", "when you're ready,", "once more,")
WAITING = ("go ahead", "take your time")


def frames(situation: Situation) -> list[Frame]:
    """Never empty."""
    if situation.done:
        return [ending(situation)]
    replies = _Replies(situation)
    fitting = [each for each in replies.fitting() if all(each.slots)]
    return fitting or [frame(["instruct"], [""], replies.instructions)]


class _Replies:
    def __init__(self, situation: Situation) -> None:
        self.situation = situation
        self.standing = standing(situation)
        if plan := self.standing:
            worded = [(reworded(plan, situation), plan)]
        else:
            worded = [(t, plan) for plan in situation.plans for t in paraphrases(plan, situation)]
        self.instructions = [Part(text, "instruction", plan) for text, plan in worded]

    def fitting(self) -> Iterable[Frame]:
        situation = self.situation
        topic = situation.question.topic
        if situation.need == "stock":
            return self._stock()
        if topic in ("check", "none") and situation.verdict == "wrong":
            return self._objections(asked=topic == "check")
        if topic in ("check", "none") and situation.verdict == "right":
            return self._approvals(asked=topic == "check")
        if topic == "check" and (building := self._from_a_support()):
            return [frame(["answer", "instruct"], ["we can use that as a support, now"], building)]
        if (topic == "check" or situation.need == "verdict") and not situation.moved:
            stands = spelt(descriptions.of_what_stands(situation), "progress")
            return [frame(["answer", "instruct"], [""], self.instructions, stands)]
        if topic == "none" and situation.need not in ("directions", "number", "progress"):
            return self._unprompted()
        return self._answers()

    def _fresh(self, texts: Iterable[str], kind: Kind) -> list[Part]:
        """The statements that have not been made before."""
        said = in_digits(" ".join(self.situation.said))
        return spelt((text for text in texts if in_digits(text) not in said), kind)

    def _unworn(self, words: Sequence[str]) -> list[str]:
        """Without those that opened the last two messages, if that leaves any."""
        before = [text.lower() for text in self.situation.said[-2:]]
        unworn = [w for w in words if not (w and any(text.startswith(w) for text in before))]
        return unworn or list(words)

    def _by_remark(self, remark: Callable[[Part], str]) -> dict[str, list[Part]]:
        groups: dict[str, list[Part]] = {}
        for part in self.instructions:
            groups.setdefault(remark(part), []).append(part)
        return groups

    def _building_on(
        self, acts: Sequence[Act], openings: Sequence[str], before_a_remark: Sequence[str]
    ) -> Iterator[Frame]:
        """The next instruction, after what the Builder should know about the part it begins."""
        situation = self.situation
        groups = self._by_remark(lambda part: descriptions.of_a_new_part(part.plan, situation))
        for remark, bodies in groups.items():
            if remarks := self._fresh(filter(None, [remark]), "part"):
                yield frame([*acts, "instruct"], before_a_remark, bodies, remarks)
            yield frame([*acts, "instruct"], openings, bodies)
        if not any("almost done" in text for text in situation.said):
            near = spelt(descriptions.of_the_end(situation), "progress")
            yield frame([*acts, "instruct", "describe"], before_a_remark, self.instructions, near)

    def _from_a_support(self) -> list[Part]:
        plans = set(filter(self.situation.builds_on_a_support, self.situation.plans))
        return [part for part in self.instructions if part.plan in plans]

    def _objections(self, asked: bool) -> Iterator[Frame]:
        acts: list[Act] = ["correct", "instruct"]
        openings = self._unworn(linked(NO, ",") if asked else ["not quite,", "no,", ""])
        mistakes = self._fresh(descriptions.of_mistakes(self.situation), "mistakes")
        yield frame(
            [*acts, "answer"] if asked else acts, openings, self.instructions, [NOTHING, *mistakes]
        )

    def _approvals(self, asked: bool) -> Iterator[Frame]:
        situation = self.situation
        acts: list[Act] = ["confirm", "answer"] if asked else ["confirm"]
        words = self._unworn(YES if asked else PRAISE)
        if situation.strays:
            # The latest moves were right, but a bare yes would pass off the blocks that still have
            # to go.
            mending = [part for part in self.instructions if part.plan and part.plan.mends]
            tidying = [part for part in self.instructions if part.plan and part.plan.tidies]
            yield frame([*acts, "instruct"], linked(words, ", now"), tidying)
            turning = linked(words, ", but") if asked else ["good, now", "ok, now"]
            yield frame([*acts, "instruct", "correct"], turning, mending)
            return
        if situation.agenda.finishes(situation.plans[0].step):
            yield frame([*acts, "instruct"], linked(words, ", keep going:"), self.instructions)
            return
        if situation.tries_again:
            yield from self._directions(said=situation.said, opening="good.")
            return
        if any(map(is_open_ended, situation.said[-1:])):
            yield frame(acts, linked(words, "", "!", *([", like that"] if asked else [])))
        yield from self._building_on(acts, linked(words, ", now", "! now", ","), linked(words, "!"))
        if not asked:
            going_on = self._unworn(["now", "ok now", "okay, now", "then", "and then"])
            yield from self._building_on([], going_on, [""])

    def _unprompted(self) -> Iterator[Frame]:
        situation = self.situation
        heard = " ".join(situation.heard).lower()
        if not situation.said and not situation.built:
            greeted = re.search(r"\b(hi|hello|hey)\b", heard)
            openings = ["hi!", "hello!", "hey,"] if greeted else ["hi!", "ok,", ""]
            whole = spelt([descriptions.in_brief(situation.moment.target)], "whole")
            yield frame(["describe", "instruct"], openings, self.instructions, whole)
        elif re.search(r"\b(sorry|my bad|oops)\b", heard):
            yield frame(["instruct"], ["no worries,"], self.instructions)
        elif self.standing and situation.need == "time" and situation.said[-1] not in WAITING:
            yield frame(["other"], self._unworn(WAITING))
        elif situation.turned:
            yield from self._directions(situation.said_since_move)
        elif self.standing:
            yield frame(["instruct"], self._unworn(AGAIN), self.instructions)
        else:
            follows = situation.builder_waits and situation.built and not situation.plans[0].mends
            going_on = ["now", "ok now"] if follows else []
            yield from self._building_on([], ["", "ok,", "so", *going_on], [""])

    def _directions(self, said: Sequence[str], opening: str = "") -> Iterator[Frame]:
        """With what their words mean, for a Builder who is lost, unless `said` has it already."""
        situation = self.situation
        lost = situation.need == "directions" or situation.tries_again

        def remark(part: Part) -> str:
            if situation.need == "number":
                return descriptions.of_the_size(part.plan)
            helps = explanations(part.text, part.plan, situation)
            unsaid = (text for text in helps if text not in " ".join(said))
            return next(unsaid, "") if lost else ""

        for text, bodies in self._by_remark(remark).items():
            turned = situation.turned and all(has_directions(part.text) for part in bodies)
            first = "from where you are now," if turned and not text else opening
            yield frame(["instruct"], [first], bodies, [Part(text, "next")])

    def _stock(self) -> Iterator[Frame]:
        situation = self.situation
        colour = next(iter(colours_in(" ".join(situation.heard))), situation.plans[0].colour)
        freeing = [
            part
            for part in self.instructions
            if part.plan and isinstance(part.plan.step, Remove) and part.plan.colour == colour
        ]
        remark = Part(descriptions.of_the_stock(colour, situation), "progress")
        yield frame(["answer", "instruct"], [""], freeing or self.instructions, [remark])

    def _answers(self) -> Iterator[Frame]:
        situation = self.situation
        topic = situation.question.topic
        acts: list[Act] = ["answer", "instruct"]
        left = spelt(descriptions.of_what_is_left(situation), "progress")
        if topic == "finished":
            yield frame(acts, ["not yet,"], self.instructions, left or [NOTHING])
        elif situation.need == "progress":
            yield frame(acts, [""], self.instructions, left)
        elif topic == "goal":
            whole = list(descriptions.of_the_whole(situation.moment.target))
            remarks = self._fresh(whole, "whole") or spelt(whole, "whole")
            yield frame([*acts, "describe"], [""], self.instructions, remarks)
        elif topic == "which colour" and not any(plan.mends for plan in situation.plans):
            yield from self._colours([""])
        elif topic == "colour" and not situation.strays and not situation.moved:
            # After a move, "red?" might be about the block that was placed or about the next.
            (named,) = situation.question.colours
            fitting = [p for p in self.instructions if p.plan and p.plan.colour == named]
            if fitting:
                yield frame(acts, linked(YES, ","), fitting)
            else:
                spent = situation.built[named] == situation.wanted[named]
                yield from self._colours(["no," if spent else ""])
        else:
            # Any opening, even "ok", could pass for an answer to a question that has not been
            # understood.
            yield from self._directions(situation.said_since_move)

    def _colours(self, openings: Sequence[str]) -> Iterator[Frame]:
        def remark(part: Part) -> str:
            assert part.plan
            return descriptions.of_the_next_colour(part.plan.colour, self.situation)

        for text, bodies in self._by_remark(remark).items():
            if building := [part for part in bodies if part.plan and not part.plan.tidies]:
                yield frame(["answer"], openings, building, [Part(text, "next", building[0].plan)])
