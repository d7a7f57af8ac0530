"""Scores of the segmenter, and of parsing its units: `python -m benchmarks.segmenter mdc.tar.gz DEV_32_bert.json`."""

import argparse
import time
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

from annotator.formats.game_names import dialogue_id_of
from annotator.sdrt.anchoring import anchor
from annotator.sdrt.graph import Dialogue, Graph, Unit
from annotator.sdrt.segmentation import cut_into_units
from annotator.world.game import Event, Message
from benchmarks.inputs import MDC_HELP, read_corpus, read_gold, run, weights_of
from benchmarks.scoring import f1_with_interval, predict
from evaluation.stats.graph_scores import Score, score_graphs
from parser_worker.ml.bilstm.parser import BilstmParser
from parser_worker.ml.segmenter.segmenter import Segmenter

Segment = Callable[[Sequence[Event]], Sequence[Unit]]
MEASURES = ("Starts of speech units", "Splits inside messages", "Action units", "Runs joined across chat")


def decisions(units: Sequence[Unit], events: Sequence[Event], moves: set[int]) -> list[set[Hashable]]:
    """One set for each of `MEASURES`. Only `moves` count, because the MSDC lacks the others."""
    texts = {index: event.text for index, event in enumerate(events) if isinstance(event, Message)}
    starts = {(unit.spans[0].event, unit.spans[0].start) for unit in units if unit.spans}
    inside = {(event, offset) for event, offset in starts if texts[event][:offset].strip()}
    runs = {run for unit in units if (run := tuple(move for move in unit.moves if move is not None and move in moves))}
    joins = {b for run in runs for a, b in pairwise(run) if any(i in texts for i in range(a, b))}
    return [set(each) for each in (starts, inside, runs, joins)]


def compare(gold: Graph, units: Sequence[Unit], events: Sequence[Event]) -> list[Score]:
    """`gold` is anchored to the events."""
    moves = {move for unit in gold.units for move in unit.moves if move is not None}
    return [
        Score.from_counts(correct=len(wanted & found), predicted=len(found), gold=len(wanted))
        for wanted, found in zip(decisions(gold.units, events, moves), decisions(units, events, moves), strict=True)
    ]


def print_parser_scores(gold: Sequence[Dialogue], segmented: Sequence[Dialogue], parser: BilstmParser) -> None:
    pairs = zip(gold, predict(parser.parse, segmented), strict=True)
    scores = [score_graphs([ours], [theirs]) for ours, theirs in pairs]
    print(f"  {'Link F1 of bilstm':26}{f1_with_interval([score.link for score in scores])}")
    print(f"  {'Typed F1 of bilstm':26}{f1_with_interval([score.typed for score in scores])}")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("mdc", type=Path, help=MDC_HELP)
    options.add_argument("gold", type=Path, help="dialogue JSON with gold units and links")
    options.add_argument("--weights", type=Path, help="an ONNX file to use in place of the shipped one")
    arguments = options.parse_args()
    gold, segmenter = read_gold(arguments.gold), Segmenter(weights_of("segmenter", arguments.weights))
    logs = {dialogue_id_of(name): events for name, events in read_corpus(arguments.mdc).logs.items()}
    if lacking := [dialogue.id for dialogue in gold if dialogue.id not in logs]:
        options.error(f"{arguments.mdc} has no log of {lacking[0]}.")
    games = [(anchor(dialogue.graph, logs[dialogue.id]), logs[dialogue.id]) for dialogue in gold]
    parser = BilstmParser(weights_of("bilstm"))
    systems: dict[str, Segment] = {
        "One unit a message, and chat ends every run": lambda events: cut_into_units(events, (), ()),
        "segmenter, on logs": segmenter.segment,
        "segmenter, without times": lambda events: segmenter.segment([replace(e, time=None) for e in events]),
    }
    print(f"{len(gold)} dialogues. F1, with 95% intervals from resamples of them.\n\nGold units")
    print_parser_scores(gold, gold, parser)
    for name, segment in systems.items():
        began = time.process_time()
        found = [tuple(segment(events)) for _, events in games]
        print(f"\n{name} ({1000 * (time.process_time() - began) / len(games):.0f} ms of CPU a game)")
        scores = [compare(graph, units, events) for (graph, events), units in zip(games, found, strict=True)]
        for measure, each in zip(MEASURES, zip(*scores, strict=True), strict=True):
            print(f"  {measure:26}{f1_with_interval(each)}  of {sum(score.gold for score in each)}")
        print_parser_scores(gold, [Dialogue(d.id, Graph(u)) for d, u in zip(gold, found, strict=True)], parser)


if __name__ == "__main__":
    run(main)
