"""The study and the graph that every tool is given."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from annotator.formats.material import Material
from annotator.rubrics.rubric import Answers, default_rubric
from annotator.sdrt.graph import Dialogue
from annotator.world.game import Event, Message
from benchmarks.inputs import games_of, read_corpus
from evaluation.protocol.blinding import scenario_scene
from evaluation.protocol.design import HUMAN, Design, Sampling, ScenarioEntry, StudyFile, System
from evaluation.protocol.sampling import Turn, sample, turns_of
from evaluation.protocol.turn_fields import turn_of

SCENARIOS, OVERLAP, CANDIDATES, SEED = 300, 3, 3, 2019
SYSTEMS = ("first", "second")  # beside the real utterance
CRITERIA = default_rubric().criteria
ANSWER: Answers = {"acts": ["Instruct B"], "correctness": "Full"}


@dataclass(frozen=True)
class Scenario:
    """As a tool with no 3D view gets it."""

    window: list[tuple[str, str]]  # speakers and their lines, moves included
    candidates: list[str]


def _line(event: Event) -> tuple[str, str]:
    if isinstance(event, Message):
        return event.speaker, event.text
    return "Builder", f"{type(event).__name__} {event.colour} {event.cell}"


def study_file(turns: Sequence[Turn], count: int) -> StudyFile:
    """The other two candidates are utterances from other moments, so they are as long as real ones."""
    rng, texts = random.Random(SEED), sorted({turn.text for turn in turns if len(turn.text) > 20})
    scenarios = tuple(
        ScenarioEntry(turn.game, turn.utterance, dict(zip(SYSTEMS, rng.sample(texts, len(SYSTEMS)), strict=True)))
        for turn in sample(turns, count, SEED)
    )
    design = Design(Sampling("all", count), (System(HUMAN, "corpus"), *(System(name, "upload") for name in SYSTEMS)))
    return StudyFile(name="Benchmark", seed=SEED, evaluators=OVERLAP, design=design, scenarios=scenarios)


class Workload:
    def __init__(self, mdc: Path, msdc: Path) -> None:
        self.corpus = [mdc, msdc]

    @cached_property
    def _material(self) -> Material:
        return read_corpus(*self.corpus)

    @cached_property
    def turns(self) -> list[Turn]:
        games = games_of(self._material)
        return [turn for game in games for turn in turns_of(game.name, game.target_name, game.events)]

    @cached_property
    def study(self) -> StudyFile:
        return study_file(self.turns, SCENARIOS)

    @cached_property
    def longest(self) -> Dialogue:
        dialogues = (dialogue for _, dialogue in self._material.dialogues)
        return max(dialogues, key=lambda dialogue: len(dialogue.graph.units))

    def scenarios(self) -> list[Scenario]:
        turns, found = {(turn.game, turn.utterance): turn for turn in self.turns}, []
        for entry in self.study.scenarios:
            turn = turns[entry.game, turn_of(entry)[1]]
            scene = scenario_scene(self._material.logs[turn.game], turn.moment, {}, self.study.design.context)
            found.append(Scenario([_line(event) for event in scene.events], [turn.text, *entry.outputs.values()]))
        return found
