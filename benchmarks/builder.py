"""Scores the `builder` network at every run of moves of a split, and times it.

Usage: python -m benchmarks.builder MDC [--split val] [--weights FILE] [--without-poses]
       python -m benchmarks.builder MDC --trial [--set KEY=VALUE]...

A trial trains on four fifths of the train split's targets, and scores thresholds for stopping on the rest.
"""

import argparse
import hashlib
import statistics
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace
from tqdm import tqdm

from annotator.world.acting import Act
from annotator.world.game import Moment
from annotator.world.turns import builder_moment, builder_turns
from benchmarks.inputs import MDC_HELP, Game, games_of, read_corpus, run, weights_of
from evaluation.stats.actions.cases import TurnCase
from evaluation.stats.actions.comparing import compare_builders
from evaluation.stats.actions.measures import IMPOSSIBLE, LENIENT, NET_ACTIONS, Acts
from evaluation.stats.tables import Cell
from parser_worker.interfaces import Training, TrainingGame
from parser_worker.ml.builder.builder import NetworkBuilder, until_stopping
from parser_worker.registry import REGISTRY

COLUMNS = {**NET_ACTIONS.columns, **LENIENT.columns, **IMPOSSIBLE.columns}


def runs_in(games: Sequence[Game]) -> Iterator[tuple[TurnCase, Moment]]:
    for game in games:
        for turn, index in builder_turns(game.events).items():
            if turn.kind == "run":
                case = TurnCase.at(index, game.events, {}, game=game.name, target=game.target_name)
                yield case, builder_moment(index, game.events)


def printed(cell: Cell) -> str:
    if cell.value is None:
        return "undefined"
    return f"{cell.value:.1f}" + ("" if cell.low is None else f" ({cell.low:.1f} to {cell.high:.1f})")


def score(weights: bytes, games: Sequence[Game]) -> None:
    builder = NetworkBuilder(weights)
    acts = {}
    times = []
    for case, moment in tqdm(list(runs_in(games)), disable=None):
        began = time.process_time()
        acts[case] = builder.act(moment)
        times.append(1000 * (time.process_time() - began))
    [comparison] = compare_builders({"builder": acts}, {}, "human")
    print(f"{comparison.runs:,} runs from {comparison.games} games of {comparison.targets} targets")
    for each in comparison.systems[:2]:
        print(each.system)
        for key, label in COLUMNS.items():
            print(f"  {label}: {printed(each.scores[key])}")
    slow = statistics.quantiles(times, n=100)[-1]
    print(f"CPU ms a run: mean {statistics.mean(times):.1f}, 99th percentile {slow:.1f}, most {max(times):.1f}")


def trial(games: Sequence[Game], settings: dict[str, str]) -> None:
    targets = sorted({game.target_name for game in games}, key=lambda name: hashlib.sha256(name.encode()).digest())
    held = set(targets[::5])
    learned = [TrainingGame(game.name, game.events) for game in games if game.target_name not in held]
    builder = NetworkBuilder(REGISTRY["builder"].train(Training(learned, settings=settings)))
    runs = runs_in([game for game in games if game.target_name in held])
    choices = {case: list(builder.choices(moment)) for case, moment in runs}
    print(f"{len(choices):,} runs of {len(held)} held-out targets")
    for threshold in (0.3, 0.4, 0.5, 0.6, 0.7):
        acts = [Act(tuple(until_stopping(each, threshold))) for each in choices.values()]
        print(f"Stopping from {threshold}: {printed(Acts(acts, list(choices)).scores()['net_f1'])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mdc", type=Path, metavar="MDC", help=MDC_HELP)
    parser.add_argument("--split", default="val")
    parser.add_argument("--weights", type=Path, help="in place of the shipped ones")
    parser.add_argument("--without-poses", action="store_true", help="hide where the Builder stands and looks")
    parser.add_argument("--trial", action="store_true", help="train, and score held-out targets of the train split")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="a setting of the trial")
    arguments = parser.parse_args()
    games = games_of(read_corpus(arguments.mdc), "train" if arguments.trial else arguments.split)
    if arguments.without_poses:
        games = [game._replace(events=[replace(event, pose=None) for event in game.events]) for game in games]
    if arguments.trial:
        trial(games, {key: value for key, _, value in (pair.partition("=") for pair in arguments.set)})
    else:
        score(weights_of("builder", arguments.weights), games)


if __name__ == "__main__":
    run(main)
