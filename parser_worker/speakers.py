"""Every generator, whether built in, installed or behind a chat endpoint, as something that answers a moment."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec

from annotator.accounts.models import Project
from annotator.errors import UserError
from annotator.world.game import Moment
from evaluation.protocol.design import System
from parser_worker.chat.endpoint import Endpoint
from parser_worker.chat.prompt import fill_prompt
from parser_worker.plugins import Plugin, find_plugins, package_of
from parser_worker.registry import REGISTRY, load_generator
from parser_worker.retraining import weights_in_use

CHAT = "chat"
PLUGINS = find_plugins(taken={*REGISTRY, CHAT})

Provenance = dict[str, Any]


@dataclass(frozen=True)
class Speaker:
    settings: Provenance  # what every one of its utterances records
    answer: Callable[[Moment], tuple[str, Provenance]]  # with what that utterance alone records

    def say(self, moment: Moment) -> tuple[str, Provenance]:
        text, details = self.answer(moment)
        return text, self.settings | details


def speaker_for(project: Project, system: System, tick: Callable[[], None]) -> Speaker:
    """`tick` is called during long waits, and may raise to cancel."""
    if chat := system.chat:
        endpoint = Endpoint.from_environment(tick)

        def ask(moment: Moment) -> tuple[str, Provenance]:
            text, served_by = endpoint.ask(chat, sent := fill_prompt(chat.prompt, moment))
            return text, {"served_by": served_by, "sent": sent}

        return Speaker(msgspec.structs.asdict(chat), ask)
    if system.name == CHAT:
        raise UserError("A chat model needs its settings. Give the system the source `chat`.")
    if point := PLUGINS.get(system.name):
        plugin = Plugin(point)
        settings = {"model": system.name, "package": package_of(point)}
        return Speaker(settings, lambda moment: (plugin.generate(moment), {}))
    trained = weights_in_use(project, system.name)
    generator = load_generator(system.name, trained.read() if trained else None)
    return Speaker({"model": str(trained or system.name)}, lambda moment: (generator.generate(moment), {}))
