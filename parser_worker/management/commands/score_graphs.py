from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.errors import InputError, UserError
from annotator.sdrt.relations import RelationNames
from annotator.site import commands
from annotator.wording import counted
from evaluation.stats.graph_scores import Score, score_graphs
from parser_worker.management.dialogue_files import read_dialogue_file
from parser_worker.registry import DEFAULT_PARSER, REGISTRY


def _row(name: str, *cells: object) -> str:
    return f"{name:<26}" + "".join(f"{cell:>11}" for cell in cells)


def _line(name: str, score: Score) -> str:
    shares = (score.precision, score.recall, score.f1)
    figures = ["undefined" if share is None else f"{share:.3f}" for share in shares]
    return _row(name, *figures, score.gold, score.predicted)


class Command(commands.Command):
    help = "Score one dialogue JSON file against another, matching units by their spans."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("gold", type=Path, metavar="GOLD")
        parser.add_argument("predicted", type=Path, metavar="PREDICTED")
        parser.add_argument("--json", action="store_true", help="print JSON")

    def handle(self, *, gold: Path, predicted: Path, json: bool, **_: Any) -> None:
        respell = RelationNames().respell  # so that both sides spell a type as the gold does
        wanted, found = ([*map(respell, read_dialogue_file(path))] for path in (gold, predicted))
        try:
            scores = score_graphs(wanted, found)
        except UserError as error:
            raise InputError(f"{predicted} against {gold}", str(error)) from None
        warn = self.stderr.write
        trained_on = REGISTRY[DEFAULT_PARSER].card["games"]
        if seen := len({dialogue.id for dialogue in wanted}.intersection(trained_on)):
            warn(f"The shipped {DEFAULT_PARSER} parser was trained on {seen} of these dialogues.")
        if missing := len(scores.missing):
            warn(f"{missing} gold dialogues have no prediction. Their links count as missed.")
        if scores.extra:
            warn(f"{len(scores.extra)} predicted dialogues have no gold, and are left out.")
        if scores.differing:
            warn(
                f"{len(scores.differing)} dialogues, such as {scores.differing[0]}, differ a "
                "little in their text or moves. Their units are matched on what both files hold."
            )
        if json:
            self.say_json(scores)
            return
        titles = ("precision", "recall", "F1", "gold", "predicted")
        lines = [_row(f"{scores.dialogues} dialogues", *titles)]
        lines += [_line("Links", scores.link), _line("Typed links", scores.typed)]
        lines += [_line(f"  {name}", score) for name, score in scores.by_type.items()]
        if scores.missing:
            part = scores.where_predicted
            lines += ["", f"On the {counted(part.dialogues, 'dialogue')} with a prediction"]
            lines += [_line("Links", part.link), _line("Typed links", part.typed)]
        self.say("\n".join(lines))
