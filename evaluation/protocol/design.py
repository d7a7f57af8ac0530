"""A study's design, and the one file that holds a whole study."""

from collections import Counter
from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType, field
from msgspec.structs import replace

from annotator.rubrics.rubric import Answers, Rubric, default_rubric
from annotator.world.turns import BuilderTurn, Player, turn_in_words
from evaluation.protocol.act_texts import unmistakable
from evaluation.protocol.chat import Chat
from evaluation.protocol.crowd import Crowd, Questionnaires, Screening
from evaluation.protocol.sampling import Before, Stage, Turn
from evaluation.protocol.strict import Strict
from evaluation.protocol.turn_fields import Number, turn_fields, turn_of
from evaluation.protocol.waves import Wave

HUMAN = "human"
MAX_SCENARIOS = 100_000
MAX_SYSTEMS = 12
MAX_EVALUATORS = 50
MAX_SEED = 2**31 - 1

SystemName = Annotated[str, Meta(pattern=r"^\S(.*\S)?\Z", max_length=100)]
Prose = Annotated[str, Meta(max_length=20_000)]


class Sampling(Strict, frozen=True):
    split: Literal["train", "val", "test", "none", "all", "demo"] = "test"
    count: Annotated[int, Meta(ge=1, le=MAX_SCENARIOS)] = 100
    stage: Stage | None = None
    before: Before | None = None
    listed_in: str | None = None  # the file, if the scenarios were drawn from a list
    corpus: str | UnsetType | None = UNSET  # its name or its key
    with_target: bool | UnsetType = UNSET  # whether games that have none are passed over
    role: Player = "architect"  # whose turns the scenarios are
    turns: Literal["moves", "message", "either"] = "moves"  # which of the Builder's

    @property
    def corpus_named(self) -> str:
        """Empty for all of them, and for the demo."""
        return self.corpus if isinstance(self.corpus, str) and self.split != "demo" else ""

    @property
    def kind(self) -> str:
        """`architect`, or which of the Builder's turns."""
        return "architect" if self.role == "architect" else self.turns

    def is_of_kind(self, turn: Turn) -> bool:
        if self.kind in ("architect", "either"):
            return True
        return (BuilderTurn.coded(turn.utterance).kind == "run") == (self.turns == "moves")

    def admits(self, turn: Turn) -> bool:
        fits = self.stage in (None, turn.stage) and self.before in (None, turn.before)
        return fits and (bool(turn.target) or self.with_target is not True)

    def from_file(self, name: str) -> "Sampling":
        """A file's rows may be of any split, but never of the demo and the corpus at once."""
        return replace(self, split="demo" if self.split == "demo" else "all", listed_in=name)


class System(Strict, frozen=True, omit_defaults=True):
    name: SystemName
    source: Literal["corpus", "generator", "chat", "upload"]  # `corpus`: what was really said
    chat: Chat | None = None

    def __post_init__(self) -> None:
        if (self.source == "chat") != (self.chat is not None):
            raise ValueError("A system has `chat` settings if its source is chat, and only then")

    @property
    def generator(self) -> str | None:
        """The model that fills it in, by its name in the list of models."""
        return {"generator": self.name, "chat": "chat"}.get(self.source)


def real_system(split: str) -> System:
    """What the real player said or did. In the model-written demo it is not called human."""
    return System("demo-script" if split == "demo" else HUMAN, "corpus")


class PracticeCandidate(Strict, frozen=True):
    text: Annotated[str, Meta(pattern=r"\S", max_length=1000)]
    answers: Answers = {}  # the expected ones
    feedback: Prose = ""


class Practice(Strict, frozen=True):
    """A practice scenario. It is set in a demo game, so it gives away nothing about the corpus."""

    game: str
    utterance: Number = UNSET
    candidates: Annotated[
        tuple[PracticeCandidate, ...],
        Meta(min_length=1, max_length=MAX_SYSTEMS, extra_json_schema={"x-required": True}),
    ] = ()
    run: Number = UNSET
    message: Number = UNSET

    def __post_init__(self) -> None:
        turn_of(self)
        if not self.candidates:
            raise ValueError("A practice scenario needs `candidates`")

    @property
    def role(self) -> Player:
        return turn_of(self)[0]

    @property
    def turn(self) -> str:
        """As in “utterance 3” or “run 1”."""
        return turn_in_words(*turn_of(self))


