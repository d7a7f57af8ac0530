"""Scores `grounded` and the planner at every Architect message of a split, from the text of what they say.

Usage: python -m benchmarks.grounded MDC [--split val] [--weights FILE]
"""

import argparse
import re
import statistics
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from annotator.world.blocks import World
from annotator.world.game import START_POSE, Message, Moment, moments, replay
from benchmarks.inputs import MDC_HELP, games_of, read_corpus, run, weights_of
from benchmarks.self_play import alternate, same_structure
from benchmarks.truth.audit import Audit, audit
from benchmarks.truth.games import play_with_slips, scene_of
from benchmarks.truth.scene import Scene
from evaluation.stats.overlap import CATEGORIES, CONSTANT, Keywords, corpus_bleu
from evaluation.stats.tokens import tokenise
from parser_worker.interfaces import Generator
from parser_worker.ml.grounded.generator import Grounded
from parser_worker.ml.literal.builder import Literal
from parser_worker.ml.literal.reading import COLOUR
from parser_worker.ml.planner.generator import Planner

BARE_PRAISE = re.compile(
    r"(?:\W*\b(?:yes|yeah|yep|yup|perfect|great|good|nice|awesome|cool|excellent|job|work|like that)\b)+\W*"
)
TWO_SEARCHES = re.compile(r"(?:est|most) of the \w+(?:est|most)\b")


class Turn(NamedTuple):
    name: str
    moment: Moment
    scene: Scene
    real: str

    @property
    def verdict(self) -> bool | None:
        """Whether the real utterance opens with a yes or praise, or else with a no."""
        return audit(self.real, self.scene).agrees

    @property
    def announced(self) -> str | None:
        """A new colour, if the Architect has just named it and no other, and it could come next."""
        last = self.moment.events[-1] if self.moment.events else None
        if not isinstance(last, Message) or last.part != "architect" or self.scene.wrong(self.scene.fits[0]):
            return None
        new = set(re.findall(rf"\b{COLOUR}\b", last.text.lower())) - set(self.scene.world.values())
        return min(new) if len(new) == 1 and self.scene.could_come_next(min(new)) else None


class Constant:
    def generate(self, moment: Moment) -> str:
        return CONSTANT


def share(outcomes: Iterable[bool | None]) -> str:
    counted = [outcome for outcome in outcomes if outcome is not None]
    return f"{sum(counted) / len(counted):.1%} ({sum(counted):,} of {len(counted):,})" if counted else "none"


def truth_rows(scenes: Sequence[Scene], audits: Sequence[Audit]) -> dict[str, str]:
    after_wrong = [result for scene, result in zip(scenes, audits, strict=True) if scene.latest_moves_right() is False]
    return {
        "Colours that are true": share(true for result in audits for true in result.colours),
        "Instructions that help": share(result.instruction for result in audits),
        "Yes or no answers that are true": share(result.answer for result in audits),
        "Praise and objections that are true": share(result.reaction for result in audits),
        "Statements that are true": share(true for result in audits for true in result.statements),
        "Utterances that instruct": share(result.instruction is not None for result in audits),
        "Checkable questions that get a yes or a no": share(
            result.answer is not None for result in audits if result.asked
        ),
        "Wrong moves that are objected to": share(result.objects for result in after_wrong),
        "Wrong moves that are objected to or used as a support": share(
            result.objects or result.builds_on_a_stray for result in after_wrong
        ),
    }


def partner_rows(turns: Sequence[Turn], texts: Sequence[str], audits: Sequence[Audit]) -> dict[str, str]:
    def praise(said: Iterable[str]) -> str:
        return share(bool(BARE_PRAISE.fullmatch(text.lower())) for text in said)

    unfinished = [(turn, result) for turn, result in zip(turns, audits, strict=True) if turn.scene.distance]
    return {
        "Bare praise, ours and real": f"{praise(texts)} / {praise(turn.real for turn in turns)}",
        "Utterances before the end that ask for nothing": share(result.instruction is None for _, result in unfinished),
        "Announced colours that are asked for": share(
            any(move.placed and move.colour == colour for move in result.moves[-1:])
            for turn, result in unfinished
            if (colour := turn.announced)
        ),
        "Names that take two searches": share(bool(TWO_SEARCHES.search(text)) for text in texts),
    }


