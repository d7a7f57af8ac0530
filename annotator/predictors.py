"""All that `annotator` and `evaluation` know of models. `parser_worker` provides them at start-up.

A new kind of model is one more `Kind`, and one more protocol for what its loaded models do.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from annotator.errors import UserError
from annotator.rubrics.rubric import Criterion
from annotator.sdrt.graph import Label, Link, Unit
from annotator.world.acting import Act
from annotator.world.game import Event, Moment
from annotator.world.needs import Needs

Kind = Literal["generator", "builder", "parser", "segmenter", "tagger"]

# What is said of a shipped parser, segmenter or tagger, after its name.
SHIPPED = (
    "was trained only on the MDC’s English games between an Architect and a Builder, "
    "and not on other speakers and languages."
)


class Generator(Protocol):
    def generate(self, moment: Moment) -> str:
        """What the Architect says next."""


class Builder(Protocol):
    def act(self, moment: Moment) -> Act:
        """What the Builder does or asks next. The moment has no target."""


class Parser(Protocol):
    def parse(self, units: Sequence[Unit]) -> list[Link]:
        """Suggested links with their confidences. They never form a cycle."""

    def alternatives(self, units: Sequence[Unit]) -> list[Link]:
        """The likeliest links into each unit, best first, whether or not `parse` chooses them."""


class Segmenter(Protocol):
    def segment(self, events: Sequence[Event]) -> tuple[Unit, ...]:
        """Discourse units that cover every message and move, anchored to these events."""


class Tagger(Protocol):
    @property
    def criteria(self) -> Sequence[Criterion]:
        """The questions that it answers."""

    def label(self, units: Sequence[Unit]) -> list[Label]:
        """Suggested labels with their confidences, for the units that it knows how to label."""


@dataclass(frozen=True)
class Run:
    """What a loaded model shares with the one job or command that uses it."""

    settings: Any = None  # for a model that a user sets up, such as a chat model's prompt
    provenance: dict[str, Any] = field(default_factory=dict)  # what each of its answers records


class Entry(Protocol):
    """A model, as the list describes it before anything is loaded."""

    @property
    def name(self) -> str: ...

    @property
    def kind(self) -> Kind: ...

    @property
    def card(self) -> Mapping[str, Any]: ...

    @property
    def needs(self) -> Needs:
        """Of a game. It is offered for no other."""

    @property
    def metered(self) -> bool:
        """Its answers are paced and paid for, so one worker asks for them and keeps each."""

    @property
    def endpoints(self) -> Sequence[str]:
        """The names of the services that a metered model can ask. The default one's is empty."""

    @property
    def unavailable(self) -> str:
        """Why it cannot run on this host, if it cannot."""


class Version(Protocol):
    """A model with the weights that a project uses. `str` gives the label of what it makes."""

    @property
    def problem(self) -> str:
        """Why the project cannot use it yet, if it cannot."""

    @property
    def card(self) -> Mapping[str, Any]: ...

    @property
    def provenance(self) -> Literal["shipped", "retrained"]: ...

    @property
    def seen(self) -> frozenset[str]:
        """The ids of the dialogues that it was trained on."""

    def load(self, run: Run | None = None) -> Any:
        """Something that fits the protocol of its kind."""


class ModelList:
    entries: Mapping[str, Entry]
    in_use: Callable[[int, str], Version]  # from a project's id and a model's name
    labelled: Callable[[int, str], Version | None]  # the parser that gives graphs this label

    def provide(
        self,
        entries: Mapping[str, Entry],
        in_use: Callable[[int, str], Version],
        labelled: Callable[[int, str], Version | None],
    ) -> None:
        self.labelled = labelled
        self.entries = entries
        self.in_use = in_use

    def of_kind(self, kind: Kind) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.kind == kind]

    def find(self, name: str, kind: Kind) -> Entry:
        """A model that can run on this host."""
        names = [entry.name for entry in self.of_kind(kind)]
        if name not in names:
            raise UserError(f"There is no {kind} {name!r}. Choose from: {', '.join(names)}.")
        if reason := self.entries[name].unavailable:
            raise UserError(f"{name} cannot run here. {reason}")
        return self.entries[name]


MODELS = ModelList()
