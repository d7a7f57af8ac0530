"""All that a campaign's figures come from, as plain data. People appear under pseudonyms."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

from msgspec import Meta, Struct

from annotator.sdrt.graph import Graph
from evaluation.stats.graph_agreement import Annotation, Comparison, compare_all

Start = Literal["", "prefilled", "blank", "mixed"]  # of two graphs; empty for any
STARTS: dict[Start, str] = {"prefilled": "pre-filled", "blank": "blank", "mixed": "one of each"}
TRAINING = {False: "new to the parser", True: "trained on"}


class Design(Struct, frozen=True):
    name: str
    seed: Annotated[int, Meta(ge=0, lt=2**32)]
    dialogues: int
    overlap: int
    start: Literal["blank", "parser", "import"]
    parser: str
    blank_share: float
    rounds: int


class DialogueRecord(Struct, frozen=True):
    name: str
    cluster: str  # what the intervals resample
    trained_on: bool
    start: Graph | None  # the parser's or the imported graph, whether or not a person saw it


class SubmissionRecord(Struct, frozen=True):
    """A graph as it was first submitted, before any review."""

    id: int  # of the stored graph
    dialogue: int
    annotator: str
    blank: bool
    edits: int
    seconds: float
    graph: Graph


class Work(Struct, frozen=True):
    """All that one person did in one role, drafts included."""

    edits: int = 0
    seconds: float = 0.0
    approved: int = 0
    returned: int = 0  # to an annotator, or by a reviewer


class CampaignRecord(Struct, frozen=True):
    design: Design
    demo: bool
    labels: dict[str, str]  # of the relation types
    dialogues: dict[int, DialogueRecord]  # those with a submission
    submissions: list[SubmissionRecord]
    annotators: dict[str, Work]
    reviewers: dict[str, Work]

    def label(self, relation: str) -> str:
        return self.labels.get(relation, relation)


class Scope(Struct, frozen=True):
    """Which pairs of graphs the tables on agreement cover. By default, all."""

    start: Start = ""
    trained_on: bool | None = None

    @property
    def words(self) -> list[str]:
        training = "" if self.trained_on is None else TRAINING[self.trained_on]
        return [word for word in (STARTS.get(self.start), training) if word]


@dataclass(frozen=True, eq=False)
class Submission:
    record: SubmissionRecord
    dialogue: DialogueRecord

    @cached_property
    def annotation(self) -> Annotation:
        made = self.record
        return Annotation(made.dialogue, made.annotator, made.graph, self.dialogue.cluster)

    @cached_property
    def against_start(self) -> Comparison | None:
        if self.dialogue.start is None:
            return None
        start = Annotation(self.record.dialogue, "", self.dialogue.start)
        return Comparison(start, self.annotation)

    @property
    def start(self) -> str:
        return "blank" if self.record.blank else "prefilled"


class Submissions:
    """A record, ready for the statistics. `compared` has the pairs of graphs within the scope."""

    def __init__(self, record: CampaignRecord, scope: Scope) -> None:
        self.record = record
        self.all = [Submission(s, record.dialogues[s.dialogue]) for s in record.submissions]
        self.of = {each.annotation: each for each in self.all}
        self._comparisons = compare_all(self.of)
        self.compared = self.comparisons(scope)

    def start_of(self, comparison: Comparison) -> str:
        first = self.of[comparison.first].start
        return first if first == self.of[comparison.second].start else "mixed"

    def comparisons(self, scope: Scope) -> list[Comparison]:
        return [
            each
            for each in self._comparisons
            if scope.start in ("", self.start_of(each))
            if scope.trained_on in (None, self.of[each.first].dialogue.trained_on)
        ]


def count_dialogues(comparisons: Iterable[Comparison]) -> int:
    return len({each.first.dialogue for each in comparisons})
