"""The one interface that each kind of model stands behind, and what a trainer is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from annotator.predictors import Builder, Generator, Parser, Segmenter
from annotator.progress import Progress, silent
from annotator.rubrics.rubric import Criterion
from annotator.sdrt.graph import Dialogue, Graph
from annotator.world.blocks import World
from annotator.world.game import MDC_BACKDROP, Backdrop, Event
from parser_worker.ml.training.options import Own, read_options

__all__ = ["Builder", "Generator", "Parser", "Segmenter", "Training", "TrainingGame"]


@dataclass(frozen=True)
class TrainingGame:
    id: str  # as in dialogue JSON, and in a model's card
    events: Sequence[Event] = ()
    graph: Graph | None = None  # anchored to the events
    target_name: str = ""
    target: World = field(default_factory=dict)
    backdrop: Backdrop = MDC_BACKDROP


@dataclass(frozen=True)
class Training:
    """A trainer is a function from this to the bytes of its weights."""

    games: Sequence[TrainingGame]  # in order of id
    seed: int = 0
    settings: Mapping[str, str] = field(default_factory=dict)
    lexicons: Mapping[str, Any] = field(default_factory=dict)
    # A folder that the same training finds again after an interruption.
    checkpoints: Path | None = None
    progress: Progress = silent
    criteria: Sequence[Criterion] = ()  # that the graphs' labels answer

    @property
    def dialogues(self) -> list[Dialogue]:
        return [Dialogue(game.id, game.graph) for game in self.games if game.graph]

    def options(self, kind: type[Own]) -> Own:
        """The settings, as a struct that gives their types and defaults."""
        return read_options(self.settings, kind)
