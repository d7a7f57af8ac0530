from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from msgspec.structs import asdict

from annotator.errors import InputError, UserError
from annotator.formats.material import Material
from annotator.sdrt.graph import Dialogue, Graph
from annotator.sdrt.pairing import named_after, note_unknown_types
from annotator.sdrt.relations import RelationNames
from annotator.site import commands
from annotator.wording import counted
from evaluation.stats.graph_scores import Score, score_graphs
from evaluation.stats.parser_scores import LlamipaScore, llamipa_scores
from parser_worker.management.dialogue_files import read_dialogue_file
from parser_worker.registry import DEFAULT_PARSER, REGISTRY


def _row(name: str, *cells: object) -> str:
    return f"{name:<26}" + "".join(f"{cell:>11}" for cell in cells)


def _figure(share: float | None) -> str:
    return "undefined" if share is None else f"{share:.3f}"


def _line(name: str, score: Score) -> str:
    shares = (score.precision, score.recall, score.f1)
    return _row(name, *map(_figure, shares), score.gold, score.predicted)


def _read(gold: Path, predicted: Path) -> tuple[list[Dialogue], list[Dialogue]]:
    """All or nothing, since a score of a part would pass for the score of the whole."""
    ours = Material(strict=True, allows_cycles=True)
    wanted = read_dialogue_file(gold, ours)
    names = RelationNames(sorted(_types(wanted)))  # so that a type is spelt as the gold has it
    theirs = Material(strict=True, allows_cycles=True, wanted="predictions", relation_names=names)
    found = read_dialogue_file(predicted, theirs)
    return wanted, named_after(wanted, found) if ours.unnamed or theirs.unnamed else found


def _types(dialogues: list[Dialogue]) -> set[str]:
    return {link.type for dialogue in dialogues for link in dialogue.graph.links}


def _llamipa_lines(scores: list[LlamipaScore]) -> list[str]:
    lines = ["", _row("Llamipa’s convention", "link F1", "typed F1")]
    for each in scores:
        figures = map(_figure, (each.link_f1, each.typed_f1))
        lines.append(_row(f"  up to distance {each.cutoff}", *figures))
    return lines


class Command(commands.Command):
    help = "Score one dialogue JSON file against another, matching units by their spans."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("gold", type=Path, metavar="GOLD")
        parser.add_argument("predicted", type=Path, metavar="PREDICTED")
        parser.add_argument("--json", action="store_true", help="print JSON")
        about = "also score as Llamipa does, at its cut-offs of 10 and 15"
        parser.add_argument("--llamipa", action="store_true", help=about)

    def handle(self, *, gold: Path, predicted: Path, json: bool, llamipa: bool, **_: Any) -> None:
        wanted, found = _read(gold, predicted)
        try:
            scores = score_graphs(wanted, found)
        except UserError as error:
            raise InputError(f"{predicted} against {gold}", str(error)) from None
        answers = {dialogue.id: dialogue.graph for dialogue in found}
        pairs = [(each.graph, answers.get(each.id, Graph(each.graph.units))) for each in wanted]
        note_unknown_types((answer for _, answer in pairs), _types(wanted), str(gold))
        near = llamipa_scores(pairs) if llamipa else []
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
            self.say_json(asdict(scores) | {"llamipa": near} if llamipa else scores)
            return
        titles = ("precision", "recall", "F1", "gold", "predicted")
        lines = [_row(f"{scores.dialogues} dialogues", *titles)]
        lines += [_line("Links", scores.link), _line("Typed links", scores.typed)]
        lines += [_line(f"  {name}", score) for name, score in scores.by_type.items()]
        if scores.missing:
            part = scores.where_predicted
            lines += ["", f"On the {counted(part.dialogues, 'dialogue')} with a prediction"]
            lines += [_line("Links", part.link), _line("Typed links", part.typed)]
        self.say("\n".join(lines + _llamipa_lines(near) if llamipa else lines))
