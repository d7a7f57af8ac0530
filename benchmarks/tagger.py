"""Scores of the tagger on the test split: `python -m benchmarks.tagger mdc.tar.gz builder_utterance_labels.json`."""

import argparse
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.pipeline import make_pipeline, make_union

from annotator.formats.builder_acts import read_acts
from annotator.formats.files import read_file
from annotator.rubrics.scheme import builder_acts
from annotator.sdrt.graph import Unit
from annotator.sdrt.segmentation import units_from_events
from annotator.world.game import BUILDER
from benchmarks.inputs import MDC_HELP, Game, games_of, read_corpus, run, weights_of
from benchmarks.scoring import RESAMPLES
from parser_worker.ml.tagger.tagger import Tagger

ACTS = list(builder_acts().labels)


class Labelled(NamedTuple):
    units: Sequence[Unit]
    messages: list[str]  # the Builder's
    acts: list[str]


def labelled(games: Iterable[Game], acts: Mapping[str, list[str]]) -> Iterator[Labelled]:
    """The games that have an act for each of the Builder's messages."""
    for game in games:
        units = units_from_events(game.events)
        messages = [unit.text for unit in units if unit.speaker == BUILDER and not unit.is_action]
        if len(acts.get(game.name, ())) == len(messages):
            yield Labelled(units, messages, acts[game.name])


def bag_of_words(train: Sequence[Labelled], test: Sequence[Labelled]) -> list[list[str]]:
    """Logistic regression on the message alone."""
    words = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|[^\w\s]", sublinear_tf=True)
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True)
    model = make_pipeline(make_union(words, letters), LogisticRegression(C=10, max_iter=300))
    model.fit([text for game in train for text in game.messages], [act for game in train for act in game.acts])
    return [list(model.predict(game.messages)) for game in test]


def _f1_of_acts(tables: np.ndarray) -> np.ndarray:
    """From confusion tables in the last two axes. It is NaN for an act that is neither right nor given."""
    with np.errstate(invalid="ignore"):
        return np.asarray(2 * np.diagonal(tables, axis1=-2, axis2=-1) / (tables.sum(-1) + tables.sum(-2)))


def print_scores(name: str, games: Sequence[Labelled], given: Sequence[Sequence[str]]) -> None:
    tables = np.array([confusion_matrix(game.acts, own, labels=ACTS) for game, own in zip(games, given, strict=True)])
    draws = np.random.default_rng(0).multinomial(len(games), [1 / len(games)] * len(games), RESAMPLES)
    sums = np.tensordot(np.vstack([np.ones(len(games), int), draws]), tables, 1)  # first, the games as they are
    scores = {"Accuracy": sums.trace(axis1=1, axis2=2) / sums.sum((1, 2)), "Macro F1": np.nanmean(_f1_of_acts(sums), 1)}
    print(f"\n{name}")
    for measure, values in scores.items():
        low, high = np.percentile(values[1:], [2.5, 97.5])
        print(f"  {measure}: {values[0]:.3f} ({low:.3f} to {high:.3f})")
    for act, count, f1 in zip(ACTS, sums[0].sum(1), _f1_of_acts(sums[0]), strict=True):
        print(f"  {act:30}{count:5} messages, F1 {f1:.2f}")


def print_calibration(confidences: np.ndarray, is_right: np.ndarray) -> None:
    for low, high in ((0, 0.7), (0.7, 0.9), (0.9, np.inf), (0, np.inf)):
        if (within := (confidences >= low) & (confidences < high)).any():
            sure = f"{within.sum()} labels, {confidences[within].mean():.3f} sure"
            print(f"  Confidence of {low} to {min(high, 1)}: {sure}, {is_right[within].mean():.3f} right")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("mdc", type=Path, help=MDC_HELP)
    options.add_argument("acts", type=Path, help="the published dialogue acts")
    options.add_argument("--weights", type=Path, help="an ONNX file to use in place of the shipped one")
    arguments = options.parse_args()
    tagger = Tagger(weights_of("tagger", arguments.weights))
    published = read_acts(read_file(arguments.acts), str(arguments.acts))
    acts = {name: [act.label for act in own] for name, own in published.items()}
    corpus = read_corpus(arguments.mdc)
    tested = {game.name: game for game in games_of(corpus, "test")}
    games = list(labelled(tested.values(), acts))
    others = list(labelled((game for game in games_of(corpus) if game.name not in tested), acts))
    right = np.concatenate([game.acts for game in games])
    print(f"{len(right)} messages of {len(games)} games, with 95% intervals from {RESAMPLES:,} resamples of the games")
    print_scores("A bag of words", games, bag_of_words(others, games))
    for name, moves in (("The tagger", True), ("The tagger, on the chat alone", False)):
        began = time.process_time()
        found = [tagger.label([unit for unit in game.units if moves or not unit.is_action]) for game in games]
        taken = 1000 * (time.process_time() - began) / len(games)
        given = [[label.value for label in labels] for labels in found]
        print_scores(f"{name}, in {taken:.0f} ms of CPU a game", games, given)
        confidences = np.array([label.confidence for labels in found for label in labels])
        print_calibration(confidences, np.concatenate(given) == right)


if __name__ == "__main__":
    run(main)
