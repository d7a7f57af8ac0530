"""The Builder that asks a chat endpoint."""

import re

from msgspec.structs import replace

from annotator.predictors import Run
from annotator.world.game import Moment
from evaluation.protocol.act_texts import UnreadableError, act_fault, act_in, listed_moves
from evaluation.protocol.acts import spell_act
from evaluation.protocol.chat import Answer, Prompt
from parser_worker.ml.chat.player import ChatPlayer
from parser_worker.ml.chat.prompt import fill_prompt

# As the prompt tells earlier moves, which a model may copy: "The Builder places red at (0, 1, 2)".
_AS_TOLD = re.compile(
    r"(?:the builder )?\b(?P<verb>place|remove|pick)s? (?P<colour>[^\W\d][\w-]*)"
    r"(?: block)?(?: at)? \((-?\d+), ?(-?\d+), ?(-?\d+)\)",
    re.IGNORECASE,
)


def _respelt(found: re.Match[str]) -> str:
    verb = "place" if found["verb"].lower() == "place" else "pick"
    return " ".join([verb, *found.groups()[1:]])


class ChatBuilder(ChatPlayer):
    """Its moves are kept as it made them, so that the impossible ones can be counted."""

    simplest = Moment.before(0, [], {})

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._chat.require_role("builder")

    def _prompt(self, moment: Moment) -> Prompt:
        template = self._chat.template_for(moment, "builder")
        return Prompt(template, fill_prompt(template, moment, own_axes=True))

    def _read(self, answer: Answer) -> Answer:
        answer = replace(answer, provenance=answer.provenance | {"reply": answer.text})
        try:
            act = act_in(text=listed_moves(_AS_TOLD.sub(_respelt, answer.text)))
        except UnreadableError as error:
            return replace(answer, text="", reason=f"in its reply, {error}")
        # A line such as "Here are my moves:" is said to us, and would give the model away.
        lines = act.text.splitlines()
        said = [line for line in lines if not (act.moves and line.rstrip("* ").endswith(":"))]
        act = replace(act, text=" ".join(" ".join(said).split()))
        if fault := act_fault(act):
            return replace(answer, text="", reason=f"its reply {fault}")
        return replace(answer, text=spell_act(act))
