"""Plays the planner against the literal Builder on every target, and on from every recorded state of a split.

Usage: python -m benchmarks.planner MDC [--split val]
"""

import argparse
import re
import statistics
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

from annotator.world.game import START_POSE, Moment, Pose, moments
from benchmarks.inputs import MDC_HELP, games_of, read_corpus, run
from benchmarks.self_play import play, wandering
from parser_worker.ml.planner.generator import Planner

Start = tuple[str, Moment]

TRAITS = {
    "count spaces": r"empty space|\bspaces? .*\b(of|from|behind)\b",
    "ask for a support": "temporary",
    "ask to step back": "^step back",
}


class TimedPlanner:
    def __init__(self) -> None:
        self.seconds: list[float] = []

    def generate(self, moment: Moment) -> str:
        start = time.process_time()
        text = Planner().generate(moment)
        self.seconds.append(time.process_time() - start)
        return text


def measure(title: str, starts: Sequence[Start], wander: bool) -> None:
    planner = TimedPlanner()
    outcomes = {}
    for name, moment in tqdm(starts, desc=title, leave=False, disable=None):
        poses: Iterator[Pose] | None = wandering(name) if wander else None
        outcomes[name] = play(planner, moment, poses)
    failed = {name: outcome for name, outcome in outcomes.items() if outcome.failure}
    done = len(starts) - len(failed)
    print(f"{title}: {done} of {len(starts)} completed ({done / len(starts):.2%})")
    print(f"  instructions that made no progress: {sum(outcome.setbacks for outcome in outcomes.values())}")
    describe("all", [text for outcome in outcomes.values() for text in outcome.utterances])
    if any(moment.events for _, moment in starts) and not wander:
        describe("first", [outcome.utterances[0] for outcome in outcomes.values()])
    centiles = statistics.quantiles(planner.seconds, n=100)
    print(f"  CPU time an utterance: median {centiles[49] * 1e3:.1f} ms, 99th centile {centiles[98] * 1e3:.1f} ms")
    for name, outcome in failed.items():
        print(f"  failed {name}: {outcome.failure}, after '{outcome.utterances[-1]}'")


def describe(which: str, texts: Sequence[str]) -> None:
    words = statistics.mean(len(text.split()) for text in texts)
    shares = (
        f"{sum(bool(re.search(pattern, text)) for text in texts) / len(texts):.1%} {trait}"
        for trait, pattern in TRAITS.items()
    )
    print(f"  {which} {len(texts)} utterances: {words:.1f} words, {', '.join(shares)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mdc", type=Path, help=MDC_HELP)
    parser.add_argument("--split", default="val", choices=["train", "val", "test"])
    arguments = parser.parse_args()
    material = read_corpus(arguments.mdc)
    empty = [(name, Moment([], target, START_POSE)) for name, target in material.targets.items()]
    recorded = [
        (f"{game.name} utterance {number}", moment)
        for game in games_of(material, arguments.split)
        for number, moment in enumerate(moments(game.events, game.target))
    ]
    for title, starts in (("Empty grid", empty), (f"Recorded {arguments.split} states", recorded)):
        measure(f"{title}, fixed pose", starts, wander=False)
        measure(f"{title}, wandering", starts, wander=True)


if __name__ == "__main__":
    run(main)
