from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.accounts.commands import ProjectCommand
from annotator.discourse.gold import IMPORTED
from parser_worker.retraining.runs import TrainingPlan, outcome, read_settings, retrain


class Command(ProjectCommand):
    help = (
        "Train a model on what is imported, leaving out the demo and the test split. "
        "Needs the `train` extra."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("model", metavar="MODEL", help="such as bilstm")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument(
            "--set",
            action="append",
            default=[],
            dest="pairs",
            metavar="KEY=VALUE",
            help="a setting, such as epochs=5",
        )
        sets = "imported (the default), approved, campaign:ID or file:NAME"
        about = f"{sets}; give it again to add a set"
        parser.add_argument("--graphs", action="append", metavar="SET", help=about)
        about = "learn only from this corpus (default: all, or the MDC for a generator or Builder)"
        parser.add_argument("--corpus", default="", metavar="NAME", help=about)
        about = "of the dialogues, to score old and new on"
        parser.add_argument("--hold-out", type=int, default=0, metavar="PERCENT", help=about)
        about = "also write the weights to this file"
        parser.add_argument("-o", "--output", type=Path, metavar="OUT", help=about)

    def handle(
        self, *, model: str, seed: int, pairs: list[str], output: Path | None, **options: Any
    ) -> None:
        graphs = options["graphs"] or [IMPORTED]
        chosen = {name: options[name] for name in ("hold_out", "corpus")}
        plan = TrainingPlan(model, seed, read_settings(pairs), graphs, **chosen)
        weights = retrain(project=self.project, plan=plan, progress=self.progress)
        self.say(outcome(weights))
        if output:
            self.write_file(output, weights.read())