class Design(Strict, frozen=True):
    sampling: Sampling = Sampling()
    systems: Annotated[tuple[System, ...], Meta(max_length=MAX_SYSTEMS)] = (
        System(HUMAN, "corpus"),
    )
    rubric: Rubric = field(default_factory=default_rubric)
    context: Annotated[int, Meta(ge=1, le=10_000)] = 7  # the fewest messages and moves shown
    one_surface_form: bool = True
    consent: Prose = ""
    instructions: Prose = ""
    practice: Annotated[tuple[Practice, ...], Meta(max_length=20)] = ()
    controls: Annotated[int, Meta(ge=0, le=100)] = 0  # percent of scenarios with a control item
    limit: Annotated[int, Meta(ge=1, le=MAX_SCENARIOS)] | None = None  # scenarios for one evaluator
    claim_minutes: Annotated[int, Meta(ge=1, le=100_000)] = 60
    crowd: Crowd | None = None
    earlier_context: bool = False  # whether evaluators may open all that came before the window
    show_target: bool = False  # in a Builder's scenario. An Architect's always shows it.
    net_effects: bool = True  # a Builder's moves are shown without their slips and corrections
    shown: Annotated[int, Meta(ge=2, le=MAX_SYSTEMS)] | None = None  # systems a screen, if not all
    for_people: Annotated[int, Meta(ge=1, le=MAX_SCENARIOS)] | None = None  # if not all scenarios
    screening: Screening = Screening()
    questionnaires: Questionnaires = Questionnaires()
    waves: tuple[Wave, ...] = ()

    def __post_init__(self) -> None:
        names = Counter(system.name.casefold() for system in self.systems)
        if repeated := [name for name, n in names.items() if n > 1]:
            raise ValueError(f"Two systems are called “{repeated[0]}”")
        real = self.real_system
        for system in self.systems:
            if system != real and (system.source == "corpus" or self.reserves(system.name)):
                raise ValueError(
                    f"The real utterances, and nothing else, go by the name “{real.name}”"
                )

    def reserves(self, name: str) -> bool:
        """Whether only the real utterances may have this name."""
        return name.casefold() in (HUMAN, self.real_system.name)

    @property
    def role(self) -> Player:
        return self.sampling.role

    @property
    def shows_target(self) -> bool:
        return self.role == "architect" or self.show_target

    @property
    def has_chat(self) -> bool:
        return any(system.chat for system in self.systems)

    @property
    def real_system(self) -> System:
        return real_system(self.sampling.split)


class ScenarioEntry(Strict, frozen=True):
    """An Architect's scenario has `utterance`, and a Builder's has `run` or `message`."""

    game: str
    utterance: Number = UNSET
    outputs: dict[str, str] = {}  # by system; the real utterance comes from the corpus instead
    run: Number = UNSET
    message: Number = UNSET

    def __post_init__(self) -> None:
        turn_of(self)

    @classmethod
    def of(cls, role: Player, game: str, code: int, outputs: dict[str, str]) -> "ScenarioEntry":
        """`code` is what a `Turn` has as its `utterance`."""
        if role == "builder":
            outputs = {system: unmistakable(text) for system, text in outputs.items()}
        return cls(game, outputs=outputs, **turn_fields(role, code))


class StudyFile(Strict, frozen=True, kw_only=True):
    """With no `scenarios`, loading it samples them as `design.sampling` says."""

    format: Literal["blocktalk-study"] = "blocktalk-study"
    version: Literal[1] = 1
    name: Annotated[str, Meta(pattern=r"\S", max_length=200)]
    seed: Annotated[int, Meta(ge=0, le=MAX_SEED)] = 2019
    evaluators: Annotated[int, Meta(ge=1, le=MAX_EVALUATORS)] = 3  # for each scenario
    design: Design = field(default_factory=Design)
    scenarios: Annotated[tuple[ScenarioEntry, ...], Meta(max_length=MAX_SCENARIOS)] = ()
    pictures: dict[str, bytes] | UnsetType = UNSET  # those in its Markdown, by name, in base64
