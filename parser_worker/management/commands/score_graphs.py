from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from msgspec.structs import asdict

from annotator.errors import InputError, UserError
from annotator.formats.material import Material
from annotator.formats.refusals import Refusal, refusal_lines
from annotator.sdrt.graph import Dialogue, Graph
from annotator.sdrt.pairing import named_after, note_unknown_types
from annotator.sdrt.relations import RelationNames
from annotator.site import commands
from annotator.wording import counted
from evaluation.stats.graph_scores import GraphScores, Score, score_graphs
from evaluation.stats.parser_scores import LlamipaScore, llamipa_scores, mismatch
from parser_worker.management.dialogue_files import read_dialogue_file
from parser_worker.registry import DEFAULT_PARSER, REGISTRY


def _row(name: str, *cells: object) -> str:
    return f"{name:<26}" + "".join(f"{cell:>11}" for cell in cells)


def _figure(share: float | None) -> str:
    return "undefined" if share is None else f"{share:.3f}"


def _line(name: str, score: Score) -> str:
    shares = (score.precision, score.recall, score.f1)
    return _row(name, *map(_figure, shares), score.gold, score.predicted)


def _read(
    gold: Path, predicted: Path, *, strict: bool
) -> tuple[list[Dialogue], list[Dialogue], list[Refusal]]:
    """A refused prediction is a missing one, so a faulty answer cannot raise a score."""
    ours = Material(strict=strict, allows_cycles=True)
    wanted, _ = read_dialogue_file(gold, ours)
    names = RelationNames(sorted(_types(wanted)))  # so that a type is spelt as the gold has it
    theirs = Material(strict=strict, allows_cycles=True, wanted="predictions", relation_names=names)
    found, _ = read_dialogue_file(predicted, theirs)
    refused = ours.refused + theirs.refused
    if made_up := ours.unnamed | theirs.unnamed:
        found = named_after(wanted, found, made_up, or_in_order=not refused)
    misfits = {} if strict else _misfits(wanted, found)
    refused += (Refusal(str(predicted), f"dialogue {name}", why) for name, why in misfits.items())
    return wanted, [each for each in found if each.id not in misfits], refused


def _misfits(gold: list[Dialogue], predicted: list[Dialogue]) -> dict[str, str]:
    """Why predictions are not of their gold dialogues. If none fits, that is left as an error."""
    graphs = {each.id: each.graph for each in gold}
    paired = [each for each in predicted if each.id in graphs]
    causes = {each.id: why for each in paired if (why := mismatch(graphs[each.id], each.graph))}
    return causes if len(causes) < len(paired) else {}


def _types(dialogues: list[Dialogue]) -> set[str]:
    return {link.type for dialogue in dialogues for link in dialogue.graph.links}


def _warnings(gold: list[Dialogue], scores: GraphScores) -> Iterator[str]:
    trained_on = REGISTRY[DEFAULT_PARSER].card["games"]
    if seen := len({dialogue.id for dialogue in gold}.intersection(trained_on)):
        yield f"The shipped {DEFAULT_PARSER} parser was trained on {seen} of these dialogues."
    if scores.missing:
        missing = counted(len(scores.missing), "gold dialogue")
        yield f"There is no prediction for {missing}, whose links count as missed."
    if scores.extra:
        yield f"Left out for want of gold: {counted(len(scores.extra), 'predicted dialogue')}."
    if scores.differing:
        some = f"{counted(len(scores.differing), 'dialogue')}, such as {scores.differing[0]}"
        matched = "Their units are matched on what both files hold."
        yield f"The text or the moves differ a little in {some}. {matched}"


def _table(scores: GraphScores) -> list[str]:
    titles = ("precision", "recall", "F1", "gold", "predicted")
    lines = [_row(counted(scores.dialogues, "dialogue"), *titles)]
    lines += [_line("Links", scores.link), _line("Typed links", scores.typed)]
    lines += [_line(f"  {name}", score) for name, score in scores.by_type.items()]
    if scores.missing:
        part = scores.where_predicted
        lines += ["", f"On the {counted(part.dialogues, 'dialogue')} with a prediction"]
        lines += [_line("Links", part.link), _line("Typed links", part.typed)]
    return lines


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
        about = "score nothing if any dialogue has a fault"
        parser.add_argument("--strict", action="store_true", help=about)

    def handle(
        self, *, gold: Path, predicted: Path, json: bool, llamipa: bool, strict: bool, **_: Any
    ) -> None:
        wanted, found, refused = _read(gold, predicted, strict=strict)
        for line in refusal_lines(refused):
            self.stderr.write(line)
        try:
            scores = score_graphs(wanted, found)
        except UserError as error:
            raise InputError(f"{predicted} against {gold}", str(error)) from None
        answers = {dialogue.id: dialogue.graph for dialogue in found}
        pairs = [(each.graph, answers.get(each.id, Graph(each.graph.units))) for each in wanted]
        note_unknown_types((answer for _, answer in pairs), _types(wanted), str(gold))
        near = llamipa_scores(pairs) if llamipa else []
        for line in _warnings(wanted, scores):
            self.stderr.write(line)
        if json:
            more = {"llamipa": near} if llamipa else {}
            self.say_json({**asdict(scores), **more, "refused": refused})
            return
        lines = _table(scores)
        if llamipa:
            lines += _llamipa_lines(near)
        if refused:
            lines += ["", f"These scores lack {counted(len(refused), 'refused document')}."]
        self.say("\n".join(lines))
