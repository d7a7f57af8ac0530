"""What the chat Architect and the chat Builder share."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from annotator.predictors import Run
from annotator.world.game import Moment
from evaluation.protocol.chat import Answer, Chat, Prompt, Tick
from parser_worker.ml.chat.asker import Asker

K = TypeVar("K")


class ChatPlayer(Asker):
    """Each role has its own prompt, and reads replies in its own way."""

    simplest: Moment

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._chat: Chat = run.settings

    def _prompt(self, moment: Moment) -> Prompt:
        raise NotImplementedError

    def _read(self, answer: Answer) -> Answer:
        """With its text as a study stores it, or else with the reason why it has none."""
        raise NotImplementedError

    def answer_all(
        self,
        moments: Iterable[tuple[K, Moment]],
        keep: Callable[[K | None, Answer], None],
        tick: Tick,
        *,
        proven: bool = False,
        trial: bool = False,
    ) -> None:
        def take(key: K | None, answer: Answer) -> None:
            keep(key, self._read(answer) if answer.text else answer)

        prompts = ((key, self._prompt(moment)) for key, moment in moments)
        control = None if trial else self._prompt(self.simplest).sent
        self.ask_all(prompts, take, tick, control=control, proven=proven)
