"""The one interface that each kind of model stands behind, and what a trainer is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from annotator.progress import Progress, silent
from annotator.sdrt.graph import Dialogue, Graph, Link, Unit
from annotator.world.blocks import World
from annotator.world.game import Event, Moment
from parser_worker.ml.training.options import Own, read_options


class Generator(Protocol):
    def generate(self, moment: Moment) -> str:
        """What the Architect says next."""


class Parser(Protocol):
    def parse(self, units: Sequence[Unit]) -> list[Link]:
        """Suggested links with their confidences. They never form a cycle."""

    def alternatives(self, units: Sequence[Unit]) -> list[Link]:
        """The likeliest links into each unit, best first, whether or not `parse` chooses them."""


class Segmenter(Protocol):
    def segment(self, events: Sequence[Event]) -> tuple[Unit, ...]:
        """Discourse units that cover every message and move, anchored to these events."""


@dataclass(frozen=True)
class TrainingGame:
    id: str  # as in dialogue JSON, and in a model's card
    events: Sequence[Event] = ()
    graph: Graph | None = None  # anchored to the events
    target_name: str = ""
    target: World = field(default_factory=dict)


@dataclass(frozen=True)
class Training:
    """A trainer is a function from this to the bytes of its weights."""

    games: Sequence[TrainingGame]  # in order of id
    seed: int = 0
    settings: Mapping[str, str] = field(default_factory=dict)
    lexicons: Mapping[str, Any] = field(default_factory=dict)
    checkpoints: Path | None = None  # a folder that the same training finds again after an interruption
    progress: Progress = silent

    @property
    def dialogues(self) -> list[Dialogue]:
        return [Dialogue(game.id, game.graph) for game in self.games if game.graph]

    def options(self, kind: type[Own]) -> Own:
        """The settings, as a struct that gives their types and defaults."""
        return read_options(self.settings, kind)
