"""All that a campaign's figures come from, as plain data. People appear under pseudonyms."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

from annotator.sdrt.graph import Graph
from annotator.world.roles import Roles

Start = Literal["", "prefilled", "blank", "mixed"]  # of two graphs; empty for any
STARTS: dict[Start, str] = {"prefilled": "pre-filled", "blank": "blank", "mixed": "one of each"}
TRAINING = {False: "new to the parser", True: "trained on"}
OF_TARGET = "target "  # begins the name of a cluster that is one


class CorpusFacts(Struct, frozen=True):
    name: str
    roles: Roles


class Design(Struct, frozen=True, omit_defaults=True):
    name: str
    seed: Annotated[int, Meta(ge=0, lt=2**32)]
    dialogues: int
    overlap: int
    start: Literal["blank", "parser", "import"]
    parser: str
    blank_share: float
    rounds: int
    corpora: list[CorpusFacts] = []  # none if it has only the MDC's games or the demo's


class DialogueFacts(Struct, frozen=True):
    name: str
    cluster: str  # what the intervals resample
    trained_on: bool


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

    def graphs(self, submissions: Sequence[SubmissionFacts]) -> Iterator[Graph]:
        raise NotImplementedError


class BundledDialogue(DialogueFacts, frozen=True):
    start: Graph | None


class BundledSubmission(SubmissionFacts, frozen=True):
    graph: Graph


class BundledRecord(CampaignRecord, frozen=True):
    """A record with its graphs in it, as a bundle has it."""

    dialogues: dict[int, BundledDialogue]
    submissions: list[BundledSubmission]

    def starts(self, dialogues: Sequence[int]) -> Iterator[Graph | None]:
        return (self.dialogues[each].start for each in dialogues)

    def graphs(self, submissions: Sequence[SubmissionFacts]) -> Iterator[Graph]:
        held = {(each.dialogue, each.annotator): each.graph for each in self.submissions}
        return (held[each.dialogue, each.annotator] for each in submissions)


class Scope(Struct, frozen=True):
    """Which pairs of graphs the tables on agreement cover. By default, all."""

    start: Start = ""
    trained_on: bool | None = None

    @property
    def words(self) -> list[str]:
        training = "" if self.trained_on is None else TRAINING[self.trained_on]
        return [word for word in (STARTS.get(self.start), training) if word]

    def title(self, campaign: str) -> str:
        """With which the names of a report's files begin."""
        return " ".join([campaign[:60], *self.words])