def likeness_rows(texts: Sequence[str], real: Sequence[str], lexicons: Mapping[str, Any]) -> dict[str, str]:
    ours, theirs, keywords = [*map(tokenise, texts)], [*map(tokenise, real)], Keywords(lexicons)
    scores = {category: keywords.precision_and_recall(ours, theirs, category) for category in CATEGORIES}
    distinct = len(set(map(tuple, ours)))
    return {
        "BLEU-1 to 4": " / ".join(f"{score:.2f}" for score in corpus_bleu(ours, theirs)),
        **{f"Keywords, {name}": " / ".join(f"{score or 0:.1f}" for score in pair) for name, pair in scores.items()},
        "Distinct utterances": f"{distinct / len(ours):.1%} ({distinct:,} of {len(ours):,})",
        "Mean tokens, ours and real": " / ".join(f"{statistics.mean(map(len, side)):.1f}" for side in (ours, theirs)),
    }


def show(title: str, rows: Mapping[str, str]) -> None:
    print(title, *(f"  {name}: {value}" for name, value in rows.items()), sep="\n", flush=True)


def measure(title: str, generator: Generator, turns: Sequence[Turn], lexicons: Mapping[str, Any]) -> list[str]:
    """Prints the scores, and returns the utterances that fail a check."""
    start = time.process_time()
    texts = [generator.generate(turn.moment) for turn in tqdm(turns, desc=title, leave=False, disable=None)]
    spent = {"CPU time an utterance": f"{(time.process_time() - start) / len(turns) * 1e3:.1f} ms"}
    audits = [audit(text, turn.scene) for text, turn in zip(texts, turns, strict=True)]
    truth = truth_rows([turn.scene for turn in turns], audits)
    verdicts = ((ours.agrees, turn.verdict) for ours, turn in zip(audits, turns, strict=True))
    truth["Verdicts that match the real Architect's"] = share(
        ours == real for ours, real in verdicts if None not in (ours, real)
    )
    truth |= partner_rows(turns, texts, audits)
    show(title, truth | likeness_rows(texts, [turn.real for turn in turns], lexicons) | spent)
    return [f"{turn.name}: {text}" for turn, text, result in zip(turns, texts, audits, strict=True) if not result.true]


def measure_games(generator: Generator, targets: Mapping[str, World]) -> list[str]:
    games = {
        name: list(play_with_slips(generator, Moment([], target, START_POSE), name))
        for name, target in tqdm(targets.items(), desc="Whole games", leave=False, disable=None)
    }
    ends = {name: game[-1] for name, game in games.items()}
    failed = [f"{name}: {text}" for name, (text, scene, result) in ends.items() if scene.distance or not result.true]
    _, scenes, audits = zip(*(turn for game in games.values() for turn in game), strict=True)
    completed = {"Completed": f"{len(games) - len(failed)} of {len(games)}"}
    show("grounded, in whole games with a Builder who slips", completed | truth_rows(scenes, audits))
    return failed


def measure_with_literal(generator: Generator, targets: Mapping[str, World]) -> None:
    games = [(alternate(generator, Literal(), target), target) for target in targets.values()]
    parts = [event.part for events, _ in games for event in events if isinstance(event, Message)]
    rows = {
        "Finished": share(same_structure(replay(events), target) for events, target in games),
        "Turns": f"{parts.count('architect'):,}",
        "Turns in which the Builder had to ask": f"{parts.count('builder'):,}",
    }
    show("grounded, taking turns with literal", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mdc", type=Path, help=MDC_HELP)
    parser.add_argument("--split", default="val", choices=["train", "val", "test"])
    parser.add_argument("--weights", type=Path, help="in place of the shipped ones")
    arguments = parser.parse_args()
    material = read_corpus(arguments.mdc)
    targets = {
        name: target for name, target in material.targets.items() if material.splits.get(name) == arguments.split
    }
    turns = []
    for game, events, _, target in games_of(material, arguments.split):
        real = [event.text for event in events if isinstance(event, Message) and event.part == "architect"]
        for number, moment in enumerate(moments(events, target)):
            turns.append(Turn(f"{game} utterance {number}", moment, scene_of(moment), real[number]))
    grounded = Grounded(weights_of("grounded", arguments.weights))
    failed = measure("grounded", grounded, turns, material.lexicons) + measure_games(grounded, targets)
    measure_with_literal(grounded, targets)
    measure("planner", Planner(), turns, material.lexicons)
    measure("the constant sentence", Constant(), turns, material.lexicons)
    for failure in failed:
        print(f"grounded failed at {failure}")


if __name__ == "__main__":
    run(main)
