"""The MSDC paper's Tables 4 to 7, and speed: `python -m benchmarks.bertline DEV_32_bert.json --weights FILE`."""

import argparse
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from annotator.errors import UserError
from annotator.sdrt.graph import Dialogue, Graph
from benchmarks.inputs import read_gold, run, weights_of
from benchmarks.scoring import f1_with_interval
from evaluation.stats.graph_scores import Score
from parser_worker.ml.bertline.narration import NARRATION, algorithm_1, second_pass, within_turn
from parser_worker.ml.bertline.options import BertlineOptions
from parser_worker.ml.bertline.parser import THRESHOLDS, Bertline
from parser_worker.ml.bilstm.parser import BilstmParser
from parser_worker.ml.parsing.decoding import Choice, decode
from parser_worker.ml.training.extra import lacking

CUTOFF = 10
TIMED_DIALOGUES = 3


class Arc(NamedTuple):
    dialogue: int
    source: int
    distance: int
    intra: bool  # within one turn
    type: str


Arcs = set[Arc]


def arcs(number: int, graph: Graph, choices: Iterable[Choice], relations: Sequence[str]) -> Arcs:
    return {
        Arc(number, c.source, c.target - c.source, within_turn(graph.units, c), relations[c.relation]) for c in choices
    }


def from_gold(dialogues: Sequence[Dialogue]) -> tuple[Arcs, Arcs]:
    """The gold links, and the Narration that Algorithm 1 finds from those of other types."""
    relations = sorted({link.type for dialogue in dialogues for link in dialogue.graph.links} | {NARRATION})
    gold, found = Arcs(), Arcs()
    for number, dialogue in enumerate(dialogues):
        graph, index = dialogue.graph, {unit.id: at for at, unit in enumerate(dialogue.graph.units)}
        links = [Choice(index[k.source], index[k.target], relations.index(k.type), 1) for k in graph.links]
        gold |= arcs(number, graph, links, relations)
        found |= arcs(number, graph, algorithm_1(graph.units, links, relations), relations)
    return gold, found


def from_parser(dialogues: Sequence[Dialogue], parser: Bertline) -> list[Arcs]:
    """The links of the fine-tuned encoder (untyped), the first pass, Algorithm 1, and both passes."""
    found, names = [Arcs() for _ in range(4)], parser.relations
    for number, dialogue in enumerate(dialogues):
        units = dialogue.graph.units
        pairs, alone, linear = parser.first_pass.attach(units)
        tuned = [Choice(a.source, a.target, 0, p) for a, p in zip(pairs, alone, strict=True) if p >= THRESHOLDS.link]
        first = decode(parser.first_pass.label(pairs, linear, THRESHOLDS.link), THRESHOLDS)
        stages = (tuned, first, algorithm_1(units, first, names), second_pass(units, first, names))
        for stage, choices in zip(found, stages, strict=True):
            stage |= arcs(number, dialogue.graph, choices, names)
    return found


def score(gold: Arcs, found: Arcs, keep: Callable[[Arc], bool] = bool) -> Score:
    gold, found = set(filter(keep, gold)), set(filter(keep, found))
    return Score.from_counts(correct=len(gold & found), predicted=len(found), gold=len(gold))


def untyped(links: Arcs) -> Arcs:
    return {link._replace(type="") for link in links}


def near(links: Arcs) -> Arcs:
    return {link for link in links if 0 < link.distance <= CUTOFF}


def of_type(links: Arcs, name: str) -> Arcs:
    return {link for link in links if link.type == name}


def by_type(gold: Arcs, found: Arcs) -> dict[str, float | None]:
    """F1 of each gold type, commonest first, and their two means."""
    scores = {name: score(of_type(gold, name), of_type(found, name)) for name in sorted({link.type for link in gold})}
    values, weights = [each.f1 or 0 for each in scores.values()], [each.gold for each in scores.values()]
    means = {"Macro F1": statistics.fmean(values), "Weighted F1": statistics.fmean(values, weights)}
    return {name: scores[name].f1 for name in sorted(scores, key=lambda name: -scores[name].gold)} | means


def row(name: object, *cells: object) -> None:
    texts = (f"{cell:.3f}" if isinstance(cell, float) else "-" if cell is None else str(cell) for cell in cells)
    print(f"{name!s:24}" + "".join(f"{text:>15}" for text in texts))


def print_tables_4_and_5(gold: Arcs, tuned: Arcs, first: Arcs) -> None:
    print(f"\nTable 4: attachment, on forward links up to distance {CUTOFF}")
    row("", "Precision", "Recall", "F1")
    for name, found in (("Fine-tuned", tuned), ("With the linear layer", first)):
        result = score(untyped(gold), untyped(found))
        row(name, result.precision, result.recall, result.f1)
    print("\nTable 5: labelling")
    row("", "Gold", "All predicted", "Right ones")
    right = untyped(gold) & untyped(first)
    on_right = by_type(*({link for link in side if link._replace(type="") in right} for side in (gold, first)))
    for name, f1 in by_type(gold, first).items():
        row(name, len(of_type(gold, name)) or None, f1, on_right.get(name))


