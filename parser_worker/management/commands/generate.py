from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from django.core.management import CommandParser

from annotator.accounts.commands import ProjectCommand
from annotator.errors import InputError, UserError
from annotator.formats.decoding import decode_json
from annotator.formats.files import read_file
from annotator.formats.splits import SPLITS
from annotator.jobs.catalogue import find_model
from annotator.world.game import moments
from evaluation.protocol.chat import Chat
from evaluation.protocol.design import System
from parser_worker.chat.endpoint import UnusableReplyError
from parser_worker.speakers import CHAT, Provenance, speaker_for


class _Line(msgspec.Struct, omit_defaults=True):
    game: str
    utterance: int
    system: str
    text: str
    provenance: Provenance = {}


def _system(model: str, chat: Path | None) -> System:
    if (find_model(model, "generator").name == CHAT) != (chat is not None):
        raise UserError('--model chat and --chat FILE go together. The file is JSON, such as {"model": "…"}.')
    if chat is None:
        return System(model, "generator")
    settings = decode_json(read_file(chat), str(chat), Chat)
    return System(settings.model, "chat", settings)


def _kept(journal: Path, settings: Mapping[str, Any]) -> dict[tuple[str, int], _Line]:
    """What an interrupted run with the same settings had finished."""
    kept = {}
    for raw in journal.read_bytes().splitlines() if journal.is_file() else ():
        with suppress(msgspec.DecodeError):  # the line that was being written
            line = msgspec.json.decode(raw, type=_Line)
            if all(line.provenance.get(name) == value for name, value in settings.items()):
                kept[line.game, line.utterance] = line
    return kept


class Command(ProjectCommand):
    help = "Write what a generator says in place of each Architect message of a split, as JSON Lines."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--model", required=True, help="the generator, such as grounded")
        parser.add_argument("--split", required=True, choices=[*SPLITS, "all", "demo"])
        parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT")
        parser.add_argument("--chat", type=Path, metavar="FILE", help="for --model chat: its settings, as JSON")

    def handle(self, *, model: str, split: str, output: Path, chat: Path | None, **_: Any) -> None:
        system = _system(model, chat)
        speaker = speaker_for(self.project, system, lambda: None)
        games = self.project.games.of_split(split).with_target().select_related("current", "target").order_by("name")
        if not games:
            raise UserError(f"The {split} split has no games with a target. Import the MDC with import_corpus.")
        journal = output.with_name(f"{output.name}.partial")  # only replies that were paid for are kept there
        kept, lines = _kept(journal, speaker.settings), []
        for done, game in enumerate(games):
            for number, moment in enumerate(moments(game.version.events, game.target_world)):
                self.progress("Generating", done, len(games))
                if (line := kept.get((game.name, number))) is None:
                    try:
                        text, how = speaker.say(moment)
                    except UnusableReplyError as error:
                        raise UserError(f"For {game}, utterance {number}, the chat model failed: {error}.") from None
                    line = _Line(game.name, number, system.name, text, how if chat else {})
                    if chat:
                        self._keep(journal, line)
                lines.append(line)
        self.write_file(output, msgspec.json.Encoder().encode_lines(lines))
        journal.unlink(missing_ok=True)

    @staticmethod
    def _keep(journal: Path, line: _Line) -> None:
        try:
            journal.parent.mkdir(parents=True, exist_ok=True)
            with journal.open("ab") as file:
                file.write(b"\n" + msgspec.json.encode(line))
        except OSError as error:
            raise InputError(str(journal), f"it cannot be written ({error.strerror}).") from None
