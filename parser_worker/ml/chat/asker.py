"""Asking a chat endpoint, and recording how each reply was asked for."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import Any, TypeVar

from annotator.notes import note
from annotator.predictors import Run
from evaluation.protocol.chat import Answer, Prompt, Settings, Tick
from parser_worker.ml.chat.batch import Batch
from parser_worker.ml.chat.client import Client, Messages
from parser_worker.ml.chat.replies import Reply

K = TypeVar("K")


def _messages(prompt: str) -> Messages:
    return [{"role": "user", "content": prompt}]


class Asker:
    def __init__(self, run: Run) -> None:
        self._settings: Settings = run.settings

    def _note_changes(self, provenance: dict[str, Any]) -> None:
        chat = self._settings
        if provenance["temperature"] is None and "temperature" not in chat.parameters:
            note(f"{chat.model} refuses the temperature {chat.temperature:g}, so none is sent.")
        limit = provenance["max_tokens"]
        if limit != chat.max_tokens and not chat.sets_own_limit:
            note(f"{chat.model} may use {limit:,} tokens, which leaves room for reasoning.")

    def _answer(self, prompt: Prompt, reply: Reply) -> Answer:
        sent = reply.parameters
        provenance = {
            "model": self._settings.model,
            "endpoint": self._settings.endpoint,
            "served_by": reply.served_by,
            "temperature": sent.get("temperature"),
            "max_tokens": sent.get("max_completion_tokens", sent.get("max_tokens")),
            "parameters": sent,
            "prompt": prompt.template,
            "sent": prompt.sent,
            "tokens": reply.usage.as_json(),
        }
        if reply.text:
            self._note_changes(provenance)
        return Answer(reply.text, reply.reason, reply.usage, provenance)

    def ask_all(
        self,
        prompts: Iterable[tuple[K, Prompt]],
        keep: Callable[[K | None, Answer], None],
        tick: Tick,
        *,
        control: str | None,
        proven: bool = False,
    ) -> None:
        waiting: dict[K, Prompt] = {}

        def messages() -> Iterator[tuple[K, Messages]]:
            for key, prompt in prompts:
                waiting[key] = prompt
                yield key, _messages(prompt.sent)

        def keep_reply(key: K | None, reply: Reply) -> None:
            keep(key, self._answer(Prompt("", "") if key is None else waiting.pop(key), reply))

        client = Client(self._settings, retries=0) if control is None else Client(self._settings)
        shortest = None if control is None else _messages(control)
        with closing(client):
            Batch(client, keep_reply, tick, shortest, proven).ask_all(messages())
