from pathlib import Path
from typing import Any

import msgspec
from django.core.management import CommandParser

from annotator.accounts.commands import ProjectCommand
from annotator.errors import UserError
from annotator.formats.decoding import decode_json
from annotator.formats.files import read_file
from annotator.formats.splits import SPLITS
from annotator.predictors import MODELS, UnusableReplyError
from annotator.world.game import moments
from evaluation.protocol.chat import Chat
from evaluation.protocol.design import System
from evaluation.studies.generating import Speaker
from parser_worker.ml.chat.journal import Journal, Line
from parser_worker.registry import CHAT


def _system(model: str, chat: Path | None) -> System:
    if (MODELS.find(model, "generator").name == CHAT) != (chat is not None):
        hint = 'The file is JSON, such as {"model": "…"}.'
        raise UserError(f"--model chat and --chat FILE go together. {hint}")
    if chat is None:
        return System(model, "generator")
    settings = decode_json(read_file(chat), str(chat), Chat)
    return System(settings.model, "chat", settings)


class Command(ProjectCommand):
    help = (
        "Write what a generator says in place of each Architect message of a split, as JSON Lines."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--model", required=True, help="the generator, such as grounded")
        parser.add_argument("--split", required=True, choices=[*SPLITS, "all", "demo"])
        parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT")
        about = "for --model chat: its settings, as JSON"
        parser.add_argument("--chat", type=Path, metavar="FILE", help=about)

    def handle(self, *, model: str, split: str, output: Path, chat: Path | None, **_: Any) -> None:
        system = _system(model, chat)
        speaker = Speaker(self.project, system, lambda: None)
        games = self.project.games.of_split(split).with_target()
        games = games.select_related("current", "target").order_by("name")
        if not games:
            cure = "Import the MDC with import_corpus"
            if split == "demo":
                cure = "Load the demo from the home page"
            raise UserError(f"The {split} split has no games with a target. {cure}.")
        partial = Path(f"{output}.partial")
        journal = Journal(partial, speaker.settings) if speaker.model.metered else None
        lines = []
        for done, game in enumerate(games):
            for number, moment in enumerate(moments(game.version.events, game.target_world)):
                self.progress("Generating", done, len(games))
                if (line := journal.find(game.name, number) if journal else None) is None:
                    try:
                        text, how = speaker.say(moment, f"{game}, utterance {number}")
                    except UnusableReplyError as error:
                        raise UserError(f"The chat model gave no utterance. {error}") from None
                    line = Line(game.name, number, system.name, text, how if journal else {})
                    if journal:
                        journal.keep(line)
                lines.append(line)
        self.write_file(output, msgspec.json.Encoder().encode_lines(lines))
        if journal:
            journal.path.unlink(missing_ok=True)
