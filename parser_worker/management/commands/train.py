from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.accounts.commands import ProjectCommand
from parser_worker.retraining import train_model


class Command(ProjectCommand):
    help = "Train a model on what is imported, leaving out the demo and the test split. Needs the `train` extra."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("model", metavar="MODEL", help="such as bilstm")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument(
            "--set", action="append", default=[], dest="pairs", metavar="KEY=VALUE", help="a setting of the model"
        )
        parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="also write the weights to this file")

    def handle(self, *, model: str, seed: int, pairs: list[str], output: Path | None, **_: Any) -> None:
        settings = {key: value for key, _, value in (pair.partition("=") for pair in pairs)}
        weights = train_model(project=self.project, name=model, seed=seed, settings=settings, progress=self.progress)
        self.say(f"Trained {weights} on {weights.card['data']}. Choose it on the Models page to use it.")
        if output:
            self.write_file(output, weights.read())
