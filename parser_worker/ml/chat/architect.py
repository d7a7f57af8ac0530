"""The generator that asks a chat endpoint."""

from msgspec.structs import asdict

from annotator.predictors import Run
from annotator.world.game import Moment
from evaluation.protocol.chat import Chat
from parser_worker.ml.chat.endpoint import Endpoint
from parser_worker.ml.chat.prompt import fill_prompt


class ChatArchitect:
    def __init__(self, run: Run) -> None:
        self._chat: Chat = run.settings
        self._endpoint = Endpoint.from_environment(run.tick)
        self._provenance = run.provenance
        self._provenance.update(asdict(self._chat))

    def generate(self, moment: Moment) -> str:
        prompt = fill_prompt(self._chat.prompt, moment)
        text, served_by = self._endpoint.ask(self._chat, prompt)
        self._provenance.update(served_by=served_by, sent=prompt)
        return text
