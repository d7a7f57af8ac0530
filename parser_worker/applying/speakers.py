"""Every generator, whether built in, installed or behind a chat endpoint, as something that answers a moment."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec

from annotator.accounts.models import Project
from annotator.errors import UserError
from annotator.jobs.catalogue import find_model
from annotator.world.game import Moment
from evaluation.protocol.design import System
from parser_worker.interfaces import Generator
from parser_worker.library.versions import version_in_use
from parser_worker.ml.chat.endpoint import Endpoint, UnusableReplyError
from parser_worker.ml.chat.prompt import fill_prompt
from parser_worker.ml.plugins import Plugin, find_plugins, package_of
from parser_worker.registry import REGISTRY

CHAT = "chat"
PLUGINS = find_plugins(taken={*REGISTRY, CHAT})

Provenance = dict[str, Any]


@dataclass(frozen=True)
class Speaker:
    settings: Provenance  # what every one of its utterances records
    answer: Callable[[Moment], tuple[str, Provenance]]  # with what that utterance alone records

    def say(self, moment: Moment, place: str) -> tuple[str, Provenance]:
        """`place` names the moment in an error."""
        try:
            text, details = self.answer(moment)
        except UnusableReplyError as error:
            raise UnusableReplyError(f"For {place}, {error}.") from None
        except UserError as error:
            raise UserError(f"{error} It stopped at {place}.") from None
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
    version = version_in_use(project, find_model(system.name, "generator").name)
    generator: Generator = version.load()
    return Speaker({"model": str(version)}, lambda moment: (generator.generate(moment), {}))
