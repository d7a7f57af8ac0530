"""The generator that asks a chat endpoint."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import Any, TypeVar

from annotator.limits import MAX_OUTPUT
from annotator.notes import note
from annotator.predictors import Run
from annotator.world.game import Moment
from evaluation.protocol.chat import Answer, Chat, Tick
from parser_worker.ml.chat.batch import Batch
from parser_worker.ml.chat.client import Client, Messages
from parser_worker.ml.chat.prompt import fill_prompt
from parser_worker.ml.chat.replies import Reply

K = TypeVar("K")

_SIMPLEST = Moment.before(0, [], {(0, 1, 0): "red"})


def _messages(prompt: str) -> Messages:
    return [{"role": "user", "content": prompt}]


class ChatArchitect:
    def __init__(self, run: Run) -> None:
        self._chat: Chat = run.settings

    def _note_changes(self, provenance: dict[str, Any]) -> None:
        chat = self._chat
        if provenance["temperature"] is None and "temperature" not in chat.parameters:
            note(f"{chat.model} refuses the temperature {chat.temperature:g}, so none is sent.")
        limit = provenance["max_tokens"]
        if limit != chat.max_tokens and not chat.sets_own_limit:
            note(f"{chat.model} may use {limit:,} tokens, which leaves room for reasoning.")

    def _answer(self, template: str, prompt: str, reply: Reply) -> Answer:
        sent = reply.parameters
        provenance = {
            "model": self._chat.model,
            "endpoint": self._chat.endpoint,
            "served_by": reply.served_by,
            "temperature": sent.get("temperature"),
            "max_tokens": sent.get("max_completion_tokens", sent.get("max_tokens")),
            "parameters": sent,
            "prompt": template,
            "sent": prompt,
            "tokens": reply.usage.as_json(),
        }
        if reply.text:
            self._note_changes(provenance)
        text = " ".join(reply.text.split())
        if len(text) > MAX_OUTPUT:
            reason = f"its reply is longer than {MAX_OUTPUT:,} characters"
            return Answer("", reason, reply.usage, provenance)
        return Answer(text, reply.reason, reply.usage, provenance)

    def answer_all(
        self,
        moments: Iterable[tuple[K, Moment]],
        keep: Callable[[K | None, Answer], None],
        tick: Tick,
        *,
        proven: bool = False,
        trial: bool = False,
    ) -> None:
        waiting: dict[K, tuple[str, str]] = {}  # each template, and the prompt made from it

        def prompts() -> Iterator[tuple[K, Messages]]:
            for key, moment in moments:
                template = self._chat.template_for(moment)
                prompt = fill_prompt(template, moment)
                waiting[key] = template, prompt
                yield key, _messages(prompt)

        def keep_reply(key: K | None, reply: Reply) -> None:
            template, prompt = (self._chat.prompt, "") if key is None else waiting.pop(key)
            keep(key, self._answer(template, prompt, reply))

        control = None if trial else _messages(fill_prompt(self._chat.prompt, _SIMPLEST))
        with closing(Client(self._chat, retries=0) if trial else Client(self._chat)) as client:
            Batch(client, keep_reply, tick, control, proven).ask_all(prompts())
