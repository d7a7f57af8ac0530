"""Tables 1 and 2 of Narayan-Chen et al. 2019 for the shipped seq2seq models, and the time to fill a study.

Usage: python -m benchmarks.seq2seq MDC [--split val] [--outputs FILE]
"""

import argparse
import time
from pathlib import Path

import msgspec
from tqdm import tqdm

from annotator.world.game import Moment
from benchmarks.inputs import MDC_HELP, games_of, read_corpus, run, weights_of
from evaluation.protocol.design import HUMAN
from evaluation.protocol.sampling import Turn, sample, turns_of
from evaluation.reports.files.wording import printed
from evaluation.stats.metrics.base import Case
from evaluation.stats.overlap import CATEGORIES, ORDERS, Keywords
from evaluation.stats.utterance_scores import Scored, compare
from evaluation.stats.world_checks import State
from parser_worker.ml.seq2seq.generator import Seq2seq

MODELS = ("seq2seq", "seq2seq-global", "seq2seq-local", "seq2seq-global-local")
COLUMNS = (
    *([f"bleu_{order}"] for order in range(1, ORDERS + 1)),
    *([f"{category}_precision", f"{category}_recall"] for category in CATEGORIES),
    *([key] for key in ("colour_true", "referent_true", "done_true", "distinct_utterances", "length")),
)


def rows(scored: Scored) -> str:
    """The figures, and their intervals under them."""
    cells = [[printed(scored.scores[key], "percent") for key in keys] for keys in COLUMNS]
    values = (" / ".join(each.value for each in cell) for cell in cells)
    below = (" / ".join(" ".join(each.below) for each in cell) for cell in cells)
    return f"| {scored.system} | {' | '.join(values)} |\n| | {' | '.join(below)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mdc", type=Path, help=MDC_HELP)
    parser.add_argument("--split", default="val", choices=["val", "test"])
    parser.add_argument("--outputs", type=Path, help="also write the utterances here, as JSON Lines")
    arguments = parser.parse_args()
    material = read_corpus(arguments.mdc)
    games = games_of(material, arguments.split)
    turns = [turn for game in games for turn in turns_of(game.name, game.target_name, game.events)]

    def moment(turn: Turn) -> Moment:
        return Moment.before(turn.moment, material.logs[turn.game], material.targets[turn.target])

    texts: dict[str, dict[Turn, str]] = {}
    for name in MODELS:
        start = time.process_time()
        model = Seq2seq(weights_of(name))
        texts[name] = {turn: model.generate(moment(turn)) for turn in sample(turns, 100, 2019)}
        print(f"{name}: {time.process_time() - start:.1f} s of CPU to load and to fill 100 scenarios", flush=True)
        rest = [turn for turn in turns if turn not in texts[name]]
        texts[name] |= {turn: model.generate(moment(turn)) for turn in tqdm(rest, name, leave=False, disable=None)}

    states = {turn: State.of(moment(turn).world, material.targets[turn.target]) for turn in turns}
    cases = {turn: Case(turn.game, turn.target, arguments.split, turn.text, states[turn]) for turn in turns}
    outputs = {name: {cases[turn]: texts[name][turn] for turn in turns} for name in MODELS}
    (comparison,) = compare(outputs, Keywords(material.lexicons), {}, HUMAN)
    print(f"{comparison.utterances} utterances, {comparison.games} games, {comparison.targets} targets")
    print(f"| | {' | '.join(' / '.join(keys) for keys in COLUMNS)} |", *map(rows, comparison.systems), sep="\n")
    if arguments.outputs:
        lines = (
            {"game": turn.game, "utterance": turn.utterance, "system": name, "text": texts[name][turn]}
            for name in MODELS
            for turn in turns
        )
        arguments.outputs.write_bytes(msgspec.json.Encoder().encode_lines(lines))


if __name__ == "__main__":
    run(main)
