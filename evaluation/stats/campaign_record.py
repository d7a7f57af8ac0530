"""All that a campaign's figures come from, as plain data. People appear under pseudonyms."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from annotator.rubrics.scheme import Scheme
from annotator.sdrt.graph import Graph
from annotator.world.roles import Roles
from evaluation.stats.gold_record import BundledGold, GoldRecord

Start = Literal["", "prefilled", "blank", "mixed"]  # of two graphs; empty for any
STARTS: dict[Start, str] = {"prefilled": "pre-filled", "blank": "blank", "mixed": "one of each"}
OF_TARGET = "target "  # begins the name of a cluster that is one
ALL_PAIRS = "all pairs"
AND = " and "


def training_words(model: str) -> dict[bool, str]:
    return {False: f"new to {model}", True: "trained on"}


TRAINING = training_words("the parser")


def model_words(parser: str, tagger: str) -> str:
    """Tables on links go by what the parser was trained on, and those on labels by the tagger."""
    if parser and tagger:
        return "the parser or tagger"
    return "the tagger" if tagger else "the parser"


def open_part(graph: Graph, scheme: Scheme) -> Graph:
    """Without what a second pass locks, on which everyone agrees by force."""
    if not (focus := scheme.focus):
        return graph
    links = tuple(link for link in graph.links if link.type in focus.types)
    labels = tuple(label for label in graph.labels if label.criterion in focus.criteria)
    return replace(graph, links=links, labels=labels)


class CorpusFacts(Struct, frozen=True):
    name: str
    roles: Roles


class TrainingFacts(Struct, frozen=True):
    dialogues: int  # in a training round
    pass_mark: int | None  # F1, in percent
    passed: int  # annotators
    retried: int  # those of them who needed several tries
    admitted: int  # by a manager, without having passed
    checks: int  # unmarked, for each annotator


class Design(Struct, frozen=True, omit_defaults=True):
    name: str
    seed: Annotated[int, Meta(ge=0, lt=2**32)]
    dialogues: int
    overlap: int
    start: Literal["blank", "parser", "import", "campaign"]
    parser: str
    blank_share: float
    rounds: int
    corpora: list[CorpusFacts] = []  # none if it has only the MDC's games or the demo's
    scheme: Scheme | None = None  # None for links alone
    tagger: str = ""
    follows: str = ""  # the name of the campaign that a second pass starts from
    training: TrainingFacts | None = None

    @property
    def asks(self) -> Scheme:
        return self.scheme or Scheme()

    @property
    def fills_links(self) -> bool:
        return self.asks.asks_links and self.start != "blank"

    @property
    def label_source(self) -> str:
        if self.tagger:
            return "the tagger"
        return "the earlier campaign" if self.start == "campaign" else "the import"

    @property
    def model(self) -> str:
        return model_words(self.parser, self.tagger)


class DialogueFacts(Struct, frozen=True):
    name: str
    cluster: str  # what the intervals resample
    trained_on: bool


class Offer(Struct, frozen=True):
    """The labels that a dialogue's pre-filled graphs started with."""

    graph: Graph
    trained_on: bool  # the tagger was


class SubmissionFacts(Struct, frozen=True):
    """Of a graph as it was first submitted, before any review."""

    id: int  # of the stored graph
    dialogue: int
    annotator: str
    blank: bool
    edits: int
    seconds: float


class Work(Struct, frozen=True):
    """All that one person did in one role, drafts included."""

    edits: int = 0
    seconds: float = 0.0
    approved: int = 0
    returned: int = 0  # to an annotator, or by a reviewer


class CampaignRecord(Struct, frozen=True):
    """A large campaign's graphs do not fit in memory, so they are asked for and come one by one."""

    design: Design
    demo: bool
    labels: dict[str, str]  # of the relation types
    dialogues: Mapping[int, DialogueFacts]  # those with a submission
    submissions: Sequence[SubmissionFacts]
    annotators: dict[str, Work]
    reviewers: dict[str, Work]
    gold: GoldRecord | None = None

    @property
    def has_targets(self) -> bool:
        """A record that names no corpus may be of release 0.1.0, whose wording must recompute."""
        clusters = (each.cluster for each in self.dialogues.values())
        return not self.design.corpora or any(each.startswith(OF_TARGET) for each in clusters)

    def label(self, relation: str) -> str:
        return self.labels.get(relation, relation)

    def starts(self, dialogues: Sequence[int]) -> Iterator[Graph | None]:
        """The parser's or the imported graph of each, whether or not a person saw it."""
        raise NotImplementedError

    def is_start(self, dialogue: int, key: str) -> bool:
        """Whether this gold graph is known to be its start, and so need not be read again."""
        return False

    def offers(self, dialogues: Sequence[int]) -> Iterator[Offer | None]:
        """The labels for each, whether or not a person saw them."""
        raise NotImplementedError

    def graphs(self, submissions: Sequence[SubmissionFacts]) -> Iterator[Graph]:
        raise NotImplementedError


class BundledDialogue(DialogueFacts, frozen=True, omit_defaults=True):
    start: Graph | None
    offer: Offer | None = None


class BundledSubmission(SubmissionFacts, frozen=True):
    graph: Graph


class BundledRecord(CampaignRecord, frozen=True, omit_defaults=True):
    """A record with its graphs in it, as a bundle has it."""

    dialogues: dict[int, BundledDialogue]
    submissions: list[BundledSubmission]
    gold: BundledGold | None = None

    def starts(self, dialogues: Sequence[int]) -> Iterator[Graph | None]:
        return (self.dialogues[each].start for each in dialogues)

    def offers(self, dialogues: Sequence[int]) -> Iterator[Offer | None]:
        return (self.dialogues[each].offer for each in dialogues)

    def graphs(self, submissions: Sequence[SubmissionFacts]) -> Iterator[Graph]:
        held = {(each.dialogue, each.annotator): each.graph for each in self.submissions}
        return (held[each.dialogue, each.annotator] for each in submissions)


class Scope(Struct, frozen=True):
    """Which pairs of graphs the tables on agreement cover. By default, all."""

    start: Start = ""
    trained_on: bool | None = None

    @property
    def words(self) -> list[str]:
        return self.words_for("the parser")

    def words_for(self, model: str) -> list[str]:
        training = "" if self.trained_on is None else training_words(model)[self.trained_on]
        return [word for word in (STARTS.get(self.start), training) if word]

    def title(self, campaign: str, model: str = "the parser") -> str:
        """With which the names of a report's files begin."""
        return " ".join([campaign[:60], *self.words_for(model)])
