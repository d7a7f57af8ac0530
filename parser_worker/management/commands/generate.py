from pathlib import Path
from typing import Any

import msgspec
from django.core.management import CommandParser

from annotator.accounts.commands import ProjectCommand
from annotator.errors import UserError
from annotator.formats.splits import SPLITS
from annotator.world.game import moments
from parser_worker.registry import load_generator


class Command(ProjectCommand):
    help = "Write what a generator says in place of each Architect message of a split, as JSON Lines."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--model", required=True, help="the generator, such as planner")
        parser.add_argument("--split", required=True, choices=[*SPLITS, "all", "demo"])
        parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT")

    def handle(self, *, model: str, split: str, output: Path, **_: Any) -> None:
        generator = load_generator(model)
        games = self.project.games.of_split(split).with_target().select_related("current", "target").order_by("name")
        if not games:
            raise UserError(f"The {split} split has no games with a target. Import the MDC with import_corpus.")
        rows: list[dict[str, object]] = []
        for done, game in enumerate(games, 1):
            for number, moment in enumerate(moments(game.version.events, game.target_world)):
                rows.append(
                    {"game": game.name, "utterance": number, "system": model, "text": generator.generate(moment)}
                )
            self.progress("Generating", done, len(games))
        self.write_file(output, msgspec.json.Encoder().encode_lines(rows))
