"""Scores of the tagger on the test split: `python -m benchmarks.tagger mdc.tar.gz builder_utterance_labels.json`."""

import argparse
import time
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from annotator.formats.builder_acts import read_acts
from annotator.formats.files import read_file
from annotator.sdrt.segmentation import units_from_events
from annotator.world.game import BUILDER
from benchmarks.inputs import MDC_HELP, games_of, read_corpus, run, weights_of
from benchmarks.scoring import ratio_with_interval
from parser_worker.ml.tagger.tagger import Tagger


def print_calibration(confidences: np.ndarray, is_right: np.ndarray) -> None:
    for low, high in ((0, 0.7), (0.7, 0.9), (0.9, 1.01)):
        within = (confidences >= low) & (confidences < high)
        sure = f"{within.sum()} labels, {confidences[within].mean():.3f} sure"
        print(f"  From {low}: {sure}, {is_right[within].mean():.3f} right")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("mdc", type=Path, help=MDC_HELP)
    options.add_argument("acts", type=Path, help="the published dialogue acts")
    options.add_argument("--weights", type=Path, help="an ONNX file to use in place of the shipped one")
    arguments = options.parse_args()
    tagger = Tagger(weights_of("tagger", arguments.weights))
    acts = read_acts(read_file(arguments.acts), str(arguments.acts))
    games = []
    for game in games_of(read_corpus(arguments.mdc), "test"):
        units = units_from_events(game.events)
        if len(acts.get(game.name, ())) == sum(unit.speaker == BUILDER and not unit.is_action for unit in units):
            games.append((units, [act.label for act in acts[game.name]]))
    right = np.concatenate([labels for _, labels in games])
    print(f"{len(right)} messages of {len(games)} games, with 95% intervals from resamples of the games.")
    for name, moves in (("With the moves", True), ("The chat alone", False)):
        began = time.process_time()
        found = [tagger.label([unit for unit in units if moves or not unit.is_action]) for units, _ in games]
        taken = 1000 * (time.process_time() - began) / len(games)
        given = np.array([label.value for labels in found for label in labels])
        by_game = np.split(given == right, np.cumsum([len(labels) for labels in found])[:-1])
        accuracy = ratio_with_interval([(each.sum(), len(each)) for each in by_game])
        macro = f1_score(right, given, average="macro")
        print(f"{name}: accuracy {accuracy}, macro F1 {macro:.3f}, {taken:.0f} ms of CPU a game")
        print_calibration(np.array([label.confidence for labels in found for label in labels]), given == right)


if __name__ == "__main__":
    run(main)