def print_table_6(gold: Arcs, first: Arcs, algorithm: Arcs) -> None:
    def cell(found: Arcs, intra: bool, distance: int) -> str | None:
        result = score(gold, found, lambda link: (link.intra, link.distance) == (intra, distance))
        return None if result.f1 is None else f"{result.predicted} ({result.f1:.2f})"

    print("\nTable 6: Narration by distance, as the number predicted (F1)")
    row("", "Intra/inter", "First, intra", "First, inter", "Algorithm")
    for distance in range(1, CUTOFF + 1):
        counts = [sum((link.intra, link.distance) == (intra, distance) for link in gold) for intra in (True, False)]
        cells = (cell(first, True, distance), cell(first, False, distance), cell(algorithm, False, distance))
        row(distance, "{}/{}".format(*counts), *cells)
    row("Overall F1", None, None, score(gold, first).f1, score(gold, near(algorithm)).f1)


def print_table_7(gold: Arcs, first: Arcs, both: Arcs) -> None:
    print("\nTable 7: the two passes, on forward links")
    row("", "First, d = 10", "Both, d = 10", "Both, any d")
    forward = {link for link in gold if link.distance > 0}
    columns = [(near(gold), first), (near(gold), near(both)), (forward, both)]
    for name in ("precision", "recall", "f1"):
        row(f"Attachment {name}", *(getattr(score(untyped(a), untyped(b)), name) for a, b in columns))
    for name in (NARRATION, "Macro F1", "Weighted F1"):
        row(name, *(by_type(*column).get(name) for column in columns))
    print("\nBoth passes against all gold links, with 95% intervals")
    for name, wanted, found in (("Link F1", untyped(gold), untyped(both)), ("Typed F1", gold, both)):
        numbers = sorted({link.dialogue for link in gold | both})
        each = [score({k for k in wanted if k.dialogue == n}, {k for k in found if k.dialogue == n}) for n in numbers]
        row(name, f1_with_interval(each))


def print_speed(dialogues: Sequence[Dialogue]) -> None:
    """Attachment alone is timed, because its cost does not depend on training. Labelling would add to it."""
    import torch

    from parser_worker.ml.bertline.archive import pack
    from parser_worker.ml.bertline.training.trainer import untrained

    torch.set_num_threads(1)
    options, graphs = BertlineOptions(), sorted((dialogue.graph for dialogue in dialogues), key=lambda g: len(g.units))
    bertline = Bertline(pack(*untrained(graphs, options)[:3])).first_pass.attach
    bilstm = BilstmParser(weights_of("bilstm")).parse
    timed = [graphs[len(graphs) * n // (TIMED_DIALOGUES + 1)].units for n in range(1, TIMED_DIALOGUES + 1)]
    print(f"\nCPU time for one dialogue on one thread, over dialogues of {[len(units) for units in timed]} units")
    seconds = []
    for name, parse, passes in (("bilstm", bilstm, 20), (f"bertline with {options.encoder}", bertline, 1)):
        parse(timed[0][:5])
        began = time.process_time()
        for units in timed * passes:
            parse(units)
        seconds.append((time.process_time() - began) / passes / len(timed))
        print(f"{name}: {seconds[-1]:.3f} s")
    print(f"bilstm is {seconds[1] / seconds[0]:.0f} times as fast")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("gold", type=Path, help="dialogue JSON with gold links")
    options.add_argument("--weights", type=Path, help="from `train bertline`; the tables need them")
    options.add_argument("--speed", action="store_true", help="time bilstm beside the default encoder")
    arguments = options.parse_args()
    if (arguments.weights or arguments.speed) and (problem := lacking(["torch", "transformers"])):
        raise UserError(f"bertline cannot run here. {problem}")
    dialogues = read_gold(arguments.gold)
    parser = Bertline(weights_of("bertline", arguments.weights)) if arguments.weights else None
    gold, ideal = from_gold(dialogues)
    if not near(gold):
        options.error(f"{arguments.gold} has no links to score against.")
    narration = of_type(gold, NARRATION)
    row("Algorithm 1, gold links", "Precision", "Recall", "F1")
    for name, result in (
        ("All Narration", score(narration, ideal)),
        ("Between turns", score(narration, ideal, lambda k: not k.intra)),
    ):
        row(name, result.precision, result.recall, result.f1)
    if parser:
        tuned, first, algorithm, both = from_parser(dialogues, parser)
        print_tables_4_and_5(near(gold), tuned, first)
        print_table_6(near(narration), of_type(first, NARRATION), algorithm)
        print_table_7(gold, first, both)
    if arguments.speed:
        print_speed(dialogues)


if __name__ == "__main__":
    run(main)
