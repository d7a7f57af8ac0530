"""The default parser's scores and speed, beside a baseline: `python -m benchmarks.parser DEV_32_bert.json`."""

import argparse
import statistics
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from annotator.sdrt.graph import Dialogue, Link, Unit
from benchmarks.corrections import EDITS, Habit, correct, edits, fixed, live
from benchmarks.inputs import read_gold, run, weights_of
from benchmarks.reliability import Bin, plot, reliability
from benchmarks.scoring import RESAMPLES, Parse, f1_with_interval, predict, ratio_with_interval
from evaluation.stats.graph_scores import score_graphs
from parser_worker.ml.bilstm.parser import BilstmParser
from parser_worker.ml.bilstm.roles import Kind, unit_kinds

TIMED_PASSES = 5
CONFIDENT = 0.9


# The commonest type between neighbours of each kind in TRAIN_307 and VAL_100. For the other kinds it is Result.
COMMONEST = {
    (Kind.ARCHITECT, Kind.ARCHITECT): "Elaboration",
    (Kind.ARCHITECT, Kind.BUILDER): "Acknowledgement",
    (Kind.BUILDER, Kind.ARCHITECT): "Question-answer_pair",
    (Kind.BUILDER, Kind.BUILDER): "Acknowledgement",
    (Kind.ACTION, Kind.BUILDER): "Confirmation_question",
}


def attach_to_previous(units: Sequence[Unit]) -> list[Link]:
    kinds = unit_kinds(units).tolist()
    return [
        Link(units[i - 1].id, units[i].id, COMMONEST.get((kinds[i - 1], kinds[i]), "Result"), "suggested")
        for i in range(1, len(units))
    ]


def print_scores(name: str, gold: Sequence[Dialogue], predicted: Sequence[Dialogue]) -> None:
    each = [score_graphs([ours], [theirs]) for ours, theirs in zip(gold, predicted, strict=True)]
    print(f"{name:20}{f1_with_interval([s.link for s in each]):26}{f1_with_interval([s.typed for s in each])}")


def print_details(gold: Sequence[Dialogue], predicted: Sequence[Dialogue]) -> None:
    print(f"\n{'Type':24}{'Gold':>6}{'F1':>7}")
    for name, score in score_graphs(gold, predicted).by_type.items():
        print(f"{name:24}{score.gold:6}{score.f1:7.2f}")


def print_reliability(bins: Sequence[Bin]) -> None:
    print(f"\n{'Confidence':16}{'Links':>6}{'Mean':>8}{'Right':>8}")
    for low, high, links, confidence, right in bins:
        print(f"{low:.2f} to {high:<8.2f}{links:6}{confidence:8.1%}{right:8.1%}")
    if sure := [each for each in bins if each.low >= CONFIDENT]:
        links, right = sum(each.links for each in sure), sum(each.links * each.right for each in sure)
        share = links / sum(each.links for each in bins)
        print(f"Confidence of {CONFIDENT} or more: {share:.1%} of the links, {right / links:.1%} of them right\n")


def print_corrections(parser: BilstmParser, gold: Sequence[Dialogue]) -> None:
    links = [len(d.graph.links) for d in gold]
    columns = (*EDITS, "edit keys", "all keys")
    print(f"\nA simulated annotator's work for 100 gold links\n{'':36}{'Edits':>6}", *(f"{k:>11}" for k in columns))

    def row(name: str, each: Sequence[Counter[str]]) -> None:
        total = sum(each, Counter[str]())
        figures = (f"{100 * total[k] / sum(links):11.1f}" for k in columns)
        print(f"{name:36}{100 * edits(total) / sum(links):6.1f}", *figures)
        made = list(zip(map(edits, each), links, strict=True))
        print(f"  edits a link: {ratio_with_interval(made)}")

    parses = [fixed(parser.parse(d.graph.units)) for d in gold]
    for habit in ("rejecting", "replacing"):
        row(f"Fixed, {habit}", [correct(d.graph, parse, habit) for d, parse in zip(gold, parses, strict=True)])
    readings = [live(parser, d.graph.units) for d in gold]
    for habit in get_args(Habit):
        row(f"Revised, {habit}", [correct(d.graph, each, habit) for d, each in zip(gold, readings, strict=True)])


def print_speed(parse: Parse, gold: Sequence[Dialogue]) -> None:
    def milliseconds(units: Sequence[Unit]) -> float:
        times = []
        for _ in range(TIMED_PASSES):
            start = time.process_time()
            parse(units)
            times.append(1000 * (time.process_time() - start))
        return statistics.median(times)

    times = [milliseconds(dialogue.graph.units) for dialogue in gold]
    print(f"CPU time for one dialogue: mean {statistics.mean(times):.1f} ms, slowest {max(times):.1f} ms")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("gold", type=Path, help="dialogue JSON with gold links")
    options.add_argument("--weights", type=Path, help="an ONNX file to use in place of the shipped one")
    options.add_argument("--plot", type=Path, help="write the reliability plot to this SVG file")
    arguments = options.parse_args()
    gold, parser = read_gold(arguments.gold), BilstmParser(weights_of("bilstm", arguments.weights))
    predicted = predict(parser.parse, gold)
    print(f"{len(gold)} dialogues; 95% intervals from {RESAMPLES:,} resamples of them\n")
    print(f"{'System':20}{'Link F1':26}Typed F1")
    print_scores("Attach to previous", gold, predict(attach_to_previous, gold))
    print_scores("bilstm", gold, predicted)
    print_details(gold, predicted)
    bins = reliability(gold, predicted)
    print_reliability(bins)
    if arguments.plot:
        arguments.plot.write_text(plot(bins), encoding="utf-8")
    print_speed(parser.parse, gold)
    print_corrections(parser, gold)


if __name__ == "__main__":
    run(main)
