"""The generator that asks a chat endpoint."""

from msgspec.structs import replace

from annotator.limits import MAX_OUTPUT
from annotator.world.game import Moment
from evaluation.protocol.chat import Answer, Prompt
from parser_worker.ml.chat.player import ChatPlayer
from parser_worker.ml.chat.prompt import fill_prompt


class ChatArchitect(ChatPlayer):
    simplest = Moment.before(0, [], {(0, 1, 0): "red"})

    def _prompt(self, moment: Moment) -> Prompt:
        template = self._chat.template_for(moment)
        return Prompt(template, fill_prompt(template, moment))

    def _read(self, answer: Answer) -> Answer:
        text = " ".join(answer.text.split())
        if len(text) > MAX_OUTPUT:
            reason = f"its reply is longer than {MAX_OUTPUT:,} characters"
            return replace(answer, text="", reason=reason)
        return replace(answer, text=text)
